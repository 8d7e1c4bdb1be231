#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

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

/// A layout, with the memory that it points to. The copies of a product share one.
struct Plan {
  Plan(const AnyPattern& A, const Geometry& its_geometry)
      : exec(A.executor()), rows(A.rows), cols(A.cols), nnz(A.nnz()), geometry(its_geometry) {}

  /// Holds on to an array of the layout's own.
  template <class T>
  T* keep(Array<T> array) {
    bytes += array.size() * static_cast<std::int64_t>(sizeof(T));
    arrays.push_back(std::make_shared<Array<T>>(array));
    return array.data();
  }

  /// Makes room for the partial sums of `partial_rows`.
  void add_partials(const std::int32_t* partial_rows, std::int64_t count);

  /// Throws InvalidArgument unless x and y fit.
  void check(const Call& call) const;

  Executor exec;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  Geometry geometry;
  std::optional<std::pair<AnyPattern, Values>> source;  ///< of a view
  Storage storage = {};
  std::string description;
  std::vector<std::shared_ptr<void>> arrays;
  std::int64_t bytes = 0;  ///< of those
  std::mutex partials_mutex;
};

/// In pieces, which point into A and its values.
std::shared_ptr<Plan> view_plan(const AnyPattern& A, const Values& values, const Geometry& geometry);

/// In lists, which hold on to nothing of A.
std::shared_ptr<Plan> packed_plan(const AnyPattern& A, const Values& values, const Geometry& geometry);

}  // namespace krylith::detail::semiring
