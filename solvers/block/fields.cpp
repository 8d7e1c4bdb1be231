#include "solvers/block/fields.hpp"

#include <fmt/format.h>

#include "algebra/steps.hpp"
#include "formats/conversion/tabulate.hpp"
#include "formats/inspection.hpp"
#include "krylith/error.hpp"
#include "preconditioners/split/rows.hpp"

namespace krylith::detail {
namespace {

std::optional<Indices> given_fields(const structure::Matrix<double>& A, const BlockOptions& options) {
  const Executor& exec = A.executor();
  const std::int64_t rows = A.rows();
  const std::int64_t all_rows = A.all_rows();
  FieldBySize by_size{.ends = {}, .first_row = A.ghosts.first()};
  for (std::int64_t end = 0, k = 0; const FieldOptions& field : options_of_fields(options))
    by_size.ends[k++] = end += std::min(field.size, all_rows + 1);
  const std::int64_t period = by_size.ends.back();
  if (period > 0 && options.fields)
    throw InvalidArgument("the fields are given twice, as block.fields and by sizes; drop one");
  if (period > 0 && all_rows % period != 0) {
    throw InvalidArgument(fmt::format("the sizes of the fields add up to {}{}, which doesn't divide A's {} rows",
                                      period > all_rows ? "at least " : "", period, all_rows));
  }
  if (period > 0) return tabulated(exec, rows, by_size);
  if (!options.fields) return std::nullopt;

  if (options.fields->size() != rows) {
    throw InvalidArgument(fmt::format("block.fields has {} entries, but needs one for each of A's {} rows",
                                      options.fields->size(), rows));
  }
  Indices fields = options.fields->to(exec);
  const Flagged wrong = reduce(exec, rows, FindOutOfRange<std::int32_t>{fields.data(), BlockOptions::most_fields});
  if (wrong.count == 0) return fields;
  throw InvalidArgument(fmt::format("block.fields[{}] is {}, but a field is a number from 0 to {}", wrong.first,
                                    element(fields, wrong.first), BlockOptions::most_fields - 1));
}

}  // namespace

Fields fields_of(const structure::Matrix<double>& A, const BlockOptions& options) {
  const Executor& exec = A.executor();
  const std::optional<Indices> given = given_fields(A, options);
  const structure::Matrix<double> mirrored = with_ghost_rows(A);
  const std::optional<Indices> constraints = find_constraints(mirrored, classify_rows(A), sample_asymmetry(mirrored));
  const auto by_kind = [&] {
    return tabulated(exec, A.rows(), FieldByKind{find_nodes(A).nodes, static_cast<std::int32_t>(A.ghosts.first())});
  };
  const Indices of_unknown = given ? *given : (constraints ? *constraints : by_kind());
  const auto unknowns_of = [&](const ByField& is_wanted) {
    return flagged_places(prefix_sums(tabulated(exec, A.rows(), LookUpField{of_unknown.data(), is_wanted})));
  };

  std::vector<Field> primal;
  std::vector<Field> constraining;
  for (int number = 0; number < BlockOptions::most_fields; ++number) {
    ByField is_it{};
    is_it.at(number) = 1;
    const Indices own = unknowns_of(is_it);
    const std::int64_t size = A.ghosts.sum(own.size());
    if (size == 0 && (A.all_rows() > 0 || number > 0)) continue;
    const bool holds_constraints =
        constraints &&
        2 * A.ghosts.sum(reduce(exec, own.size(), SumLengths{gathered(*constraints, own).data()}).value) > size;
    (holds_constraints ? constraining : primal).push_back({number, own, holds_constraints});
  }
  if (options.form == BlockForm::schur && constraining.empty()) {
    if (primal.size() < 2) throw InvalidArgument("block.form is schur, which needs 2 fields, but there is only one");
    constraining.push_back({primal.back().number, primal.back().unknowns, true});
    primal.pop_back();
  }

  ByField is_primal{};
  for (const Field& field : primal) is_primal.at(field.number) = 1;
  Fields fields{of_unknown, primal, primal.size() == 1 ? primal[0].unknowns : unknowns_of(is_primal)};
  fields.in_order.insert(fields.in_order.end(), constraining.begin(), constraining.end());
  return fields;
}

}  // namespace krylith::detail
