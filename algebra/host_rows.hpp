#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/interruption.hpp"
#include "core/numbers/number.hpp"
#include "formats/conversion/pattern.hpp"

// Factorisations work on the host, and in double whatever the matrix's precision: W is double or Complex<double>.

#define KRYLITH_FOR_WIDE(MACRO) MACRO(double) MACRO(Complex<double>)

namespace krylith::detail {

template <class T>
class CanonicalRows;

/// The array itself, or a copy.
template <class X>
Array<X> on_host(const Array<X>& array) {
  return array.executor().is_gpu() ? array.to(Executor::cpu()) : array;
}

/// The pattern itself, or a copy.
inline CsrPattern32 on_host(const CsrPattern32& pattern) {
  return {pattern.rows, pattern.cols, on_host(pattern.offsets), on_host(pattern.columns)};
}

/// A pattern that is built on the host, row by row.
struct GrowingPattern {
  std::vector<std::int64_t> offsets = {0};
  std::vector<std::int32_t> columns = {};

  std::int32_t rows() const { return static_cast<std::int32_t>(offsets.size() - 1); }
  std::int64_t nnz() const { return std::ssize(columns); }
  std::int64_t begin(std::int32_t i) const { return offsets[i]; }
  std::int64_t end(std::int32_t i) const { return offsets[i + 1]; }

  void add(std::int64_t column) { columns.push_back(static_cast<std::int32_t>(column)); }
  void end_row() { offsets.push_back(nnz()); }

  /// It must have fewer than 2^31 entries.
  CsrPattern32 finish(const Executor& exec, std::int64_t cols) {
    return {rows(), cols, Indices::from_vector(exec, {offsets.begin(), offsets.end()}),
            Indices::from_vector(exec, std::move(columns))};
  }
};

}  // namespace krylith::detail

namespace krylith::detail::factor {

/// What stands at each position.
using Permutation = std::vector<std::int32_t>;

inline Permutation inverse(const Permutation& permutation) {
  Permutation positions(permutation.size());
  for (std::int32_t p = 0; p < std::ssize(permutation); ++p) positions[permutation[p]] = p;
  return positions;
}

inline Permutation unpermuted(std::int32_t size) {
  Permutation same(size);
  for (std::int32_t p = 0; p < size; ++p) same[p] = p;
  return same;
}

template <class W>
struct Entry {
  std::int32_t column;
  W value;
};

/// The same with values.
template <class W>
struct HostRows : GrowingPattern {
  std::vector<W> values = {};

  /// Calls visit(column, value) along row i, which must not add entries meanwhile.
  template <class Visit>
  void for_each_in(std::int32_t i, const Visit& visit) const {
    const std::int32_t* const column = columns.data();
    const W* const value = values.data();
    for (std::int64_t k = begin(i), stop = end(i); k < stop; ++k) visit(column[k], value[k]);
  }

  void add(std::int32_t column, W value) {
    columns.push_back(column);
    values.push_back(value);
  }

  void end_row() {  // NOLINT(*-shadowing-base-method)
    GrowingPattern::end_row();
    if (offsets.size() % (1U << 16U) == 0) interruption_point();
  }

  void add_row(std::span<const Entry<W>> entries) {
    for (const auto& [column, value] : entries) add(column, value);
    end_row();
  }
};

/// The largest size in row i, or 1 if that is zero.
template <class W>
double row_size(const HostRows<W>& A, std::int32_t i) {
  double largest = 0;
  A.for_each_in(i, [&](std::int32_t /*j*/, W a) { largest = std::max(largest, size_of(a)); });
  return largest > 0 ? largest : 1;
}

template <class W>
HostRows<double> magnitudes(const HostRows<W>& A) {
  HostRows<double> sizes{{A.offsets, A.columns}, std::vector<double>(A.nnz())};
  std::ranges::transform(A.values, sizes.values.begin(), [](W a) { return magnitude(a); });
  return sizes;
}

[[noreturn]] void refuse_non_finite(std::string_view user, std::int64_t row);

/// A's present values. Throws, in the name of `user`, unless they are finite.
template <class T>
HostRows<Wide<T>> download(const CanonicalRows<T>& A, std::string_view user);

/// Of a square A, in sorted rows.
template <class W>
HostRows<W> adjoint_of(const HostRows<W>& A);

/// (A + A^H) / 2, in sorted rows with a whole diagonal.
template <class W>
HostRows<W> hermitian_part(const HostRows<W>& A);

}  // namespace krylith::detail::factor
