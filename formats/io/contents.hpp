#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "krylith/csr.hpp"

// What every format's reader gives, whether the caller wants a Csr or a Dense.

namespace krylith::detail {

/// Every value, column after column.
template <class T>
using Table = std::vector<T>;

/// Entries in any order, with symmetry expanded. Repeats add up.
template <class T>
using Triplets = std::vector<Triplet<T>>;

template <class T>
struct Contents {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::string size_stated_at;  ///< the file, and the line if there is one, for messages about the size
  std::variant<Table<T>, Triplets<T>> values;
};

/// The imaginary part is dropped for a real T.
template <class T>
T make_scalar(Real<T> real, [[maybe_unused]] Real<T> imaginary) {
  if constexpr (is_complex<T>) {
    return {real, imaginary};
  } else {
    return real;
  }
}

/// Reorders values that are stored row after row.
template <class T>
Table<T> to_column_major(const std::vector<T>& values, std::int64_t rows, std::int64_t cols) {
  Table<T> table(values.size());
  for (std::int64_t i = 0; i < std::ssize(values); ++i) table[i % cols * rows + i / cols] = values[i];
  return table;
}

}  // namespace krylith::detail
