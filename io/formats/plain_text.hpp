#pragma once

#include "io/reader.hpp"
#include "io/streams/source.hpp"

namespace krylith::detail {

/// A table of numbers with one row a line, as MATLAB, NumPy and spreadsheets save it. A complex one looks like 1+2j.
Reader read_plain_text(Lines lines, const ReadOptions& options);

}  // namespace krylith::detail
