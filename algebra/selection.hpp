#pragma once

#include "formats/conversion/pattern.hpp"
#include "krylith/algebra.hpp"

namespace krylith::detail {

/// Of a pattern with sorted rows. If there is a `list`, it holds the rows, and `rows` only counts them.
CsrPattern32 block_of(const CsrPattern32& A, const std::int32_t* list, Range rows, Range columns);

}  // namespace krylith::detail
