#include "preconditioners/amg/cycle.hpp"

#include "core/backend.hpp"

namespace krylith::detail::multigrid {
namespace {

/// Centres the sizes of the rows on 1. If floats can't span them, the largest are clamped.
double scale_for(const LevelStatistics& rows) {
  if (rows.largest_l1 == 0) return 1;
  const int least = exponent_of(rows.least_l1);
  return power_of_two(-std::clamp(std::min((least + exponent_of(rows.largest_l1)) / 2, least + 80), -1000, 1000));
}

}  // namespace

template <class V>
void Cycle<V>::set_level(std::size_t index, const LevelMatrix& matrix, const Transfer* transfer,
                         const Smoothing& smoothing) {
  const Executor& exec = matrix.executor();
  const Matrix<double>& A = matrix.matrix();
  if (index == 0) scale_ = scale_for(matrix.statistics());
  const Smoother<V> smoother(smoothing, matrix, scale_);
  if (index == levels_.size()) {
    Level& added = levels_.emplace_back(
        Level{CycleMatrix({A.pattern, Array<float>::uninitialized(exec, A.nnz()), false, A.ghosts}), std::nullopt,
              smoother, Array<V>::uninitialized(exec, 0)});
    if (transfer) added.transfer = {CycleMatrix(transfer->interpolation()), CycleMatrix(transfer->restriction())};
    added.reserve(std::max({A.cols(), transfer ? transfer->restriction().cols() : 0,
                            index > 0 ? levels_[index - 1].transfer->P.cols() : 0}));
  }
  Level& level = levels_[index];
  level.smoother = smoother;
  for_each(exec, A.nnz(), Convert<double, float>{A.values.data(), level.A.values().data(), scale_});
  level.A.refresh();
}

// A solve takes a few dozen products, which repay packing by diagonals, but no other encoding. A slow one
// takes hundreds.
template <class V>
void Cycle<V>::pack_finest(bool is_slow) {
  CycleMatrix& A = levels_[0].A;
  const Executor exec = A.values().executor();
  if (CycleMatrix::can_use_packed<V>(exec) && A.values().size() >= (exec.is_gpu() ? 4'000'000 : 100'000))
    A.pack_if_on_diagonals();
  if (is_slow && !exec.is_gpu() && CycleMatrix::can_use_packed<V>(exec) && A.values().size() >= 2'000'000) A.pack();
}

template <class V>
void Cycle<V>::keep_packed(bool wanted) {
  for (Level& level : levels_) {
    if (!wanted) level.A.unpack();
    if (wanted && level.transfer && CycleMatrix::can_use_packed<V>(level.A.values().executor())) level.A.pack();
  }
}

template <class V>
std::int64_t Cycle<V>::bytes() const {
  std::int64_t total = coarsest_ ? coarsest_->bytes() : 0;
  for (const Level& level : levels_) {
    total += level.A.value_bytes() + level.smoother.bytes() + level.storage.size() * std::int64_t{sizeof(V)};
  }
  return total;
}

template <class V>
void Cycle<V>::prepare_transposed() {
  for (Level& level : levels_) level.reserve(level.A.transposed().cols());
}

template <class V>
bool Cycle<V>::prepare_for_columns() try {
  const auto takes_columns = [](const Level& level) { return level.smoother.takes_columns(); };
  if (levels_[0].A.is_split() || (coarsest_ && !coarsest_->takes_columns()) ||
      !std::ranges::all_of(levels_, takes_columns))
    return false;
  for (Level& level : levels_) {
    if (!level.for_columns)
      level.for_columns = Array<Columns<V>>::uninitialized(level.storage.executor(), 3 * level.A.rows());
  }
  return true;
} catch (const OutOfMemory&) {
  for (Level& level : levels_) level.for_columns.reset();
  return false;
}

// R is P^T, and the same smoother comes before and after the correction. So the transpose of the cycle is the cycle on
// the transposed matrices, and the cycle is symmetric if A is.
template <class V>
template <class X>
X* Cycle<V>::solve_level(std::size_t index, bool transposed, const Control* control) {
  Level& level = levels_[index];
  LevelVectors<X> v = level.template vectors<X>();
  if (!level.transfer && coarsest_) {
    constexpr int width = std::is_same_v<X, V> ? 1 : Columns<V>::width;
    coarsest_->solve(reinterpret_cast<const V*>(v.b), reinterpret_cast<V*>(v.x), width, 1 / scale_, transposed,
                     control);
    return v.x;
  }
  const CycleMatrix& A = transposed ? level.A.transposed() : level.A;
  level.smoother.smooth(A, v, 1, transposed, control);
  if (level.transfer) {
    Level& coarse = levels_[index + 1];
    A.multiply(v.x, StoreResidual<X>{v.b, v.next}, v.spare, control);
    level.transfer->R.multiply(v.next, coarse.template first_step<X>(), coarse.template vectors<X>().spare, control);
    level.transfer->P.multiply(solve_level<X>(index + 1, transposed, control), Correct<X>{v.x}, v.spare, control);
  }
  level.smoother.smooth(A, v, 0, transposed, control);
  return v.x;
}

#define KRYLITH_INSTANTIATE(V)                                             \
  template class Cycle<V>;                                                 \
  template V* Cycle<V>::solve_level<V>(std::size_t, bool, const Control*); \
  template Columns<V>* Cycle<V>::solve_level<Columns<V>>(std::size_t, bool, const Control*);
KRYLITH_INSTANTIATE(float)
KRYLITH_INSTANTIATE(double)

}  // namespace krylith::detail::multigrid
