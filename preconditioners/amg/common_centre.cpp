#include <Eigen/SparseCholesky>

#include "algebra/host_rows.hpp"
#include "preconditioners/amg/rotations.hpp"

// A rank's rotations differ from the whole body's by a translation. Away from its supports the body feels no force from
// either, so those translations follow by least squares from the forces in the rows that reach other ranks.

namespace krylith::detail::multigrid {
namespace {

using RowByRow = Eigen::Map<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

/// Whether they are what `rigid_body_modes` makes of this rank's nodes alone.
bool turn_about_own_centroid(const RowByRow& modes, int dimensions) {
  const auto rotations = modes.rightCols(modes.cols() - dimensions);
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(dimensions, rotations.cols());
  for (Eigen::Index i = 0; i < modes.rows(); ++i) {
    if (!modes.row(i).head(dimensions).isApprox(Eigen::RowVectorXd::Unit(dimensions, i % dimensions))) return false;
    sums.row(i % dimensions) += rotations.row(i);
  }
  return modes.rows() % dimensions == 0 && sums.lpNorm<1>() <= 1e-4 * rotations.lpNorm<1>();
}

/// A term of the normal equations. The right-hand sides are the columns after the last unknown.
struct NormalTerm {
  int row;
  int column;
  double value;
};

std::vector<NormalTerm> normal_terms(const Matrix<double>& A, const RowByRow& modes, int dimensions) {
  const Partition& owners = A.ghosts.owners();
  std::vector<std::int64_t> near{owners.ranks().rank()};
  for (const Segment& segment : A.ghosts.routes().incoming()) near.push_back(segment.peer);
  sort_without_repeats(near);
  const auto unknowns = static_cast<int>(near.size()) * dimensions;
  const auto rotations = static_cast<int>(modes.cols()) - dimensions;

  const Matrix<double> on_the_host{on_host(A.pattern), on_host(A.values)};
  const Rows<double> rows = on_the_host.view();
  Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(unknowns, unknowns + rotations);
  Eigen::VectorXd forces(unknowns + rotations);  // of each rank's translations, and of the rotations
  for (std::int64_t i = 0; i < rows.rows; ++i) {
    if (rows.row(i).length == 0 || rows.columns[rows.offsets[i + 1] - 1] < rows.rows) continue;
    forces.setZero();
    double size = 0;
    for_each_in_row(rows, i, [&](std::int32_t j, double a) {
      const std::int64_t column = A.ghosts.global_number(j);
      forces(place_in(near, owners.owner_of(column)) * dimensions + column % dimensions) += a;
      forces.tail(rotations) += a * modes.row(j).tail(rotations);
      size += std::abs(a);
    });
    forces /= size;
    const bool is_free = forces.head(unknowns).reshaped(dimensions, std::ssize(near)).rowwise().sum().norm() < 1e-3;
    if (is_free) normal += forces.head(unknowns) * forces.transpose();
  }

  const auto whole = [&](int k) {
    return k < unknowns ? static_cast<int>(near[k / dimensions]) * dimensions + k % dimensions
                        : owners.ranks().size() * dimensions + k - unknowns;
  };
  std::vector<NormalTerm> terms;
  for (int r = 0; r < normal.rows(); ++r) {
    for (int c = 0; c < normal.cols(); ++c) {
      if (normal(r, c) != 0) terms.push_back({whole(r), whole(c), normal(r, c)});
    }
  }
  return terms;
}

}  // namespace

void turn_about_common_centre(const Matrix<double>& A, Array<double>& vectors, int count) {
  if (count != 3 && count != 6) return;
  const int dimensions = count == 3 ? 2 : 3;
  Array<double> on_the_host = A.ghosts.extended(vectors.to(Executor::cpu()), count);
  RowByRow own(on_the_host.data(), A.rows(), count);
  if (A.ghosts.any(!turn_about_own_centroid(own, dimensions))) return;

  Ranks& ranks = A.ghosts.ranks();
  const int unknowns = ranks.size() * dimensions;
  std::vector<Eigen::Triplet<double>> triplets;
  for (const auto [row, column, value] :
       all_gathered(ranks, normal_terms(A, RowByRow(on_the_host.data(), A.cols(), count), dimensions)))
    triplets.emplace_back(row, column, value);
  Eigen::SparseMatrix<double> normal(unknowns, unknowns + count - dimensions);
  normal.setFromTriplets(triplets.begin(), triplets.end());
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors;
  factors.setShift(1e-8);  // a translation of all ranks is free
  factors.compute(normal.leftCols(unknowns));
  const Eigen::MatrixXd excess = factors.solve(Eigen::MatrixXd(normal.rightCols(count - dimensions)));
  if (!excess.allFinite()) return;
  for (Eigen::Index i = 0; i < own.rows(); ++i)
    own.row(i).tail(count - dimensions) -= excess.row(Eigen::Index{ranks.rank()} * dimensions + i % dimensions);
  vectors = on_the_host.slice(0, vectors.size()).to(vectors.executor());
}

}  // namespace krylith::detail::multigrid
