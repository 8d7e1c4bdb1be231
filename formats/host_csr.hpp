#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <string_view>

#include "krylith/csr.hpp"

// Arrays on the host with their types erased, for work that gains too little from being compiled for each of them.

namespace krylith::detail {

/// The threads that work on the host for `exec`.
inline Executor host_of(const Executor& exec) { return exec.is_gpu() ? Executor::cpu() : exec; }

/// A itself, or a copy.
template <Scalar T, Index I>
Csr<T, I> on_host(const Csr<T, I>& A) {
  return A.executor().is_gpu() ? A.to(Executor::cpu()) : A;
}

/// A view of one or two numbers an element, each a Narrow or a Wide.
template <class Narrow, class Wide>
class HostArray {
 public:
  template <class Element>
  explicit HostArray(std::span<const Element> elements)
      : bytes_(reinterpret_cast<const char*>(elements.data()), elements.size_bytes()),
        size_(std::ssize(elements)),
        is_narrow_(std::is_same_v<Real<Element>, Narrow>),
        is_complex_(krylith::is_complex<Element>) {}

  /// `bytes` must be aligned.
  HostArray(std::string_view bytes, std::int64_t size, bool is_narrow, bool is_complex)
      : bytes_(bytes), size_(size), is_narrow_(is_narrow), is_complex_(is_complex) {}

  std::int64_t size() const { return size_; }
  bool is_complex() const { return is_complex_; }
  std::size_t element_size() const { return (is_narrow_ ? sizeof(Narrow) : sizeof(Wide)) * (is_complex_ ? 2 : 1); }
  std::string_view bytes() const { return bytes_; }
  [[gnu::always_inline]] void prefetch(std::int64_t k) const { __builtin_prefetch(bytes_.data() + k * element_size()); }

 protected:
  Wide number(std::int64_t k) const {
    return is_narrow_ ? reinterpret_cast<const Narrow*>(bytes_.data())[k]
                      : reinterpret_cast<const Wide*>(bytes_.data())[k];
  }

 private:
  std::string_view bytes_;
  std::int64_t size_;
  bool is_narrow_;
  bool is_complex_;
};

struct HostIndices : HostArray<std::int32_t, std::int64_t> {
  using HostArray::HostArray;

  std::int64_t operator[](std::int64_t k) const { return number(k); }

  /// The first place in the sorted range [begin, end) that holds `index` or more.
  std::int64_t lower_bound(std::int64_t begin, std::int64_t end, std::int64_t index) const {
    while (begin < end) {
      const std::int64_t middle = begin + (end - begin) / 2;
      number(middle) < index ? begin = middle + 1 : end = middle;
    }
    return begin;
  }
};

struct HostValues : HostArray<float, double> {
  using HostArray::HostArray;

  std::complex<double> operator[](std::int64_t k) const {
    return is_complex() ? std::complex(number(2 * k), number(2 * k + 1)) : number(k);
  }
};

/// A view of a matrix on the host.
struct HostCsr {
  HostCsr(std::int64_t its_cols, HostIndices its_offsets, HostIndices its_columns, HostValues its_values)
      : rows(its_offsets.size() - 1), cols(its_cols), offsets(its_offsets), columns(its_columns), values(its_values) {}

  template <Scalar T, Index I>
  explicit HostCsr(const Csr<T, I>& A)
      : rows(A.rows()),
        cols(A.cols()),
        offsets(std::span<const I>(A.row_offsets())),
        columns(std::span<const I>(A.columns())),
        values(std::span<const T>(A.values())) {}

  std::int64_t rows;
  std::int64_t cols;
  HostIndices offsets;
  HostIndices columns;
  HostValues values;
};

}  // namespace krylith::detail
