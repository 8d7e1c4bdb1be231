#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include "krylith/array.hpp"
#include "krylith/executor.hpp"
#include "krylith/scalar.hpp"

namespace krylith {

/// Entry (i, j) of a Dense is at data()[i * row + j * col].
struct Strides {
  std::int64_t row = 1;
  std::int64_t col = 0;

  bool operator==(const Strides&) const = default;
};

/// An n x k block of vectors; a vector has k = 1. Like a std::span, a copy of the handle shares the entries, and may
/// write them even if the original is const: `clone` makes new ones. Krylith's own storage is column-major.
template <Scalar T>
class Dense {
 public:
  static Dense uninitialized(const Executor& exec, std::int64_t rows, std::int64_t cols = 1);
  static Dense zeros(const Executor& exec, std::int64_t rows, std::int64_t cols = 1);
  static Dense filled(const Executor& exec, std::int64_t rows, T value);
  static Dense filled(const Executor& exec, std::int64_t rows, std::int64_t cols, T value);

  /// From host values, column after column.
  static Dense from_vector(const Executor& exec, std::vector<T> values, std::int64_t cols = 1);

  /// The caller's memory, which must outlive the view: column-major unless `strides` says otherwise.
  static Dense view(const Executor& exec, T* data, std::int64_t rows, std::int64_t cols = 1,
                    std::optional<Strides> strides = {}, Validate validate = Validate::yes);

  /// The same, read-only.
  static Dense view(const Executor& exec, const T* data, std::int64_t rows, std::int64_t cols = 1,
                    std::optional<Strides> strides = {}, Validate validate = Validate::yes);

  const Executor& executor() const { return storage_.executor(); }
  std::int64_t rows() const { return rows_; }
  std::int64_t cols() const { return cols_; }
  Strides strides() const { return strides_; }
  bool read_only() const { return storage_.read_only(); }

  /// A pointer into the executor's memory. The non-const form throws for a read-only view.
  const T* data() const { return storage_.data() + offset_; }
  T* data() { return storage_.data() + offset_; }

  /// Column j, sharing its entries with this block.
  Dense column(std::int64_t j) const;

  /// The same entries as a k x n block, shared and not conjugated.
  Dense transposed() const;

  /// A column-major copy: on `exec`, on the same executor, or on the host.
  Dense to(const Executor& exec) const;
  Dense clone() const;
  std::vector<T> to_vector() const;

 private:
  Dense(Array<T> storage, std::int64_t rows, std::int64_t cols, std::optional<Strides> strides = {});

  Array<T> storage_;
  std::int64_t offset_ = 0;
  std::int64_t rows_;
  std::int64_t cols_;
  Strides strides_;
};

// Operands must have the same shape and executor. An output is passed as a handle, so a temporary view will do.

/// x = value.
template <Scalar T>
void fill(Dense<T> x, std::type_identity_t<T> value);

/// y = x.
template <Scalar T>
void copy(const Dense<T>& x, Dense<T> y);

/// x = alpha x.
template <Scalar T>
void scale(std::type_identity_t<T> alpha, Dense<T> x);

/// y = alpha x + y.
template <Scalar T>
void axpy(std::type_identity_t<T> alpha, const Dense<T>& x, Dense<T> y);

/// The sum of conj(x) y over all entries. Waits for the executor.
template <Scalar T>
T dot(const Dense<T>& x, const Dense<T>& y);

/// The 2-norm of all entries, safe from overflow and underflow. Waits for the executor.
template <Scalar T>
Real<T> norm(const Dense<T>& x);

}  // namespace krylith
