#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "krylith/executor.hpp"

namespace krylith {

/// Whether a view checks the caller's memory. With `no`, wrong pointers and indices are undefined behaviour.
enum class Validate { yes, no };

namespace detail {
std::shared_ptr<void> allocate(const Executor& exec, std::int64_t count, std::size_t element_size);
void copy_bytes(const Executor& from, const void* source, const Executor& to, void* target, std::size_t bytes);
void check_pointer(const Executor& exec, const char* name, const void* pointer, std::int64_t count,
                   std::size_t alignment);
void check_range(std::int64_t first, std::int64_t count, std::int64_t size);
[[noreturn]] void throw_read_only(const char* name);
}  // namespace detail

/// Consecutive elements in an executor's memory, Krylith's own or the caller's. Copies of the handle share them.
template <class T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  static Array uninitialized(const Executor& exec, std::int64_t size) {
    return {exec, detail::allocate(exec, size, sizeof(T)), size, false};
  }

  /// Takes over the vector on the host, and uploads it to a GPU.
  static Array from_vector(const Executor& exec, std::vector<T> values) {
    const auto size = std::ssize(values);
    if constexpr (std::is_same_v<T, bool>) {  // its vector holds bits
      Array bytes = uninitialized(Executor::cpu(), size);
      std::ranges::copy(values, bytes.data());
      return bytes.to(exec);
    } else {
      if (exec.is_gpu()) return view(Executor::cpu(), values.data(), size, Validate::no).to(exec);
      const auto owner = std::make_shared<std::vector<T>>(std::move(values));
      return {exec, std::shared_ptr<void>(owner, owner->data()), size, false};
    }
  }

  /// The caller's memory, which must outlive the view.
  static Array view(const Executor& exec, T* data, std::int64_t size, Validate validate = Validate::yes) {
    if (validate == Validate::yes) detail::check_pointer(exec, "the viewed array", data, size, alignof(T));
    return {exec, std::shared_ptr<void>(std::shared_ptr<void>(), data), size, false};
  }

  /// The same, read-only.
  static Array view(const Executor& exec, const T* data, std::int64_t size, Validate validate = Validate::yes) {
    Array array = view(exec, const_cast<T*>(data), size, validate);
    array.read_only_ = true;
    return array;
  }

  const Executor& executor() const { return exec_; }
  std::int64_t size() const { return size_; }
  bool read_only() const { return read_only_; }

  /// A pointer into the executor's memory. The non-const form throws for a read-only view.
  const T* data() const { return static_cast<const T*>(memory_.get()); }
  T* data() {
    if (read_only_) detail::throw_read_only("the array");
    return static_cast<T*>(memory_.get());
  }

  /// The elements, in the executor's memory.
  operator std::span<const T>() const { return {data(), static_cast<std::size_t>(size_)}; }
  operator std::span<T>() { return {data(), static_cast<std::size_t>(size_)}; }

  /// `count` elements from `first`, shared with this array.
  Array slice(std::int64_t first, std::int64_t count) const {
    detail::check_range(first, count, size_);
    return {exec_, std::shared_ptr<void>(memory_, static_cast<T*>(memory_.get()) + first), count, read_only_};
  }

  /// A copy on `exec`.
  Array to(const Executor& exec) const {
    Array copy = uninitialized(exec, size_);
    detail::copy_bytes(exec_, data(), exec, copy.data(), size_ * sizeof(T));
    return copy;
  }

  /// A copy on the host.
  std::vector<T> to_vector() const {
    if constexpr (std::is_same_v<T, bool> || !std::is_default_constructible_v<T>) {
      const Array copy = to(Executor::cpu());
      return std::vector<T>(copy.data(), copy.data() + size_);
    } else {
      std::vector<T> copy(size_);
      detail::copy_bytes(exec_, data(), Executor::cpu(), copy.data(), size_ * sizeof(T));
      return copy;
    }
  }

 private:
  Array(Executor exec, std::shared_ptr<void> memory, std::int64_t size, bool read_only)
      : exec_(std::move(exec)), memory_(std::move(memory)), size_(size), read_only_(read_only) {}

  Executor exec_;
  std::shared_ptr<void> memory_;
  std::int64_t size_;
  bool read_only_;
};

}  // namespace krylith
