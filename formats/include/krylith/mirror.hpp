#pragma once

#include <string_view>

#include "krylith/csr.hpp"

namespace krylith {

/// What a matrix stands for, if only its diagonal and one triangle are stored.
enum class Mirror {
  none,       ///< itself
  symmetric,  ///< a_ji = a_ij
  hermitian,  ///< a_ji = conj(a_ij)
};

/// The choice as it is spelt above.
std::string_view to_string(Mirror mirror);

/// A copy of A with its one triangle, upper or lower, mirrored into the other. Throws if A has values in both.
template <Scalar T>
Csr<T> mirrored(const Sparse<T>& A, Mirror mirror = Mirror::symmetric);

}  // namespace krylith
