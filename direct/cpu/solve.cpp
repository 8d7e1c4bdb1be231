#include "core/cpu/chunks.hpp"
#include "core/cpu/vector_width.hpp"
#include "core/instantiate.hpp"
#include "direct/numeric/numerical_factors.hpp"

// The solves go front by front, as the factorisation does, so independent fronts never write to one place.

namespace krylith::detail::multifrontal::on_cpu {
namespace {

/// Columns of the factors that share a pass over the vectors.
constexpr int together = 4;

template <class F, int Width>
class FrontSolver {
 public:
  using W = Wide<F>;
  using Row = std::array<W, Width>;

  FrontSolver(const FactorsView<F>& factors, const Substitution<W>& vectors)
      : factors_(factors),
        side_(vectors.is_transposed ? factors.opposite(0) : 0),
        b_(reinterpret_cast<Row*>(vectors.b)),
        x_(reinterpret_cast<Row*>(vectors.x)),
        updates_(reinterpret_cast<Row*>(vectors.updates)) {}

  /// Leaves D^-1 L^-1 b in x.
  void forwards(const Front& front) const {
    const TreeView& tree = factors_.tree;
    Row* const own = b_ + front.first;
    Row* const sent = updates_ + front.updates;
    for (std::int32_t i = 0; i < front.rows; ++i) {
      Row sum = i < front.pivots ? own[i] : Row{};
      for (std::int32_t k = tree.received_offsets[front.slots() + i]; k < tree.received_offsets[front.slots() + i + 1];
           ++k) {
        for (int c = 0; c < Width; ++c) sum[c] += updates_[tree.received[k]][c];
      }
      (i < front.pivots ? own[i] : sent[i - front.pivots]) = sum;
    }
    const Trapezoid<F> L = factors_.panel(front, side_);
    for (std::int32_t first = 0; first < front.pivots; first += block_width) {
      const std::int32_t end = std::min(front.pivots, first + block_width);
      Row* const y = x_ + front.first + first;
      const F* const block = L.column(first);
      fetch(block, L.pitch(first) * (end - first));
      std::fill(y, y + (end - first), Row{});
      subtract_columns(block + first, L.pitch(first), end - first, end - first, own + first, y);
      for (std::int32_t j = 0; j < end - first; ++j) scale(y[j], W{-1});
      subtract_columns(block + end, L.pitch(first), front.pivots - end, end - first, y, own + end);
      subtract_columns(block + front.pivots, L.pitch(first), front.rows - front.pivots, end - first, y, sent);
      for (std::int32_t j = 0; j < end - first; ++j) scale(y[j], W{1} / wide(factors_.pivot(front.first + first + j)));
    }
  }

  void backwards(const Front& front) const {
    Row* const own = x_ + front.first;
    Row* const known = updates_ + front.updates;
    for (std::int32_t i = 0; i < front.rows - front.pivots; ++i)
      known[i] = x_[factors_.tree.updated[front.updates + i]];
    const Trapezoid<F> U = factors_.panel(front, factors_.opposite(side_));
    for (std::int32_t first = (front.pivots - 1) & -block_width; first >= 0; first -= block_width) {
      const std::int32_t end = std::min(front.pivots, first + block_width);
      const F* const block = U.column(first);
      fetch(block, U.pitch(first) * (end - first));
      Row* const rest = b_ + front.first + first;
      std::copy(own + first, own + end, rest);
      subtract_dots(block + front.pivots, U.pitch(first), front.rows - front.pivots, end - first, known, rest);
      subtract_dots(block + end, U.pitch(first), front.pivots - end, end - first, own + end, rest);
      std::fill(own + first, own + end, Row{});
      subtract_dots(block + first, U.pitch(first), end - first, end - first, rest, own + first);
      for (std::int32_t j = first; j < end; ++j) scale(own[j], W{-1});
    }
  }

