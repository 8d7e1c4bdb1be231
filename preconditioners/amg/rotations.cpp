#include "preconditioners/amg/rotations.hpp"

#include <Eigen/Eigenvalues>

#include "formats/conversion/entry_loop.hpp"
#include "krylith/amg.hpp"
#include "preconditioners/amg/rigid_body_modes.hpp"
#include "preconditioners/split/rows.hpp"
#include "preconditioners/split/split_rows.hpp"
#include "preconditioners/structure/nodes.hpp"
#include "preconditioners/vectors.hpp"

namespace krylith::detail::multigrid {
namespace {

/// A vector above its products with B and with L, so that one pass updates all three.
class Direction {
 public:
  Direction(const Executor& exec, std::int64_t rows) : all_(Dense<double>::zeros(exec, rows, 3)) {}

  Dense<double> x() const { return all_.column(0); }
  Dense<double> Bx() const { return all_.column(1); }
  Dense<double> Lx() const { return all_.column(2); }
  const Dense<double>& all() const { return all_; }

 private:
  Dense<double> all_;
};

/// The lowest eigenvector of B x = lambda L x and its eigenvalue, by LOBPCG (Knyazev, 2001) on one vector.
std::pair<Dense<double>, double> lowest_mode(const Operator<double>& B, const Operator<double>& L, int steps) {
  const RowDistribution distribution = impl(B).distribution();
  const Executor& exec = B.executor();
  const Operator<double> cycle = amg(L, {.block_size = 1, .vertex_level = false});
  const Direction x(exec, B.rows());
  const Direction w(exec, B.rows());
  const Direction p(exec, B.rows());
  const std::array basis{&x, &w, &p};
  const Dense<double> residual = random_vectors<double>(exec, B.rows(), 1, distribution.first_row);
  double lambda = HUGE_VAL;
  for (int step = 0; step <= steps; ++step) {
    const Direction& latest = step == 0 ? x : w;
    cycle.apply(residual, latest.x());
    B.apply(latest.x(), latest.Bx());
    L.apply(latest.x(), latest.Lx());

    const int count = std::min(step + 1, 3);
    Eigen::MatrixXd of_B(count, count);
    Eigen::MatrixXd of_L(count, count);
    for (int r = 0; r < count; ++r) {
      for (int c = 0; c <= r; ++c) {
        of_B(r, c) = of_B(c, r) = distribution.total(dot(basis[r]->x(), basis[c]->Bx()));
        of_L(r, c) = of_L(c, r) = distribution.total(dot(basis[r]->x(), basis[c]->Lx()));
      }
    }
    if (!of_B.allFinite() || of_L.llt().info() != Eigen::Success) break;
    const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::MatrixXd> ritz(of_B, of_L);
    const Eigen::VectorXd y = ritz.eigenvectors().col(0);
    lambda = ritz.eigenvalues()[0];
    if (count > 2) scale(y[2], p.all());
    if (count > 1) axpy(y[1], w.all(), p.all());
    scale(y[0], x.all());
    axpy(1, p.all(), x.all());
    copy(x.Bx(), residual);
    axpy(-lambda, x.Lx(), residual);
  }
  return {x.x(), lambda};
}

}  // namespace

std::optional<Array<double>> recover_rigid_body_modes(const Matrix<double>& stiffness, int dimensions) {
  const Matrix<double> A = with_whole_nodes(stiffness, dimensions);
  const Executor& exec = A.executor();
  auto traces = Array<double>::uninitialized(exec, A.nnz());
  auto B = Array<double>::uninitialized(exec, A.nnz());
  for_each_entry(A.pattern.offsets, A.nnz(), SplitStiffness{A.view(), dimensions, traces.data(), B.data()});
  const Operator<double> L =
      as_operator(structure::taken_from(traces, structure::within_kinds(A.pattern, dimensions), A.ghosts));
  const auto [x, lambda] = lowest_mode(as_operator<double>({A.pattern, B, false, A.ghosts}), L, /*steps=*/20);
  // A clamp distorts the coordinates, but leaves the quotient far below that of other fields, which is about 2/3.
  if (!(std::abs(lambda) < 0.1)) return std::nullopt;

  const Strides by_rows{.row = dimensions, .col = 1};
  const Dense<double> modes =
      rigid_body_modes(Dense<double>::view(exec, x.data(), A.rows() / dimensions, dimensions, by_rows, Validate::no),
                       A.ghosts.distribution(A.rows()));
  auto vectors = Array<double>::uninitialized(exec, modes.rows() * modes.cols());
  copy(modes, Dense<double>::view(exec, vectors.data(), modes.rows(), modes.cols(),
                                  Strides{.row = modes.cols(), .col = 1}, Validate::no));
  return vectors;
}

}  // namespace krylith::detail::multigrid
