#include "solvers/block/block.hpp"

#include <fmt/format.h>

#include "formats/conversion/entry_loop.hpp"
#include "krylith/algebra.hpp"
#include "krylith/compose.hpp"
#include "krylith/solver.hpp"
#include "preconditioners/composite/composite.hpp"
#include "preconditioners/vectors.hpp"
#include "solvers/block/fields.hpp"
#include "solvers/block/schur.hpp"
#include "solvers/setup/options.hpp"

namespace krylith {
namespace detail {
namespace {

/// What describes the whole matrix, such as its near-null vectors, is left out.
SolveOptions options_for_field(const SolveOptions& whole, const FieldOptions& field) {
  SolveOptions options{.solver = field.solver,
                       .preconditioner = field.preconditioner,
                       .rtol = field.rtol,
                       .max_iterations = field.max_iterations,
                       .amg = whole.amg,
                       .factor = whole.factor,
                       .chebyshev = whole.chebyshev};
  options.amg.near_null_space.reset();
  options.amg.block_size = 0;
  options.factor.block_size = 1;
  if (preconditioner_in(options) == nullptr && method_in(options) != methods::direct)
    options.preconditioner = preconditioners::amg->name;
  return options;
}

template <Scalar T>
Operator<T> inverse_of_field(const Csr<T>& A, const SolveOptions& options) {
  if (method_in(options) != nullptr) return Solver<T>(A, options);
  return make_preconditioner<T>(*preconditioner_in(options), A, options, {}).M;
}

template <Scalar T>
Csr<T> couplings_to_later_fields(const Csr<T>& A, const Indices& fields) {
  auto flags = Indices::uninitialized(A.executor(), A.nnz());
  for_each_entry(A.row_offsets(), A.nnz(), FlagLaterFields{A.columns().data(), fields.data(), flags.data()});
  return structure::taken_from(A.values(), filtered({A.rows(), A.cols(), A.row_offsets(), A.columns()}, flags)).csr();
}

template <Scalar T>
Assembled<T> assemble_fields(const Csr<T>& A, const Fields& fields, const SolveOptions& options) {
  const BlockOptions& own = options.block;
  const std::vector<Indices>& unknowns = fields.unknowns;
  const BlockForm form = own.form != BlockForm::automatic ? own.form
                         : fields.is_saddle_point         ? BlockForm::schur
                                                          : BlockForm::gauss_seidel;
  if (form == BlockForm::schur && unknowns.size() != 2)
    throw InvalidArgument(fmt::format("block.form is schur, which needs 2 fields, but there are {}", unknowns.size()));

  // A field's unknowns are often consecutive, and a range needs no sorting.
  const auto part = [&](std::size_t row, std::size_t column) {
    const auto range_of = [](const Indices& list) {
      return list.size() == 0 ? Range{} : Range{element(list, 0), last(list) + 1};
    };
    const Range rows = range_of(unknowns[row]);
    const Range columns = range_of(unknowns[column]);
    const bool are_ranges =
        rows.end - rows.begin == unknowns[row].size() && columns.end - columns.begin == unknowns[column].size();
    const Csr<T> block = are_ranges ? submatrix(A, rows, columns) : submatrix(A, unknowns[row], unknowns[column]);
    return csr_around(CsrPattern32{block.rows(), block.cols(), block.row_offsets(), block.columns()}, block.values());
  };
  std::vector<Operator<T>> corrections;
  std::optional<SaddlePoint<T>> saddle;
  for (std::size_t k = 0; k < unknowns.size(); ++k) {
    const auto invert = [&](const Csr<T>& matrix) {
      return inverse_of_field(matrix, options_for_field(options, options_of_fields(own).at(k)));
    };
    const Csr<T> diagonal_block = k == 1 && saddle ? saddle->minus_C : part(k, k);
    const Operator<T> inverse = saddle ? inverse_of_schur<T>(*saddle, own.schur, invert) : invert(diagonal_block);
    if (form == BlockForm::schur && k == 0) saddle = {diagonal_block, part(0, 1), part(1, 0), part(1, 1), inverse};
    const Csr<T> R = selection_matrix<T>(unknowns[k], A.rows());
    corrections.insert(corrections.begin(), transpose(R) * inverse * R);
  }

  std::vector<std::string> warnings;
  if (unknowns.size() == 1 && A.rows() > 0)
    warnings.emplace_back("block has only one field; to split A, give block.fields or the fields' sizes");
  if (form != BlockForm::jacobi)
    return assembled(in_turn<T>(couplings_to_later_fields(A, fields.of_unknown), corrections), false, warnings);
  Operator<T> sum = corrections.front();
  for (std::size_t k = 1; k < corrections.size(); ++k) sum = sum + corrections[k];
  return assembled(sum, /*suits_cg=*/false, warnings);
}

}  // namespace

template <Scalar T>
Operator<T> field_split(const Operator<T>& A, const SolveOptions& options) {
  require_square(impl(A));
  check_options(options);
  const Fields fields = with_host_memory("finding fields", [&] {
    return fields_of(structure::real_matrix(CanonicalRows<Native<T>>(A, "block")), options.block);
  });
  return reassembled<T>("block", A, [fields, options](const CanonicalRows<Native<T>>& rows) {
    return assemble_fields(present_values(rows), fields, options);
  });
}

}  // namespace detail

std::string_view to_string(BlockForm form) {
  constexpr std::array names{"auto", "jacobi", "gauss-seidel", "schur"};
  return names.at(static_cast<std::size_t>(form));
}

std::string_view to_string(SchurApproximation approximation) {
  constexpr std::array names{"auto", "simple", "mass", "lsc"};
  return names.at(static_cast<std::size_t>(approximation));
}

template <Scalar T>
Operator<T> block(const Operator<T>& A, const BlockOptions& options) {
  return detail::field_split(A, {.block = options});
}

#define KRYLITH_INSTANTIATE(T)                                                       \
  template Operator<T> detail::field_split(const Operator<T>&, const SolveOptions&); \
  template Operator<T> block(const Operator<T>&, const BlockOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
