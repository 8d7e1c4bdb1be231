#pragma once

#include "io/formats/matrix_market_header.hpp"
#include "io/reader.hpp"

namespace krylith::detail {

/// `opening` is a copy of the first of the lines, and has a banner. The rest are parsed as they come, and never held.
Reader read_matrix_market(const Source& opening, Lines lines);

}  // namespace krylith::detail
