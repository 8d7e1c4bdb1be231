#include "solvers/block/block.hpp"

#include <numeric>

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
Operator<T> inverse_of_field(const Csr<T>& A, const SolveOptions& options) {
  if (method_in(options) != nullptr) return Solver<T>(A, options);
  return make_preconditioner<T>(*preconditioner_in(options), A, options, {}).M;
}

template <Scalar T>
Csr<T> couplings_to_later_fields(const Csr<T>& A, const Fields& fields) {
  LookUpField place_of{fields.of_unknown.data(), {}};
  for (std::int32_t place = 0; const Field& field : fields.in_order) place_of.table.at(field.number) = place++;
  auto flags = Indices::uninitialized(A.executor(), A.nnz());
  for_each_entry(A.row_offsets(), A.nnz(), FlagLaterFields{A.columns().data(), place_of, flags.data()});
  return structure::taken_from(A.values(), filtered({A.rows(), A.cols(), A.row_offsets(), A.columns()}, flags)).csr();
}

/// A field's unknowns are often consecutive, and a range needs no sorting.
template <Scalar T>
Csr<T> block_of(const Csr<T>& A, const Indices& rows, const Indices& columns) {
  const auto range_of = [](const Indices& list) {
    return list.size() == 0 ? Range{} : Range{element(list, 0), last(list) + 1};
  };
  const Range down = range_of(rows);
  const Range across = range_of(columns);
  const bool are_ranges = down.end - down.begin == rows.size() && across.end - across.begin == columns.size();
  const Csr<T> block = are_ranges ? submatrix(A, down, across) : submatrix(A, rows, columns);
  return csr_around(CsrPattern32{block.rows(), block.cols(), block.row_offsets(), block.columns()}, block.values());
}

template <Scalar T>
Operator<T> sum_of(const std::vector<Operator<T>>& terms) {
  return std::accumulate(terms.begin() + 1, terms.end(), terms.front());
}

template <Scalar T>
Assembled<T> assemble_fields(const Csr<T>& A, const Fields& fields, const SolveOptions& options) {
  const Indices& primal = fields.primal;
  std::optional<Csr<T>> F;
  std::optional<Operator<T>> inverse_of_F;
  std::vector<Operator<T>> corrections;
  for (const Field& field : fields.in_order) {
    const Indices& own = field.unknowns;
    const SolveOptions settings = options_for_field(options, field, corrections.empty());
    const auto invert = [&](const Csr<T>& matrix) { return inverse_of_field(matrix, settings); };
    if (field.holds_constraints && !F) {
      const Csr<T> R = selection_matrix<T>(primal, A.rows());
      F = block_of(A, primal, primal);
      inverse_of_F = R * sum_of(corrections) * transpose(R);
    }
    const Csr<T> diagonal_block = block_of(A, own, own);
    const Operator<T> inverse = field.holds_constraints
                                    ? inverse_of_schur<T>({*F, block_of(A, primal, own), block_of(A, own, primal),
                                                           diagonal_block, *inverse_of_F},
                                                          options.block.schur, invert)
                                    : invert(diagonal_block);
    if (!field.holds_constraints && own.size() == primal.size()) {
      F = diagonal_block;
      inverse_of_F = inverse;
    }
    const Csr<T> R = selection_matrix<T>(own, A.rows());
    corrections.insert(corrections.begin(), transpose(R) * inverse * R);
  }

  std::vector<std::string> warnings;
  if (corrections.size() == 1 && A.rows() > 0)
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
  const Fields fields = with_host_memory("finding fields", [&] {
    return fields_of(structure::real_matrix(CanonicalRows<Native<T>>(A, "block")), options.block);
  });
  SolveOptions kept = options;
  if (const auto& vectors = options.amg.near_null_space) {
    kept.amg.near_null_space =
        std::visit([&](const auto& whole) { return rows_for_field(whole, fields.in_order.front()); }, *vectors);
  }
  return reassembled<T>("block", A, [fields, kept](const CanonicalRows<Native<T>>& rows) {
    return assemble_fields(present_values(rows), fields, kept);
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
