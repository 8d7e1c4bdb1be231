#include "preconditioners/amg/cycle.hpp"

#include <utility>

#include "core/backend.hpp"
#include "preconditioners/amg/coarsest.hpp"
#include "preconditioners/simple/lanczos.hpp"

namespace krylith::detail::multigrid {
namespace {

std::vector<RelaxationStep> smoothing_steps(Smoothing smoothing, const Grid& grid) {
  // l1-Jacobi converges on a definite matrix for any weight below 2 (Baker, Falgout, Kolev and Yang, 2011). On a
  // diffusion problem, 1.6 is Jacobi weighted 0.8.
  if (smoothing.smoother == AmgSmoother::l1_jacobi)
    return std::vector<RelaxationStep>(smoothing.steps, {.weight = 1.6});
  const double upper = lanczos_margin * grid.largest_eigenvalue();
  return chebyshev_steps({upper / (4.0 * smoothing.steps), upper}, smoothing.steps);
}

/// What a cycle's smoothing makes of W b in a row that it can't see, because its diagonal was cut off to fit a float.
double blind_gain(const std::vector<RelaxationStep>& steps) {
  double gain = 0;
  double change = 0;
  for (const auto [weight, momentum] : steps) gain += change = weight + momentum * change;
  return 2 * gain;
}

/// Centres the sizes of the rows on 1. If floats can't span them, the largest are cut off.
double scale_for(const Survey& rows) {
  if (rows.largest_l1 == 0) return 1;
  const int least = exponent_of(rows.least_l1);
  return power_of_two(-std::clamp(std::min((least + exponent_of(rows.largest_l1)) / 2, least + 80), -1000, 1000));
}

}  // namespace

template <class V>
void Cycle<V>::set_level(std::size_t index, const Grid& grid, const Transfer* transfer) {
  const Executor& exec = grid.executor();
  const Matrix<double>& A = grid.matrix();
  if (index == levels_.size()) {
    const std::int64_t pitch = ceil_div<std::int64_t>(A.rows(), 64) * 64;
    levels_.push_back({LevelMatrix({A.pattern, Array<float>::uninitialized(exec, A.nnz())}),
                       Array<V>::uninitialized(exec, Level::count * pitch),
                       {},
                       transfer ? std::optional(LevelMatrix(transfer->interpolation())) : std::nullopt,
                       transfer ? std::optional(LevelMatrix(transfer->restriction())) : std::nullopt});
  }
  if (index == 0) scale_ = scale_for(grid.survey());

  Level& level = levels_[index];
  for_each(exec, A.nnz(), RoundToFloat{A.values.data(), level.A.values().data(), scale_});
  level.A.refresh();
  level.steps = smoothing_steps(smoothing_, grid);
  for_each(exec, A.rows(),
           FindWeights<V>{grid.facts(), level[Level::w], grid.rounding(), grid.survey().sign(), scale_,
                          smoothing_.smoother == AmgSmoother::l1_jacobi, 1 / blind_gain(level.steps)});
}

// A solve takes a few dozen products, which win back the packing of diagonals but of nothing else.
template <class V>
void Cycle<V>::pack_finest() {
  LevelMatrix& A = levels_[0].A;
  const Executor exec = A.values().executor();
  const bool is_used = exec.is_gpu() || (std::is_same_v<V, float> && !is_reference(exec));
  if (is_used && A.values().size() >= (exec.is_gpu() ? 4'000'000 : 100'000)) A.pack();
}

template <class V>
std::int64_t Cycle<V>::bytes() const {
  std::int64_t total = inverse_ ? inverse_->size() * std::int64_t{sizeof(double)} : 0;
  for (const Level& level : levels_) total += level.A.value_bytes() + level.vectors.size() * std::int64_t{sizeof(V)};
  return total;
}

template <class V>
Begin<V> Cycle<V>::begin(std::size_t index) {
  Level& level = levels_[index];
  return {level[Level::w], static_cast<V>(level.steps[0].weight), level[Level::b], level[Level::x]};
}

template <class V>
const V* Cycle<V>::descend(std::size_t index, const Control* control) {
  Level& level = levels_[index];
  const V* const b = level[Level::b];
  V* const spare = level[Level::spare];
  V* x = level[Level::x];
  V* y = level[Level::y];
  const bool is_last = index + 1 == levels_.size();
  if (is_last && inverse_) {
    const std::int64_t n = level.A.rows();
    for_each_team(inverse_->executor(), n, 32, ApplyInverse<V>{n, inverse_->data(), 1 / scale_, b, x});
    return x;
  }

  // The same polynomial before and after makes the cycle symmetric.
  const auto smooth = [&](std::size_t first) {
    for (std::size_t k = first; k < level.steps.size(); ++k, std::swap(x, y)) {
      const auto [weight, momentum] = level.steps[k];
      level.A.multiply(x,
                       Relax<V>{level[Level::w], b, x, y, static_cast<V>(weight), static_cast<V>(momentum), k == first},
                       spare, control);
    }
  };
  smooth(1);
  if (!is_last) {
    level.A.multiply(x, StoreResidual<V>{b, y}, spare, control);
    level.R->multiply(y, begin(index + 1), levels_[index + 1][Level::spare], control);
    level.P->multiply(descend(index + 1, control), Correct<V>{x}, spare, control);
  }
  smooth(0);
  return x;
}

template class Cycle<float>;
template class Cycle<double>;

}  // namespace krylith::detail::multigrid