 private:
  /// The columns of a small front are too short for the hardware to foresee, but together they are one run.
  static void fetch(const F* block, std::int64_t size) {
    constexpr std::int64_t line = 64 / sizeof(F);
    if (size > 32'768) return;
    for (std::int64_t k = 0; k < size; k += line) __builtin_prefetch(block + k, 0, 2);
  }

  static void scale(Row& row, W factor) {
    for (W& value : row) value = factor * value;
  }

  /// Calls work(count, j) on groups of columns that cover so many, where `count` is a constant.
  template <class Work>
  static void for_groups(std::int32_t columns, const Work& work) {
    std::int32_t j = 0;
    for (; j + together <= columns; j += together) work(std::integral_constant<int, together>{}, j);
    for (; j < columns; ++j) work(std::integral_constant<int, 1>{}, j);
  }

  /// y -= A x.
  static void subtract_columns(const F* A, std::int64_t pitch, std::int32_t rows, std::int32_t columns, const Row* x,
                               Row* __restrict__ y) {
    for_groups(columns, [&](auto count, std::int32_t j) {
      std::array<Row, count> factors;
      std::copy_n(x + j, count(), factors.begin());
      const F* __restrict__ const group = A + j * pitch;
      const auto subtract = [&](std::int32_t i, int c) {
        W sum = y[i][c];
        for (int l = 0; l < count; ++l) sum -= wide(group[i + l * pitch]) * factors[l][c];
        y[i][c] = sum;
      };
      if constexpr (Width == 1) {
#pragma omp simd
        for (std::int32_t i = 0; i < rows; ++i) subtract(i, 0);
      } else {
        for (std::int32_t i = 0; i < rows; ++i) {
#pragma omp simd
          for (int c = 0; c < Width; ++c) subtract(i, c);
        }
      }
    });
  }

  /// y -= A^T x, or A^H x for a Hermitian matrix. One right-hand side is summed in lanes, which become vectors.
  void subtract_dots(const F* A, std::int64_t pitch, std::int32_t rows, std::int32_t columns, const Row* x,
                     Row* y) const {
    constexpr int lanes = Width > 1 ? 1 : is_complex<F> ? 1 : 8;
    const W* const flat = x->data();
    const double sign = factors_.symmetry == Symmetry::hermitian ? -1 : 1;
    const auto entry = [&](std::int64_t k) {
      W value = wide(A[k]);
      if constexpr (is_complex<F>) value.im *= sign;
      return value;
    };
    for_groups(columns, [&](auto count, std::int32_t j) {
      std::array<std::array<W, std::size_t{lanes} * Width>, count> sums{};
      std::int32_t i = 0;
      for (; i + lanes <= rows; i += lanes) {
        for (int l = 0; l < count; ++l) {
#pragma omp simd
          for (int s = 0; s < lanes * Width; ++s)
            sums[l][s] += entry((j + l) * pitch + i + s / Width) * flat[i * Width + s];
        }
      }
      for (int l = 0; l < count; ++l) {
        for (int s = 0; s < lanes * Width; ++s) y[j + l][s % Width] -= sums[l][s];
        for (std::int32_t last = i; last < rows; ++last) y[j + l][0] -= entry((j + l) * pitch + last) * flat[last];
      }
    });
  }

  FactorsView<F> factors_;
  int side_;
  Row* b_;
  Row* x_;
  Row* updates_;
};

template <class F, int Width>
void solve_with(const Tree& tree, const FrontSolver<F, Width>& solver) {
  const Schedule& schedule = tree.schedule;
  const auto for_each = [&](std::size_t count, const auto& body) {
    std::atomic<std::size_t> next = 0;
    cpu::on_threads(count > 1 && schedule.panel_entries > 100'000 ? tree.executor().threads() : 1, [&](int, int) {
      for (std::size_t item = next++; item < count; item = next++) body(item);
    });
  };
  const auto forwards = [&](std::int32_t f) { cpu::vectorised<F>([&] { solver.forwards(schedule.fronts[f]); }); };
  const auto backwards = [&](std::int32_t f) { cpu::vectorised<F>([&] { solver.backwards(schedule.fronts[f]); }); };

  for_each(schedule.subtrees.size(), [&](std::size_t s) {
    for (std::int32_t f = schedule.subtrees[s].first; f <= schedule.subtrees[s].root; ++f) forwards(f);
  });
  for (std::int32_t b = 0; b < schedule.batches.rows(); ++b)
    for_each(schedule.batch(b).size(), [&](std::size_t f) { forwards(schedule.batch(b)[f]); });
  for (std::int32_t b = schedule.batches.rows() - 1; b >= 0; --b)
    for_each(schedule.batch(b).size(), [&](std::size_t f) { backwards(schedule.batch(b)[f]); });
  for_each(schedule.subtrees.size(), [&](std::size_t s) {
    for (std::int32_t f = schedule.subtrees[s].root; f >= schedule.subtrees[s].first; --f) backwards(f);
  });
}

}  // namespace

template <class F>
void solve(const Tree& tree, const FactorsView<F>& factors, const Substitution<Wide<F>>& vectors) {
  if (vectors.width == 1) return solve_with(tree, FrontSolver<F, 1>(factors, vectors));
  solve_with(tree, FrontSolver<F, wide_solve>(factors, vectors));
}

#define KRYLITH_INSTANTIATE(T) \
  template void solve(const Tree&, const FactorsView<Native<T>>&, const Substitution<Wide<Native<T>>>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal::on_cpu
