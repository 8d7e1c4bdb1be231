#include "direct/analysis/pivot_search.hpp"

#include <tuple>

#include "core/cpu/tasks.hpp"
#include "core/loops/teams.hpp"
#include "direct/cpu/product.hpp"

namespace krylith::detail::multifrontal {
namespace {

/// A square matrix, and the positions that its rows and columns had in the tree's order. The first `candidates` of
/// each have received all their contributions.
template <class W>
struct DenseFront {
  std::vector<std::int32_t> rows;
  std::vector<std::int32_t> columns;
  std::int32_t candidates = 0;
  std::vector<W> values = {};

  std::int32_t order() const { return static_cast<std::int32_t>(rows.size()); }
  W* column(std::int32_t j) { return values.data() + std::int64_t{j} * order(); }

  void swap_columns(std::int32_t a, std::int32_t b) {
    std::swap(columns[a], columns[b]);
    if (a != b) std::swap_ranges(column(a), column(a + 1), column(b));
  }

  /// Columns before `first` are of no more use.
  void swap_rows(std::int32_t a, std::int32_t b, std::int32_t first) {
    std::swap(rows[a], rows[b]);
    for (std::int32_t j = first; j < order() && a != b; ++j) std::swap(column(j)[a], column(j)[b]);
  }
};

template <class W>
class PivotSearch {
 public:
  PivotSearch(const MatrixView<W>& B, const AssemblyTree& tree, double negligible, Tasks& tasks)
      : B_(B),
        tree_(tree),
        negligible_(negligible),
        tasks_(tasks),
        positions_(factor::inverse(tree.order)),
        local_rows_(tree.order.size()),
        local_columns_(tree.order.size()),
        contributions_(tree.parents.size()) {}

  PivotSequence run() && {
    for (std::int32_t f = 0; f < std::ssize(tree_.parents); ++f) {
      if (f % 256 == 0) tasks_.checkpoint();
      DenseFront<W> front = assemble(f);
      const bool is_root = tree_.parents[f] < 0;
      const std::int32_t done = eliminate(front);
      if (is_root) eliminate_remainder(front, done);
      for (std::int32_t j = 0; j < (is_root ? front.order() : done); ++j) {
        found_.rows.push_back(tree_.order[front.rows[j]]);
        found_.columns.push_back(tree_.order[front.columns[j]]);
      }
      if (!is_root) contributions_[tree_.parents[f]].push_back(rest_of(front, done));
    }
    return std::move(found_);
  }

 private:
  static constexpr double threshold = 0.1;
  static constexpr std::int32_t panel_width = 48;

  DenseFront<W> assemble(std::int32_t f) {
    std::vector<DenseFront<W>> children = std::move(contributions_[f]);
    DenseFront<W> front;
    const auto add = [&](std::int32_t row, std::int32_t column) {
      local_rows_[row] = local_columns_[column] = front.order();
      front.rows.push_back(row);
      front.columns.push_back(column);
    };
    for (std::int32_t p = tree_.starts[f]; p < tree_.starts[f + 1]; ++p) add(p, p);
    for (const DenseFront<W>& child : children) {
      for (std::int32_t j = 0; j < child.candidates; ++j) add(child.rows[j], child.columns[j]);
    }
    front.candidates = front.order();
    for (std::int64_t k = tree_.updated.begin(f); k < tree_.updated.end(f); ++k)
      add(tree_.updated.columns[k], tree_.updated.columns[k]);

    front.values.resize(front.rows.size() * front.rows.size());
    for (std::int32_t p = tree_.starts[f]; p < tree_.starts[f + 1]; ++p) {
      B_.for_each_in(Solo{}, tree_.order[p], [&](std::int32_t k, std::int32_t j) {
        const std::int32_t q = positions_[j];
        if (q < p) return;
        front.column(local_columns_[q])[local_rows_[p]] = B_.values[k];
        front.column(local_columns_[p])[local_rows_[q]] = B_.values[B_.mirror[k]];
      });
    }
    for (DenseFront<W>& child : children) {
      for (std::int32_t j = 0; j < child.order(); ++j) {
        W* const column = front.column(local_columns_[child.columns[j]]);
        for (std::int32_t i = 0; i < child.order(); ++i) column[local_rows_[child.rows[i]]] += child.column(j)[i];
      }
    }
    return front;
  }

  /// Tries each candidate column once, a panel at a time, and returns how many it has eliminated.
  std::int32_t eliminate(DenseFront<W>& front) {
    std::int32_t done = 0;
    for (std::int32_t untried_end = front.candidates; done < untried_end;) {
      const std::int32_t first = done;
      const std::int32_t end = std::min(done + panel_width, untried_end);
      for (std::int32_t j = first; j < end; ++j) {
        const std::int32_t row = pivot_row(front, done, j);
        if (row >= 0) take_pivot(front, done++, row, j, first, end);
      }
      update_beyond(front, first, done, end);
      for (std::int32_t failed = end - 1; failed >= done; --failed) front.swap_columns(failed, --untried_end);
    }
    return done;
  }

