#include "krylith/dense.hpp"

#include <fmt/format.h>

#include <limits>
#include <numeric>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "core/memory/strided.hpp"
#include "krylith/error.hpp"

namespace krylith {
namespace {

std::int64_t entry_count(std::int64_t rows, std::int64_t cols) {
  detail::check_dimensions(rows, cols);
  std::int64_t count = 0;
  if (__builtin_mul_overflow(rows, cols, &count)) {
    throw OutOfMemory(fmt::format("out of memory: no machine holds {} x {} entries", rows, cols));
  }
  return count;
}

/// Column-major, unless given. A stride that leads to no second entry means nothing, so it gets that value too.
Strides normalized(std::int64_t rows, std::int64_t cols, std::optional<Strides> given) {
  if (rows == 0 || cols == 0) return {.row = 1, .col = 0};
  return {.row = given && rows > 1 ? given->row : 1, .col = given && cols > 1 ? given->col : rows};
}

/// The elements from the first entry of a view to its last.
std::int64_t extent(std::int64_t rows, std::int64_t cols, std::optional<Strides> given) {
  if (entry_count(rows, cols) == 0) return 0;
  const Strides strides = normalized(rows, cols, given);
  const std::int64_t common = std::gcd(strides.row, strides.col);
  if (strides.row < 1 || strides.col < 1 || (strides.col / common < rows && strides.row / common < cols)) {
    throw InvalidArgument(
        fmt::format("the strides ({}, {}) must be positive and give each of the {} x {} entries its "
                    "own place",
                    strides.row, strides.col, rows, cols));
  }
  const std::int64_t down = entry_count(rows - 1, strides.row);
  const std::int64_t across = entry_count(cols - 1, strides.col);
  if (down >= std::numeric_limits<std::int64_t>::max() - across) {
    throw InvalidArgument(fmt::format("the strides ({}, {}) lead beyond any memory", strides.row, strides.col));
  }
  return down + across + 1;
}

}  // namespace

template <Scalar T>
Dense<T>::Dense(Array<T> storage, std::int64_t rows, std::int64_t cols, std::optional<Strides> strides)
    : storage_(std::move(storage)), rows_(rows), cols_(cols), strides_(normalized(rows, cols, strides)) {}

template <Scalar T>
Dense<T> Dense<T>::uninitialized(const Executor& exec, std::int64_t rows, std::int64_t cols) {
  return {Array<T>::uninitialized(exec, entry_count(rows, cols)), rows, cols};
}

template <Scalar T>
Dense<T> Dense<T>::zeros(const Executor& exec, std::int64_t rows, std::int64_t cols) {
  return filled(exec, rows, cols, T{0});
}

template <Scalar T>
Dense<T> Dense<T>::filled(const Executor& exec, std::int64_t rows, T value) {
  return filled(exec, rows, 1, value);
}

template <Scalar T>
Dense<T> Dense<T>::filled(const Executor& exec, std::int64_t rows, std::int64_t cols, T value) {
  Dense x = uninitialized(exec, rows, cols);
  fill(x, value);
  return x;
}

template <Scalar T>
Dense<T> Dense<T>::from_vector(const Executor& exec, std::vector<T> values, std::int64_t cols) {
  const std::int64_t rows = cols > 0 ? std::ssize(values) / cols : 0;
  if (cols < 0 || rows * cols != std::ssize(values)) {
    throw InvalidArgument(fmt::format("{} values don't fill {} columns evenly", values.size(), cols));
  }
  return {Array<T>::from_vector(exec, std::move(values)), rows, cols};
}

template <Scalar T>
Dense<T> Dense<T>::view(const Executor& exec, T* data, std::int64_t rows, std::int64_t cols,
                        std::optional<Strides> strides, Validate validate) {
  return {Array<T>::view(exec, data, extent(rows, cols, strides), validate), rows, cols, strides};
}

template <Scalar T>
Dense<T> Dense<T>::view(const Executor& exec, const T* data, std::int64_t rows, std::int64_t cols,
                        std::optional<Strides> strides, Validate validate) {
  return {Array<T>::view(exec, data, extent(rows, cols, strides), validate), rows, cols, strides};
}

template <Scalar T>
Dense<T> Dense<T>::column(std::int64_t j) const {
  if (j < 0 || j >= cols_) throw InvalidArgument(fmt::format("there is no column {} among {}", j, cols_));
  Dense x(storage_, rows_, 1, strides_);
  x.offset_ = offset_ + j * strides_.col;
  return x;
}

template <Scalar T>
Dense<T> Dense<T>::transposed() const {
  Dense x(storage_, cols_, rows_, Strides{.row = strides_.col, .col = strides_.row});
  x.offset_ = offset_;
  return x;
}

template <Scalar T>
Dense<T> Dense<T>::to(const Executor& exec) const {
  if (!detail::is_contiguous(*this)) return clone().to(exec);
  return {Array<T>::view(executor(), data(), rows_ * cols_, Validate::no).to(exec), rows_, cols_};
}

template <Scalar T>
Dense<T> Dense<T>::clone() const {
  Dense x = uninitialized(executor(), rows_, cols_);
  copy(*this, x);
  return x;
}

template <Scalar T>
std::vector<T> Dense<T>::to_vector() const {
  return detail::with_host_memory("copying a Dense to a vector", [&]() -> std::vector<T> {
    if (!detail::is_contiguous(*this)) return clone().to_vector();
    return Array<T>::view(executor(), data(), rows_ * cols_, Validate::no).to_vector();
  });
}

#define KRYLITH_INSTANTIATE(T) template class Dense<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
