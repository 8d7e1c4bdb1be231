#include "krylith/ams.hpp"

#include <fmt/format.h>

#include "core/checks.hpp"
#include "krylith/algebra.hpp"
#include "krylith/amg.hpp"
#include "krylith/compose.hpp"
#include "preconditioners/composite/ams_steps.hpp"
#include "preconditioners/composite/composite.hpp"
#include "preconditioners/simple/lanczos.hpp"
#include "preconditioners/split/algebra.hpp"
#include "preconditioners/structure/gradient.hpp"
#include "preconditioners/vectors.hpp"

// Jacobi leaves an error that is a gradient, or a smooth vector field. Multigrid on the vertices removes both, one
// component at a time (Hiptmair and Xu, 2007; Kolev and Vassilevski, 2009).

namespace krylith {
namespace detail {
namespace {

void check_mesh(const AmsOptions& mesh, const Executor& exec, std::int64_t edges) {
  const auto& [gradient, coordinates] = mesh;
  if (!gradient) {
    if (coordinates) throw InvalidArgument("ams.coordinates need ams.gradient, which numbers the vertices; give both");
    return;
  }
  check_same_executor("ams.gradient", gradient->executor(), "A", exec);
  if (gradient->rows() != edges) {
    throw InvalidArgument(
        fmt::format("ams.gradient is {} x {}, but needs a row for each of A's {} edges; drop the rows of edges that "
                    "were eliminated",
                    gradient->rows(), gradient->cols(), edges));
  }
  if (!coordinates) return;
  check_same_executor("ams.coordinates", coordinates->executor(), "A", exec);
  if (coordinates->rows() != gradient->cols() || coordinates->cols() < 2 || coordinates->cols() > 3) {
    throw InvalidArgument(fmt::format(
        "ams.coordinates are {} x {}, but need a row for each of the gradient's {} vertices, and 2 or 3 columns",
        coordinates->rows(), coordinates->cols(), gradient->cols()));
  }
  if (!std::isfinite(norm(*coordinates))) throw InvalidArgument("ams.coordinates have an infinity or a NaN");
}

Dense<double> times(const Operator<double>& A, const Dense<double>& x) {
  auto y = Dense<double>::uninitialized(A.executor(), A.rows(), x.cols());
  A.apply(x, y);
  return y;
}

/// Any three smooth fields with independent gradients will do for coordinates. Inverse iteration on the graph of the
/// mesh gives them.
Dense<double> invented_coordinates(const Csr<double>& G) {
  const Csr<double> laplacian = multiply(transposed(G), G);
  const Operator<double> cycle = amg(laplacian, {.block_size = 1});
  Dense<double> fields = random_vectors<double>(G.executor(), G.cols(), 3);
  for (int step = 0; step < 3; ++step) {
    fields = times(cycle, fields);
    for (int k = 0; k < fields.cols(); ++k) {
      const Dense<double> field = fields.column(k);
      for (int earlier = 0; earlier < k; ++earlier)
        axpy(-dot(fields.column(earlier), times(laplacian, field)), fields.column(earlier), field);
      const double energy = dot(field, times(laplacian, field));
      scale(energy > 0 ? 1 / std::sqrt(energy) : 0, field);
    }
  }
  return fields;
}

/// The mesh as the preconditioner keeps it, so that the caller may free theirs.
struct EdgeMesh {
  Csr<double> G;
  Csr<double> ends;        ///< 1 for each of its nonzeros
  Dense<double> tangents;  ///< of the edges
};

std::optional<EdgeMesh> mesh_for(const structure::Matrix<double>& A, const AmsOptions& given) {
  std::optional<Csr<double>> G;
  if (given.gradient) {
    G = to_csr(scaled(1.0, *given.gradient));
  } else if (const auto found = structure::find_gradient(A)) {
    G = found->csr();
  }
  if (!G) return std::nullopt;
  const CsrPattern32 pattern{G->rows(), G->cols(), G->row_offsets(), G->columns()};
  auto ends = Array<double>::uninitialized(A.executor(), G->nnz());
  const Flagged wrong = reduce(A.executor(), G->rows(), MarkEnds{pattern.view(G->values().data()), ends.data()});
  if (given.gradient && wrong.count > 0) {
    throw InvalidArgument(fmt::format(
        "row {} of ams.gradient, counting from 0, isn't -1 at one vertex and 1 at another, nor a part of that",
        wrong.first));
  }
  if (G->rows() > 0 && norm(as_dense(ends)) == 0)
    throw InvalidArgument("ams.gradient is all zeros; fill it, or leave it out");
  return EdgeMesh{*G, csr_around(pattern, ends),
                  times(*G, given.coordinates ? *given.coordinates : invented_coordinates(*G))};
}

/// Multigrid within the range of P, on a Galerkin matrix whose diagonal is raised by `shift`.
Operator<double> correction_within(const Csr<double>& A, const Csr<double>& P,
                                   const std::optional<Dense<double>>& shift) {
  const Csr<double> R = transpose(P);
  Csr<double> coarse = multiply(R, multiply(A, P));
  if (shift) coarse = add(coarse, diagonal_matrix(*shift));
  return P * amg(without_overflow(structure::matrix_of(coarse, {})).csr(), {.block_size = 1}) * R;
}

Operator<double> damped_jacobi(const Csr<double>& A) {
  const Csr<double> inverse = diagonal_matrix(inverted_diagonal(A));
  const double largest = std::max(estimate_eigenvalues(sparse_impl(A), inverse.values().data(), 10).upper, 1.0);
  return to_csr(scaled(1.8 / (lanczos_margin * largest), inverse));
}

Assembled<double> assemble_ams(const Csr<double>& A, const std::optional<EdgeMesh>& mesh) {
  if (!mesh) {
    return assembled<double>(amg(A), /*suits_cg=*/true,
                             {"ams found no edge elements in A, and is only amg; give it ams.gradient"});
  }
  const auto& [G, ends, tangents] = *mesh;
  // Where nothing conducts, the gradients' matrix would be rounding alone.
  const Dense<double> shift = times(transpose(ends), diagonal(A));
  scale(1e-11, shift);
  Operator<double> sum = correction_within(A, G, shift);
  for (int axis = 0; axis < tangents.cols(); ++axis)
    sum = sum + correction_within(A, to_csr(scaled_rows(ends, tangents.column(axis))), std::nullopt);
  const Operator<double> smoother = damped_jacobi(A);
  return assembled(in_turn<double>(structure::matrix_of(A, {}), {smoother, sum, smoother}), /*suits_cg=*/true);
}

}  // namespace
}  // namespace detail

template <Scalar T>
Operator<T> ams(const Operator<T>& A, const AmsOptions& options) {
  using namespace detail;
  require_square(impl(A));
  check_mesh(options, A.executor(), A.rows());
  const CanonicalRows<Native<T>> rows(A, "ams");
  const std::optional<EdgeMesh> mesh =
      with_host_memory("setting up ams", [&] { return mesh_for(structure::real_matrix(rows), options); });
  return reassembled_in_double<T>("ams", rows, [mesh](const auto& values) { return assemble_ams(values.csr(), mesh); });
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> ams(const Operator<T>&, const AmsOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
