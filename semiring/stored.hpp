#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "krylith/semiring/plan.hpp"

namespace krylith::detail::semiring {

/// A layout, with the memory that it points to.
class Stored {
 public:
  Storage storage;
  std::string description;

  /// Holds on to an array of the layout's own.
  template <class T>
  T* keep(Array<T> array) {
    bytes_ += array.size() * static_cast<std::int64_t>(sizeof(T));
    arrays_.push_back(std::make_shared<Array<T>>(array));
    return array.data();
  }

  /// Makes room for the partial sums of `rows`.
  void add_partials(const Executor& exec, const std::int32_t* rows, std::int64_t count, int element_bytes) {
    storage.partials = {count, rows, keep(Array<std::byte>::uninitialized(exec, count * element_bytes))};
  }

  std::int64_t bytes() const { return bytes_; }

 private:
  std::vector<std::shared_ptr<void>> arrays_;
  std::int64_t bytes_ = 0;
};

/// It points into A and its values, but doesn't hold on to them.
Stored cut_into_pieces(const AnyPattern& A, const Values& values, const Geometry& geometry);

Stored deal_into_lists(const AnyPattern& A, const Values& values, const Geometry& geometry);

}  // namespace krylith::detail::semiring
