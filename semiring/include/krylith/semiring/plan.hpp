#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "krylith/pattern.hpp"
#include "krylith/semiring/layouts.hpp"

// All of a product that doesn't depend on the user's types, and so is compiled into the library.

namespace krylith::detail::semiring {

/// What a device's kernels ask of a layout.
struct Geometry {
  int element_bytes;
  int alignment;     ///< of x and y
  int piece_length;  ///< of a view
  int most_lists;    ///< in a wave
  int most_slots;    ///< in a list
  int least_steps;   ///< rows go into fewer lists, until these are so long
};

/// The values of a matrix's entries, if it has any.
struct Values {
  std::optional<Executor> exec;
  std::shared_ptr<const void> data;
  std::int64_t count = 0;
  int bytes_each = 0;
};

template <class Value>
Values share_values(const Array<Value>& values) {
  const auto owner = std::make_shared<const Array<Value>>(values);
  return {values.executor(), {owner, owner->data()}, values.size(), sizeof(Value)};
}

/// Partial sum i belongs to rows[i]. Those of one row are neighbours.
struct Partials {
  std::int64_t count;
  const std::int32_t* rows;
  void* sums;
};

struct Storage {
  std::variant<Pieces, Lists> layout;
  const void* values;  ///< in the order of the layout's entries
  Partials partials;
};

/// y = A x, or y = A^T x, each with the old y added or not.
struct Form {
  bool transposed;
  bool adds;
};

struct Call {
  Form form;
  const void* x;
  std::int64_t x_size;
  void* y;
  std::int64_t y_size;
};

/// Calls `work` with the executor's GPU, if it is one, as the current device.
void on_device(const Executor& exec, const std::function<void()>& work);

/// A shared handle to a layout and its partial sums.
class Plan {
 public:
  /// A view of A.
  Plan(const AnyPattern& A, const Values& values, const Geometry& geometry);

  /// The same matrix in lists, which hold on to nothing of A. A plan that is packed already returns itself.
  Plan packed() const;

  const Executor& executor() const;
  std::int64_t rows() const;
  std::int64_t cols() const;
  std::int64_t nnz() const;
  std::int64_t bytes() const;
  std::string describe() const;

  /// Checks the operands, and calls `enqueue` on the device, with sole use of the partial sums.
  void run(const Call& call, const std::function<void(const Storage&)>& enqueue) const;

 private:
  struct Impl;
  explicit Plan(std::shared_ptr<Impl> impl);

  std::shared_ptr<Impl> impl_;
};

}  // namespace krylith::detail::semiring
