#include "krylith/cpr.hpp"

#include <fmt/format.h>

#include "algebra/derived.hpp"
#include "core/option_table.hpp"
#include "formats/conversion/tabulate.hpp"
#include "krylith/amg.hpp"
#include "krylith/compose.hpp"
#include "preconditioners/composite/composite.hpp"
#include "preconditioners/composite/cpr_steps.hpp"
#include "preconditioners/vectors.hpp"

namespace krylith {
namespace detail::cpr_steps {
namespace {

using structure::Matrix;

Cells cells_of(const Matrix<double>& A, const CprOptions& options) {
  auto [nodes, pressure] = structure::find_nodes(A);
  if (options.block_size > 0) {
    if (A.rows() % options.block_size != 0) {
      throw InvalidArgument(
          fmt::format("cpr.block_size is {}, which doesn't divide A's {} rows", options.block_size, A.rows()));
    }
    if (options.block_size != nodes.kinds || nodes.are_stacked) pressure.reset();
    nodes = structure::interleaved_nodes(A.rows(), options.block_size);
  }
  if (options.pressure >= nodes.kinds) {
    throw InvalidArgument(fmt::format("cpr.pressure is {}, but a cell has only {} unknown{}; give cpr.block_size too",
                                      options.pressure.value_or(0), nodes.kinds, nodes.kinds == 1 ? "" : "s"));
  }
  return {A.view(), nodes, options.pressure.value_or(pressure.value_or(0))};
}

/// With the same number of entries in each row, which are not yet written.
Matrix<double> even_rows(const Executor& exec, std::int64_t rows, std::int64_t cols, int length) {
  const Indices offsets = offsets_from(filled(exec, rows, length), "cpr");
  return {{rows, cols, offsets, Indices::uninitialized(exec, rows * length)},
          Array<double>::uninitialized(exec, rows * length)};
}

Assembled<double> assemble_cpr(const Matrix<double>& A, const CprOptions& options) {
  constexpr int samples = 1024;
  const Executor& exec = A.executor();
  const Cells cells = cells_of(A, options);
  const structure::Nodes nodes = cells.nodes;
  CellTotals totals = reduce(exec, nodes.count > 0 ? samples : 0, SurveyCells{cells});
  for (double& size : totals.sizes) size = std::isnormal(size) ? size / samples : 1;

  Matrix<double> weights = even_rows(exec, nodes.count, A.rows(), nodes.kinds);
  Matrix<double> inverses = even_rows(exec, A.rows(), A.rows(), nodes.kinds);
  for_each(exec, nodes.count,
           InvertCells{cells, totals.sizes, totals.conservative > 0.6 * samples, weights.pattern.columns.data(),
                       weights.values.data(), inverses.pattern.columns.data(), inverses.values.data()});

  const Csr<double> whole = A.csr();
  const Csr<double> W = weights.csr();
  const Csr<double> P =
      transpose(selection_matrix<double>(tabulated(exec, nodes.count, RowOfKind{nodes, cells.pressure}), A.rows()));
  const Operator<double> of_pressure = amg(without_overflow(multiply(multiply(W, whole), P)), {.block_size = 1});
  std::vector<Operator<double>> corrections(options.sweeps + 1, inverses.csr());
  corrections[0] = P * of_pressure * W;
  std::vector<std::string> warnings;
  if (nodes.kinds == 1 && options.block_size == 0)
    warnings.emplace_back("cpr found only one unknown a cell; if there are more, give cpr.block_size");
  return assembled(in_turn<double>(whole, corrections), /*suits_cg=*/false, warnings);
}

}  // namespace
}  // namespace detail::cpr_steps

template <Scalar T>
Operator<T> cpr(const Operator<T>& A, const CprOptions& options) {
  detail::check_ranges(options);
  return detail::reassembled_in_double(
      "cpr", A, [options](const auto& values) { return detail::cpr_steps::assemble_cpr(values, options); });
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> cpr(const Operator<T>&, const CprOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
