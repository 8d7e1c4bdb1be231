#include "solvers/block/block.hpp"

#include <numeric>

#include "formats/conversion/entry_loop.hpp"
#include "krylith/algebra.hpp"
#include "krylith/compose.hpp"
#include "krylith/solver.hpp"
#include "preconditioners/composite/composite.hpp"
#include "preconditioners/split/algebra.hpp"
#include "solvers/block/fields.hpp"
#include "solvers/block/schur.hpp"
#include "solvers/operands/split_matrix.hpp"
#include "solvers/setup/options.hpp"

namespace krylith {
namespace detail {
namespace {

using structure::Matrix;

/// Block sizes and near-null vectors describe the first field, such as the displacements.
SolveOptions options_for_field(const SolveOptions& whole, const Field& field, bool is_first) {
  const FieldOptions own = options_of_fields(whole.block).at(field.number);
  SolveOptions options{.solver = own.solver,
                       .preconditioner = own.preconditioner,
                       .rtol = own.rtol,
                       .max_iterations = own.max_iterations,
                       .amg = whole.amg,
                       .factor = whole.factor,
                       .chebyshev = whole.chebyshev};
  if (!is_first) {
    options.amg.near_null_space.reset();
    options.amg.block_size = 0;
    options.factor.block_size = 1;
  }
  if (preconditioner_in(options) == nullptr && method_in(options) != methods::direct)
    options.preconditioner = preconditioners::amg->name;
  return options;
}

template <Scalar V>
AmgOptions::Vectors rows_for_field(const Dense<V>& vectors, const Field& field) {
  auto rows = Dense<V>::uninitialized(vectors.executor(), field.unknowns.size(), vectors.cols());
  selection_matrix<V>(field.unknowns, vectors.rows()).apply(vectors, rows);
  return rows;
}

template <Scalar T>
Operator<T> inverse_of_field(const Operator<T>& A, const SolveOptions& options) {
  if (method_in(options) != nullptr) return Solver<T>(A, options);
  return make_preconditioner<T>(*preconditioner_in(options), A, options, {}).M;
}

template <Scalar T>
Matrix<T> couplings_to_later_fields(const Matrix<T>& A, const Fields& fields) {
  const Indices of_column = A.ghosts.extended(fields.of_unknown);
  LookUpField place_of{of_column.data(), {}};
  for (std::int32_t place = 0; const Field& field : fields.in_order) place_of.table.at(field.number) = place++;
  auto flags = Indices::uninitialized(A.executor(), A.nnz());
  for_each_entry(A.pattern.offsets, A.nnz(), FlagLaterFields{A.pattern.columns.data(), place_of, flags.data()});
  return without_unused_ghosts(structure::taken_from(A.values, filtered(A.pattern, flags), A.ghosts));
}

template <Scalar T>
Operator<T> sum_of(const std::vector<Operator<T>>& terms) {
  return std::accumulate(terms.begin() + 1, terms.end(), terms.front());
}

template <Scalar T>
Assembled<T> assemble_fields(const Operator<T>& given, const Matrix<T>& A, const Fields& fields,
                             const SolveOptions& options) {
  const Indices& primal = fields.primal;
  std::optional<Matrix<T>> F;
  std::optional<Operator<T>> inverse_of_F;
  std::vector<Operator<T>> corrections;
  for (const Field& field : fields.in_order) {
    const Indices& own = field.unknowns;
    const SolveOptions settings = options_for_field(options, field, corrections.empty());
    const auto invert = [&](const Matrix<T>& matrix) { return inverse_of_field(square_like(given, matrix), settings); };
    if (field.holds_constraints && !F) {
      const Csr<T> R = selection_matrix<T>(primal, A.rows());
      F = submatrix_of(A, primal, primal);
      inverse_of_F = R * sum_of(corrections) * transpose(R);
    }
    const Matrix<T> diagonal_block = submatrix_of(A, own, own);
    const Operator<T> inverse = field.holds_constraints
                                    ? inverse_of_schur<T>({*F, submatrix_of(A, primal, own),
                                                           submatrix_of(A, own, primal), diagonal_block, *inverse_of_F},
                                                          options.block.schur, invert)
                                    : invert(diagonal_block);
    if (!field.holds_constraints && !A.ghosts.any(own.size() != primal.size())) {
      F = diagonal_block;
      inverse_of_F = inverse;
    }
    const Csr<T> R = selection_matrix<T>(own, A.rows());
    corrections.insert(corrections.begin(), transpose(R) * inverse * R);
  }

  std::vector<std::string> warnings;
  if (corrections.size() == 1 && A.all_rows() > 0)
    warnings.emplace_back("block has only one field; to split A, give block.fields or the fields' sizes");
  const Operator<T> M = options.block.form == BlockForm::jacobi
                            ? sum_of(corrections)
                            : in_turn<T>(couplings_to_later_fields(A, fields), corrections);
  return assembled(M, /*suits_cg=*/false, warnings);
}

}  // namespace

template <Scalar T>
Operator<T> field_split(const Operator<T>& A, const SolveOptions& options) {
  require_square(impl(A));
  check_options(options);
  const CanonicalRows<Native<T>> own_rows = rows_here(A, "block");
  const Fields fields =
      with_host_memory("finding fields", [&] { return fields_of(structure::real_matrix(own_rows), options.block); });
  SolveOptions kept = options;
  if (const auto& vectors = options.amg.near_null_space) {
    kept.amg.near_null_space =
        std::visit([&](const auto& whole) { return rows_for_field(whole, fields.in_order.front()); }, *vectors);
  }
  return reassembled<T>("block", own_rows, [A, fields, kept](const CanonicalRows<Native<T>>& rows) {
    return assemble_fields(A, structure::present_matrix(rows), fields, kept);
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
  const detail::RowDistribution distribution = detail::impl(A).distribution();
  return distribution.together([&] {
    detail::require_same_options(SolveOptions{.block = options}, distribution);
    return detail::field_split(A, {.block = options});
  });
}

#define KRYLITH_INSTANTIATE(T)                                                       \
  template Operator<T> detail::field_split(const Operator<T>&, const SolveOptions&); \
  template Operator<T> block(const Operator<T>&, const BlockOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
