#pragma once

#include <cstdint>

#include "krylith/array.hpp"

namespace krylith::detail {

/// Of an array's bits, computed where it is. It tells the front ends whether an array has changed.
std::uint64_t checksum(const Array<float>& words);

}  // namespace krylith::detail
