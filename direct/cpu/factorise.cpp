#include "core/cpu/tasks.hpp"
#include "core/instantiate.hpp"
#include "core/loops/teams.hpp"
#include "direct/cpu/product.hpp"
#include "direct/numeric/assembly.hpp"
#include "direct/numeric/numerical_factors.hpp"

// A front is cut into tiles by its size alone, and each tile is one thread's, so the bits don't depend on the threads.

namespace krylith::detail::multifrontal::on_cpu {
namespace {

constexpr std::int32_t tile_columns = 256;
constexpr std::int32_t tile_rows = 768;

/// What all the fronts of one factorisation share.
template <class F>
struct Job {
  MatrixView<Wide<F>> B;
  Pivoting pivoting;
  double multiplications;
  std::atomic<double> done = 0;
};

/// The kernels for one front.
template <class F>
class FrontKernels {
 public:
  FrontKernels(Job<F>& job, Tasks& tasks, const FactorsView<F>& factors, const Front& front)
      : job_(job), tasks_(tasks), factors_(factors), front_(front) {}

  void assemble() {
    constexpr std::int32_t columns = 64;
    for_each_part(ceil_div(front_.rows, columns), [&](int side, std::int32_t part) {
      for (std::int32_t j = part * columns; j < std::min(front_.rows, (part + 1) * columns); ++j)
        assemble_column(Solo{}, factors_, job_.B, front_, side, j, /*clears_strip=*/false);
    });
  }

  void factorise_block(std::int32_t step) {
    PivotBlock<F> block;  // NOLINT(*-member-init): it fills what it uses
    cpu::vectorised<F>([&] { block.factorise(SoloGrid{}, factors_, front_, step, job_.pivoting); });
  }

  void solve_below_block(std::int32_t step) {
    const std::int32_t first = step * block_width;
    const std::int32_t n = std::min(front_.pivots - first, block_width);
    for_each_part(ceil_div(front_.rows - first - n, tile_rows), [&](int side, std::int32_t part) {
      const Trapezoid<F> own = factors_.panel(front_, side);
      const std::int32_t top = first + n + part * tile_rows;
      const std::int32_t rows = std::min(front_.rows - top, tile_rows);
      const auto scratch = std::make_unique_for_overwrite<F[]>(std::size_t{1} * (rows + n) * n);
      F* const inverse = scratch.get();
      F* const old = inverse + n * n;
      for (std::int32_t j = 0; j < n; ++j) {
        const F* const of_block = factors_.panel(front_, factors_.opposite(side)).column(first + j) + first;
        for (std::int32_t i = 0; i < n; ++i) inverse[i + j * n] = factors_.mirrored(of_block[i]);
        std::copy_n(own.column(first + j) + top, rows, old + j * rows);
        std::fill_n(own.column(first + j) + top, rows, F{0});
      }
      for (std::int32_t i = 0; i < n; ++i) {
        const F factor = F{-1} / factors_.pivot(front_.first + first + i);
        for (std::int32_t j = 0; j < n; ++j) inverse[i + j * n] = factor * inverse[i + j * n];
      }
      subtract_product<F>({rows, n, n, old, rows, inverse, n, own.column(first) + top, own.pitch(first)});
    });
  }

  void update(std::int32_t step) {
    const Update update = Update::at(front_, step);
    if (update.columns == 0) return;
    const std::int32_t down = ceil_div(update.rows, tile_rows);
    for_each_part(ceil_div(update.columns, tile_columns) * down, [&](int side, std::int32_t part) {
      const std::int32_t j = part / down * tile_columns;
      const std::int32_t i = j + part % down * tile_rows;
      if (i < update.rows) update_tile(update, side, i, j);
    });
  }

