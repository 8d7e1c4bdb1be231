#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

#include "krylith/detail/device_scope.hpp"
#include "krylith/semiring/lane.hpp"

// A product, written once for the kernels of any device. Those are a class such as CpuKernels.

namespace krylith::detail::semiring {

/// Over y.
struct Clear {
  template <class Lane>
  constexpr void operator()(const Lane& lane, std::int64_t i) const {
    lane.y(i) = lane.identity();
  }
};

// A row may have any number of partial sums, so they are added in two rounds: within groups, and then into y.
inline constexpr std::int64_t partials_in_group = 128;

/// Over partial sums. The first of a row in a group takes in the rest.
struct AddWithinGroups {
  template <class Lane>
  constexpr void operator()(const Lane& lane, std::int64_t i) const {
    const auto [count, rows, sums] = lane.partials();
    if (i % partials_in_group != 0 && rows[i - 1] == rows[i]) return;
    auto sum = lane.partial(i);
    for (std::int64_t j = i + 1; j < count && j % partials_in_group != 0 && rows[j] == rows[i]; ++j) {
      sum = lane.plus(sum, lane.partial(j));
    }
    lane.partial(i) = sum;
  }
};

/// Over partial sums. The first of a row adds the row's groups to y.
struct AddGroups {
  template <class Lane>
  constexpr void operator()(const Lane& lane, std::int64_t i) const {
    const auto [count, rows, sums] = lane.partials();
    if (i > 0 && rows[i - 1] == rows[i]) return;
    auto sum = lane.y(rows[i]);
    for (std::int64_t j = i; j < count && rows[j] == rows[i]; j += partials_in_group - j % partials_in_group) {
      sum = lane.plus(sum, lane.partial(j));
    }
    lane.y(rows[i]) = sum;
  }
};

template <class Kernels, class Algebra>
void enqueue(const Executor& exec, const Storage& storage, const Algebra& algebra, const Call& call) {
  const Kernels kernels(exec, {algebra, call, storage.values, storage.partials});
  if (!call.form.transposed) {
    std::visit([&](const auto& layout) { kernels.gather(layout); }, storage.layout);
    kernels.for_each(storage.partials.count, AddWithinGroups{});
    kernels.for_each(storage.partials.count, AddGroups{});
  } else if constexpr (Algebra::can_scatter) {
    if (!call.form.adds) kernels.for_each(call.y_size, Clear{});
    std::visit([&](const auto& layout) { kernels.scatter(layout); }, storage.layout);
  }
}

/// Kernels, without their type.
template <class Algebra>
struct Engine {
  Geometry geometry;
  void (*enqueue)(const Executor&, const Storage&, const Algebra&, const Call&);
};

/// What PatternProduct and SemiringProduct can do.
template <class Algebra>
class Product {
  using T = Algebra::Element;
  static_assert(std::is_trivially_copyable_v<T> && std::is_copy_assignable_v<T> && sizeof(T) <= 128,
                "an element must be trivially copyable, assignable, and of at most 128 bytes");

 public:
  /// y = A x. On a GPU this enqueues the work. x and y are in the executor's memory, and don't overlap.
  void apply(std::span<const T> x, std::span<T> y) const { run(x, y, {.transposed = false, .adds = false}); }

  /// y = y + A x.
  void apply_add(std::span<const T> x, std::span<T> y) const { run(x, y, {.transposed = false, .adds = true}); }

  /// y = A^T x, by integer atomics and with no extra memory.
  void apply_transposed(std::span<const T> x, std::span<T> y) const { run_transposed(x, y, false); }

  /// y = y + A^T x.
  void apply_transposed_add(std::span<const T> x, std::span<T> y) const { run_transposed(x, y, true); }

  const Executor& executor() const { return plan_->exec; }
  std::int64_t rows() const { return plan_->rows; }
  std::int64_t cols() const { return plan_->cols; }
  std::int64_t nnz() const { return plan_->nnz; }

  /// The memory that the product has allocated. A view's doesn't include the matrix.
  std::int64_t bytes() const { return plan_->bytes; }

  /// The mode and its parameters, in a line.
  std::string describe() const { return plan_->description; }

 protected:
  Product(const AnyPattern& A, const Values& values, const Algebra& algebra, const Engine<Algebra>& engine)
      : algebra_(algebra), enqueue_(engine.enqueue), plan_(view_plan(A, values, engine.geometry)) {}

 private:
  friend struct Packer;

  void run(std::span<const T> x, std::span<T> y, Form form) const {
    const Call call{form, x.data(), std::ssize(x), y.data(), std::ssize(y)};
    plan_->check(call);
    const std::lock_guard lock(plan_->partials_mutex);
    const DeviceScope scope(executor().device());
    enqueue_(executor(), plan_->storage, algebra_, call);
  }

  void run_transposed(std::span<const T> x, std::span<T> y, bool adds) const {
    static_assert(Algebra::can_scatter,
                  "a transposed product needs an integer element, or kl::wordwise on integer words; for any other, "
                  "make a product of kl::transpose(A)");
    run(x, y, {.transposed = true, .adds = adds});
  }

  Algebra algebra_;
  decltype(Engine<Algebra>::enqueue) enqueue_;
  std::shared_ptr<Plan> plan_;
};

struct Packer {
  template <class Algebra>
  static void pack(Product<Algebra>& product) {
    const Plan& plan = *product.plan_;
    if (plan.source) product.plan_ = packed_plan(plan.source->first, plan.source->second, plan.geometry);
  }
};

}  // namespace krylith::detail::semiring
