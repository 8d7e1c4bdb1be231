#pragma once

#include <string>
#include <vector>

#include "krylith/sparse.hpp"
#include "support/matrices.hpp"

namespace krylith::test {

/// One of the ways to store and multiply a matrix.
template <class T>
struct Variant {
  std::string name;
  Sparse<T> matrix;
  bool repeatable = true;

  /// Whether it merges repeats, and fills in zeros that it multiplies.
  bool fills() const { return matrix.format() == Format::dia || matrix.format() == Format::bsr; }
};

/// Each format but CSR, with several options. Those that would have over a million slots for few entries are left out.
template <class T>
std::vector<Variant<T>> every_format(const Executor& exec, const Matrix& matrix);

/// CSR with each index type and each kernel that `exec` has, and then `every_format`.
template <class T>
std::vector<Variant<T>> every_variant(const Executor& exec, const Matrix& matrix);

}  // namespace krylith::test
