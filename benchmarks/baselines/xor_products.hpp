#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "krylith/pattern.hpp"

namespace kl = krylith;

namespace bench {

template <int count>
struct Bits {
  std::uint64_t words[count];
};

/// y = A x under XOR, on elements of some number of words.
using XorProduct = std::function<void(const std::uint64_t* x, std::uint64_t* y)>;

/// One of Krylith's modes.
struct XorMode {
  XorProduct plain;
  XorProduct transposed;
  std::int64_t bytes;
  std::function<XorMode()> packed;
};

struct XorContenders {
  XorProduct baseline;
  XorMode view;
};

// `words` is 1, 4 or 8. A must outlive the products.

/// Beside a plain loop under OpenMP.
XorContenders host_xor_contenders(const kl::Pattern<>& A, int words);

/// Beside CUB's segmented reduce. Only in a build with CUDA.
XorContenders cuda_xor_contenders(const kl::Pattern<>& A, int words);

template <class T, class Product>
XorMode mode_of(const Product& A) {
  const auto in = [](const std::uint64_t* x, std::int64_t n) { return std::span(reinterpret_cast<const T*>(x), n); };
  const auto out = [](std::uint64_t* y, std::int64_t n) { return std::span(reinterpret_cast<T*>(y), n); };
  return {[=](const std::uint64_t* x, std::uint64_t* y) { A.apply(in(x, A.cols()), out(y, A.rows())); },
          [=](const std::uint64_t* x, std::uint64_t* y) { A.apply_transposed(in(x, A.rows()), out(y, A.cols())); },
          A.bytes(), [=] { return mode_of<T>(pack(A)); }};
}

}  // namespace bench
