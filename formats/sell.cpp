#include "krylith/sell.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/padded_matrix.hpp"
#include "krylith/error.hpp"

namespace krylith {
namespace {

using namespace detail;

void check_options(const SellOptions& options) {
  if (options.slice < 1) throw InvalidArgument(fmt::format("slice is {}, but must be at least 1", options.slice));
  if (options.sort_window < 1) {
    throw InvalidArgument(fmt::format("sort_window is {}; use 1 to keep the order, or more", options.sort_window));
  }
  const auto lanes = static_cast<unsigned>(options.threads_per_row);
  if (lanes > max_lanes || std::popcount(lanes) > 1) {
    throw InvalidArgument(fmt::format("threads_per_row is {}; use 1, 2, 4, 8, 16 or 32, or 0 to have it chosen",
                                      options.threads_per_row));
  }
}

/// The rows of each window, longest first. Empty if they keep their order.
Indices order_rows(const CsrPattern32& pattern, std::int64_t longest, std::int64_t window) {
  const Executor& exec = pattern.executor();
  if (window == 1) return Indices::uninitialized(exec, 0);
  const LengthBeyond lack{pattern.offsets.data(), static_cast<std::int32_t>(longest), -1};
  const Indices by_length = stable_sort(tabulated(exec, pattern.rows, lack), longest + 1).order;
  const Indices windows = tabulated(exec, pattern.rows, WindowOf{by_length.data(), window});
  return gathered(by_length, stable_sort(windows, ceil_div(pattern.rows, window)).order);
}

Indices inverted(const Indices& order) {
  auto positions = Indices::uninitialized(order.executor(), order.size());
  for_each(order.executor(), order.size(), Invert{order.data(), positions.data()});
  return positions;
}

/// A matrix but for its values.
struct Slices {
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  SellOptions options;
  Indices offsets;
  Indices order;

  SlicedLayout layout(const std::int32_t* columns = nullptr) const {
    return {rows, Divisor(options.slice), offsets.data(), columns, order.data()};
  }
};

Slices plan_slices(const CsrPattern32& pattern, SellOptions options, std::size_t value_bytes) {
  const RowLengths lengths = row_lengths(pattern);
  if (options.threads_per_row == 0) options.threads_per_row = lanes_for_interleaved(lengths);
  const Indices order = order_rows(pattern, lengths.longest, options.sort_window);
  auto sizes = Indices::uninitialized(pattern.executor(), ceil_div<std::int64_t>(pattern.rows, options.slice));
  const Total slots = reduce(pattern.executor(), sizes.size(),
                             MeasureSlices{pattern.offsets.data(), order.data(), pattern.rows, options.slice,
                                           options.threads_per_row, sizes.data()});
  check_padding(Format::sell, pattern, slots.value, value_bytes + sizeof(std::int32_t));
  return {pattern.rows, pattern.cols, pattern.nnz(), options, prefix_sums(sizes), order};
}

template <class T>
Sell<T> make_sell(const Slices& slices, const Indices& columns, const Array<T>& values) {
  const auto& [height, lanes, window] = slices.options;
  Structure structure{
      .format = Format::sell,
      .description = fmt::format("sell, slice {}, threads per row {}, sort window {}, {} entries in {} slots", height,
                                 lanes, window, slices.nnz, values.size()),
      .rows = slices.rows,
      .cols = slices.cols,
      .nnz = slices.nnz,
      .indices = {slices.offsets, slices.order, columns}};
  return Access::make<Sell<T>>(make_padded(std::move(structure), values, slices.layout(columns.data()), lanes),
                               slices.options, slices.offsets, columns, slices.order);
}

}  // namespace

template <Scalar T>
Sell<T> Sell<T>::to(const Executor& exec) const {
  return with_host_memory("copying a matrix", [&] {
    return make_sell({this->rows(), this->cols(), this->nnz(), options_, slice_offsets_.to(exec), row_order_.to(exec)},
                     columns_.to(exec), this->values().to(exec));
  });
}

template <Scalar T>
Sell<T> to_sell(const Sparse<T>& A, SellOptions options) {
  return with_host_memory("converting to sell", [&] {
    check_options(options);
    const auto [pattern, rows, values] = list_entries(A);
    const Slices slices = plan_slices(pattern, options, sizeof(T));
    const Indices positions = inverted(slices.order);
    const Indices slots =
        tabulated(A.executor(), pattern.nnz(),
                  SlotByRank<SlicedLayout>{slices.layout(), pattern.offsets.data(), rows.data(), positions.data()});
    const std::int64_t size = last(slices.offsets);
    return make_sell(slices, scattered(pattern.columns, slots, size, -1), scattered(values, slots, size));
  });
}

#define KRYLITH_INSTANTIATE(T) \
  template class Sell<T>;      \
  template Sell<T> to_sell(const Sparse<T>&, SellOptions);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
