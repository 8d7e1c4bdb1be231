#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/host_memory.hpp"
#include "core/instantiate.hpp"
#include "formats/structure_checks.hpp"
#include "krylith/csr.hpp"

namespace krylith {
namespace {

/// A triplet's column and its place in the caller's list. Sorting by both adds repeats in the order they were given.
using Place = std::pair<std::int64_t, std::int64_t>;

void check_in_range(std::int64_t k, std::int64_t row, std::int64_t col, std::int64_t rows, std::int64_t cols) {
  if (row >= 0 && row < rows && col >= 0 && col < cols) return;
  throw InvalidArgument(fmt::format("triplet {} is at ({}, {}), out of range for a {} x {} matrix: indices start at 0",
                                    k, row, col, rows, cols));
}

void sort_each_row(std::vector<Place>& places, const std::vector<std::int64_t>& row_ends) {
  std::int64_t begin = 0;
  for (const std::int64_t end : row_ends) {
    std::sort(places.begin() + begin, places.begin() + end);
    begin = end;
  }
}

template <class T, class I>
Csr<T, I> assemble(const Executor& exec, std::int64_t rows, std::int64_t cols,
                   const std::vector<Triplet<T>>& triplets) {
  // A counting sort by row. Each cursor begins at its row's start, and is left at its end.
  std::vector<std::int64_t> cursors(rows);
  for (std::int64_t k = 0; k < std::ssize(triplets); ++k) {
    check_in_range(k, triplets[k].row, triplets[k].col, rows, cols);
    ++cursors[triplets[k].row];
  }
  std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), std::int64_t{0});
  std::vector<Place> places(triplets.size());
  for (std::int64_t k = 0; k < std::ssize(triplets); ++k) places[cursors[triplets[k].row]++] = {triplets[k].col, k};
  sort_each_row(places, cursors);

  std::vector<I> offsets(rows + 1);
  std::vector<I> columns;
  std::vector<T> values;
  columns.reserve(places.size());
  values.reserve(places.size());
  for (std::int64_t row = 0, next = 0; row < rows; ++row) {
    for (const std::int64_t first = next; next < cursors[row]; ++next) {
      const auto [col, k] = places[next];
      if (next > first && col == columns.back()) {
        values.back() += triplets[k].value;
      } else {
        columns.push_back(static_cast<I>(col));
        values.push_back(triplets[k].value);
      }
    }
    offsets[row + 1] = static_cast<I>(columns.size());
  }
  return Csr<T, I>::from_vectors(exec, rows, cols, std::move(offsets), std::move(columns), std::move(values));
}

}  // namespace

template <Scalar T, Index I>
Csr<T, I> Csr<T, I>::from_triplets(const Executor& exec, std::int64_t rows, std::int64_t cols,
                                   const std::vector<Triplet<T>>& triplets) {
  detail::check_fits<I>(rows, cols);
  return detail::with_host_memory("assembling a matrix", [&] { return assemble<T, I>(exec, rows, cols, triplets); });
}

#define KRYLITH_INSTANTIATE(T, I)                                                          \
  template Csr<T, I> Csr<T, I>::from_triplets(const Executor&, std::int64_t, std::int64_t, \
                                              const std::vector<Triplet<T>>&);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith
