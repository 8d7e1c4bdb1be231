#pragma once

#include <cstdint>
#include <string_view>

#include "krylith/sparse.hpp"

namespace krylith {

/// The order of elimination. `automatic` is amd for ilut, and mostly nested dissection for the direct solver. For ic0
/// and ilu0 it is natural, or for a large matrix on a GPU `multicolour`, which only they take.
enum class Ordering { automatic, natural, rcm, amd, nested_dissection, multicolour };

/// "auto", "natural", "rcm", "amd", "nested_dissection" or "multicolour".
std::string_view to_string(Ordering ordering);

// These order the pattern of A + A^T, for a square A. They need the host, so a GPU's matrix has its indices copied
// there. The result is on A's executor, as `permuted` takes it: element p is the row of A that comes to stand at p.

/// Reverse Cuthill-McKee, which brings the entries near the diagonal.
template <Scalar T>
Array<std::int32_t> rcm_ordering(const Sparse<T>& A);

/// Approximate minimum degree, which keeps the fill of a factorisation low.
template <Scalar T>
Array<std::int32_t> amd_ordering(const Sparse<T>& A);

/// Nested dissection, which gives large meshes less fill than that, and a shallow elimination tree. It runs on A's
/// executor, beside all the host's threads if that is a GPU, and the result doesn't depend on their number.
template <Scalar T>
Array<std::int32_t> nested_dissection_ordering(const Sparse<T>& A);

}  // namespace krylith