  static void subtract_multiple(const W* pivot_column, std::int32_t pivot, std::int32_t end, W* column) {
    const W factor = column[pivot];
    for (std::int32_t i = pivot + 1; i < end && factor != W{0}; ++i) column[i] -= pivot_column[i] * factor;
  }

  /// What is left at a root is nearly zero. Complete pivoting leaves for last what is nothing but rounding.
  void eliminate_remainder(DenseFront<W>& front, std::int32_t done) {
    const std::int32_t m = front.order();
    for (; done < m; ++done) {
      tasks_.checkpoint();
      double largest = negligible_;
      std::int32_t row = -1;
      std::int32_t column = -1;
      for (std::int32_t j = done; j < m; ++j) {
        for (std::int32_t i = done; i < m; ++i) {
          if (const double size = size_of(front.column(j)[i]); size > largest)
            std::tie(largest, row, column) = std::tuple(size, i, j);
        }
      }
      if (row < 0) return;
      take_pivot(front, done, row, column, done, m);
    }
  }

  /// Brings (row, column) to place `done`, and eliminates it from the panel of columns from `first` to `end`.
  static void take_pivot(DenseFront<W>& front, std::int32_t done, std::int32_t row, std::int32_t column,
                         std::int32_t first, std::int32_t end) {
    front.swap_columns(done, column);
    front.swap_rows(done, row, first);
    W* const pivot_column = front.column(done);
    const W inverse = W{1} / pivot_column[done];
    for (std::int32_t i = done + 1; i < front.order(); ++i) pivot_column[i] = inverse * pivot_column[i];
    for (std::int32_t c = done + 1; c < end; ++c) subtract_multiple(pivot_column, done, front.order(), front.column(c));
  }

  /// -1 if no candidate row will do, or if the column is so small that another rounding could change it entirely. The
  /// diagonal is preferred, as it keeps the fill that the ordering planned.
  std::int32_t pivot_row(DenseFront<W>& front, std::int32_t done, std::int32_t j) const {
    const W* const column = front.column(j);
    double largest = 0;
    for (std::int32_t i = done; i < front.order(); ++i) largest = std::max(largest, size_of(column[i]));
    std::int32_t best = -1;
    for (std::int32_t i = done; i < front.candidates; ++i) {
      const double size = size_of(column[i]);
      if (size < threshold * largest || size <= 1e6 * negligible_) continue;
      if (front.rows[i] == front.columns[j]) return i;
      if (best < 0 || size > size_of(column[best])) best = i;
    }
    return best;
  }

  /// Applies the pivots from `first` to `done` to the columns from `end` on.
  void update_beyond(DenseFront<W>& front, std::int32_t first, std::int32_t done, std::int32_t end) {
    constexpr std::int32_t tile = 128;
    const std::int32_t m = front.order();
    if (done == first) return;
    tasks_.for_each(ceil_div(m - end, tile), [&](int part) {
      const std::int32_t left = end + part * tile;
      const std::int32_t columns = std::min(m - left, tile);
      std::vector<W> pivot_rows(std::size_t{1} * columns * (done - first));
      for (std::int32_t c = 0; c < columns; ++c) {
        for (std::int32_t j = first; j < done; ++j) {
          subtract_multiple(front.column(j), j, done, front.column(left + c));
          pivot_rows[c + (j - first) * columns] = front.column(left + c)[j];
        }
      }
      on_cpu::subtract_product<W>({m - done, columns, done - first, front.column(first) + done, m, pivot_rows.data(),
                                   columns, front.column(left) + done, m});
    });
  }

  static DenseFront<W> rest_of(DenseFront<W>& front, std::int32_t done) {
    DenseFront<W> rest{{front.rows.begin() + done, front.rows.end()},
                       {front.columns.begin() + done, front.columns.end()},
                       front.candidates - done};
    rest.values.reserve(rest.rows.size() * rest.rows.size());
    for (std::int32_t j = done; j < front.order(); ++j)
      rest.values.insert(rest.values.end(), front.column(j) + done, front.column(j + 1));
    return rest;
  }

  const MatrixView<W>& B_;
  const AssemblyTree& tree_;
  double negligible_;
  Tasks& tasks_;
  Permutation positions_;
  std::vector<std::int32_t> local_rows_;  ///< in the present front, of each position
  std::vector<std::int32_t> local_columns_;
  std::vector<std::vector<DenseFront<W>>> contributions_;  ///< that wait for each front
  PivotSequence found_;
};

}  // namespace

template <class W>
PivotSequence search_pivots(const MatrixView<W>& B, const AssemblyTree& tree, double negligible, const Executor& host) {
  PivotSequence found;
  Tasks::run(host, [&](Tasks& tasks) { found = PivotSearch<W>(B, tree, negligible, tasks).run(); });
  return found;
}

#define KRYLITH_INSTANTIATE(W) \
  template PivotSequence search_pivots(const MatrixView<W>&, const AssemblyTree&, double, const Executor&);
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal
