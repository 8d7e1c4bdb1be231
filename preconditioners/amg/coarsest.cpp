#include "preconditioners/amg/coarsest.hpp"

#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/loops/fill.hpp"
#include "krylith/error.hpp"

namespace krylith::detail::multigrid {

CoarsestSolver::CoarsestSolver(const LevelMatrix& level, const AmgOptions& options)
    : rows_(level.rows()),
      storage_(Array<double>::uninitialized(level.executor(), rows_ * (options.coarsest_solver ? 2 : rows_))) {
  if (!options.coarsest_solver) {
    invert(level);
  } else if (rows_ > 0 || !level.ghosts().is_split()) {
    adopt(options.coarsest_solver(level.matrix().csr()), level);
  }
  if (!level.ghosts().is_split()) return;
  traits_.hidden_condition = level.ghosts().ranks().largest(traits_.hidden_condition);
  traits_.magnification = level.ghosts().ranks().largest(traits_.magnification);
}

void CoarsestSolver::adopt(const Operator<double>& M, const LevelMatrix& level) {
  given_ = M;
  check_same_executor("the operator from coarsest_solver", M.executor(), "A", level.executor());
  if (M.rows() != rows_ || M.cols() != rows_) {
    throw InvalidArgument(
        fmt::format("coarsest_solver returned a {} x {} operator for a matrix of {} rows", M.rows(), M.cols(), rows_));
  }
  traits_ = impl(M).traits();
  traits_.hidden_condition *= level.statistics().condition;
}

void CoarsestSolver::invert(const LevelMatrix& level) {
  const Executor& exec = level.executor();
  const std::int64_t n = rows_;
  auto next = Array<double>::uninitialized(exec, n * n);
  auto pivots = Array<Pivot>::uninitialized(exec, n);
  fill_adjacent(exec, storage_.data(), n * n, 0);
  for_each(exec, n, CopyToDense{level.matrix().view(), storage_.data()});
  const std::int64_t band = exec.is_gpu() ? 1 : n;
  for (std::int64_t k = 0; k < n; ++k, std::swap(storage_, next)) {
    for_each_team(exec, n / band, 32,
                  Eliminate{n, band, k, level.norms(), level.rounding(), level.statistics().sign(), storage_.data(),
                            next.data(), pivots.data()});
  }
  bool is_singular = false;
  for (const Pivot& pivot : pivots.to_vector()) {
    traits_.hidden_condition = std::max(traits_.hidden_condition, pivot.condition);
    is_singular |= pivot.is_null;
  }
  if (is_singular) traits_.magnification = traits_.hidden_condition;
}

template <class V>
void CoarsestSolver::solve(const V* b, V* x, int columns, double factor, bool transposed, const Control* control) {
  const Executor& exec = storage_.executor();
  double* const data = storage_.data();
  if (!given_) {
    const Block<const double> inverse{data, {.row = rows_, .col = 1}};
    return for_each_team(exec, rows_ * columns, 32,
                         ApplyInverse<V>{rows_, columns, transposed ? inverse.transposed() : inverse, factor, b, x});
  }
  for_each(exec, rows_, Convert<V, double>{b, data, 1});
  const Product<double> product{.x = {data}, .y = {data + rows_}, .control = control};
  transposed ? impl(*given_).multiply_adjoint(product) : impl(*given_).multiply(product);
  for_each(exec, rows_, Convert<double, V>{data + rows_, x, factor});
}

template void CoarsestSolver::solve(const float*, float*, int, double, bool, const Control*);
template void CoarsestSolver::solve(const double*, double*, int, double, bool, const Control*);

}  // namespace krylith::detail::multigrid
