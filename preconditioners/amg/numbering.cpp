#include "preconditioners/amg/numbering.hpp"

#include "formats/clusters/clusters.hpp"
#include "formats/conversion/tabulate.hpp"

namespace krylith::detail::multigrid {
namespace {

/// The unknowns of a node share their lines of the cache, a short x stays there, and hubs leave no clusters to find.
bool should_cluster(const structure::Matrix<double>& A, structure::Nodes nodes) {
  const std::int64_t fewest_rows = A.executor().is_gpu() ? 400'000 : 100'000;
  return !A.ghosts.is_split() && nodes.kinds == 1 && A.rows() >= fewest_rows && !A.has_hubs && A.mean_length() >= 4 &&
         A.mean_length() <= 128 && clusters::is_scattered(A.pattern) &&
         row_lengths(A.pattern).longest <= clusters::longest_row;
}

}  // namespace

Numbering::Numbering(const structure::Matrix<double>& A, structure::Nodes nodes) : nodes_(nodes) {
  if (nodes.are_stacked) pattern_ = interleaved(A.pattern, nodes);
  if (!should_cluster(A, nodes)) return;
  const Executor& exec = A.executor();
  rows_ = clusters::local_order(A.pattern);
  places_ = scattered(counting(exec, A.rows()), *rows_, A.rows());
  const Indices renamed = gathered(*places_, A.pattern.columns);
  pattern_ = {A.rows(), A.cols(),
              prefix_sums(tabulated(exec, A.rows(), LengthAt{A.pattern.offsets.data(), rows_->data()})),
              Indices::uninitialized(exec, A.nnz()), Indices::uninitialized(exec, A.nnz())};
  for_each_team(exec, A.rows(), A.lanes(),
                RenumberRows{{A.rows(), A.pattern.offsets.data(), renamed.data()},
                             rows_->data(),
                             pattern_->offsets.data(),
                             pattern_->columns.data(),
                             pattern_->sources->data()});
}

structure::Matrix<double> Numbering::applied_to(const structure::Matrix<double>& A) const {
  structure::Matrix<double> renumbered = pattern_ ? structure::taken_from(A.values, *pattern_) : A;
  renumbered.has_hubs = A.has_hubs;
  return renumbered;
}

}  // namespace krylith::detail::multigrid