 private:
  void update_tile(const Update& update, int side, std::int32_t i, std::int32_t j) {
    const Trapezoid<F> target = update.target(factors_, front_, side);
    const Trapezoid<F> left = factors_.panel(front_, side);
    const Trapezoid<F> right = factors_.panel(front_, factors_.opposite(side));
    const std::int32_t rows = std::min(update.rows - i, tile_rows);
    const std::int32_t columns = std::min(update.columns - j, tile_columns);
    const std::int32_t top = update.top(front_);
    const std::int32_t end = update.first_source + update.depth;
    const auto scaled =
        std::make_unique_for_overwrite<F[]>(std::size_t{1} * columns * std::min(update.depth, tile_columns));
    for (std::int32_t source = update.first_source; source < end; source += tile_columns) {
      const std::int32_t depth = std::min(end - source, tile_columns);
      for (std::int32_t l = 0; l < depth; ++l) {
        const F pivot = factors_.pivot(front_.first + source + l);
        const F* const from = right.column(source + l) + top + j;
        std::transform(from, from + columns, scaled.get() + l * columns,
                       [&](F value) { return pivot * factors_.mirrored(value); });
      }
      subtract_product<F>({rows, columns, depth, left.column(source) + top + i, left.pitch(source), scaled.get(),
                           columns, target.column(update.first + j) + update.first + i, target.pitch(update.first + j),
                           i == j});
    }
    if (is_small()) return;
    const double work = (rows - (i == j ? columns / 2.0 : 0)) * columns * update.depth / factors_.sides();
    note_progress((job_.done += work) / job_.multiplications);
  }

  bool is_small() const { return front_.rows <= tile_columns; }

  template <class Body>
  void for_each_part(std::int32_t parts, const Body& body) {
    const int sides = factors_.sides();
    const auto call = [&](int index) { body(index % sides, index / sides); };
    if (!is_small()) return tasks_.for_each(parts * sides, call);
    for (int index = 0; index < parts * sides; ++index) call(index);
  }

  Job<F>& job_;
  Tasks& tasks_;
  const FactorsView<F>& factors_;
  const Front& front_;
};

template <class F>
void eliminate_front(Job<F>& job, Tasks& tasks, const FactorsView<F>& factors, std::int32_t index) {
  FrontKernels<F> kernels(job, tasks, factors, factors.tree.fronts[index]);
  eliminate(kernels, factors.tree.fronts[index].pivots);
}

template <class F>
void eliminate_subtree(Job<F>& job, Tasks& tasks, FactorsView<F> factors, const Subtree& subtree,
                       const Executor& exec) {
  auto stacks = Array<F>::uninitialized(exec, factors.sides() * (subtree.downwards + subtree.upwards));
  factors.of_children = stacks.data() + factors.sides() * subtree.downwards;
  FactorsView<F> inside = factors;
  inside.contributions = factors.of_children;
  for (std::int32_t f = subtree.first; f < subtree.root; ++f) {
    if (f % 256 == 255) tasks.checkpoint();
    eliminate_front(job, tasks, inside, f);
  }
  eliminate_front(job, tasks, factors, subtree.root);
}

}  // namespace

template <class F>
void factorise(const Tree& tree, FactorsView<F> factors, const MatrixView<Wide<F>>& B, Pivoting pivoting) {
  const Schedule& schedule = tree.schedule;
  const Executor exec = schedule.multiplications > 2e6 ? tree.executor() : Executor::cpu(1);
  Job<F> job{B, pivoting, schedule.multiplications};
  Tasks::run(exec, [&](Tasks& tasks) {
    std::vector<Subtree> subtrees = schedule.subtrees;
    std::ranges::sort(subtrees, std::greater{}, [&](const Subtree& one) { return schedule.fronts[one.root].rows; });
    tasks.for_each(static_cast<int>(subtrees.size()),
                   [&](int s) { eliminate_subtree(job, tasks, factors, subtrees[s], exec); });
    for (std::int32_t b = 0; b < schedule.batches.rows(); ++b) {
      const std::span<const std::int32_t> batch = schedule.batch(b);
      tasks.for_each(static_cast<int>(batch.size()), [&](int f) { eliminate_front(job, tasks, factors, batch[f]); });
    }
  });
}

#define KRYLITH_INSTANTIATE(T) \
  template void factorise(const Tree&, FactorsView<Native<T>>, const MatrixView<Wide<Native<T>>>&, Pivoting);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal::on_cpu
