#pragma once

#include <string_view>
#include <vector>

#include "krylith/csr.hpp"

namespace krylith {

/// "csr", "coo" and so on: the `name()` of a matrix in that format.
std::string_view to_string(Format format);

/// Every format, `csr` first.
std::vector<Format> formats();

/// A copy in a format that is chosen at run time, with its default options.
template <Scalar T>
Sparse<T> to_format(const Sparse<T>& A, Format format);

/// For a matrix whose format is known only at run time: that format again, with its default options.
template <Scalar T>
Sparse<T> transpose(const Sparse<T>& A) {
  return to_format(transpose(to_csr(A)), A.format());
}

template <Scalar T>
Sparse<T> conjugate_transpose(const Sparse<T>& A) {
  return to_format(conjugate_transpose(to_csr(A)), A.format());
}

}  // namespace krylith
