#pragma once

#include "algebra/host_rows.hpp"

namespace krylith::detail::factor {

/// For an A with so many columns, the matrix [D A^H; A -I] up to scale, whose inverse begins with (A^H A + D)^-1. It
/// is as sparse as A, and can be eliminated in any order without pivoting (Vanderbei, 1995).
///
/// The diagonal D is `damping`^2 times each column's squared length. Unless A is tall it goes by the longest, since
/// only a multiple of I leaves the shortest x in place.
template <class W>
HostRows<W> augmented(const HostRows<W>& A, std::int32_t cols, double damping);

}  // namespace krylith::detail::factor
