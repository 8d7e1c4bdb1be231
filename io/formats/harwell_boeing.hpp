#pragma once

#include <string_view>

#include "io/reader.hpp"
#include "io/streams/source.hpp"

// The formats of Duff, Grimes and Lewis: Harwell-Boeing (1992), and Rutherford-Boeing (1997), whose matrices differ
// only in a shorter header.

namespace krylith::detail {

bool is_harwell_boeing(std::string_view opening);
[[noreturn]] void fail_without_harwell_boeing_header(const Source& opening);

/// `opening` is a copy of the first of the lines.
Reader read_harwell_boeing(const Source& opening, Lines lines, const ReadOptions& options);

}  // namespace krylith::detail
