#pragma once

#include <string_view>
#include <vector>

#include "krylith/sparse.hpp"

namespace krylith {

enum class Format { csr, coo, ell, sell, dia, hyb, bsr };

/// "csr", "coo" and so on: the `name()` of a matrix in that format.
std::string_view to_string(Format format);

/// Every format, `csr` first.
std::vector<Format> formats();

/// A copy in a format that is chosen at run time, with its default options.
template <Scalar T>
Sparse<T> to_format(const Sparse<T>& A, Format format);

}  // namespace krylith
