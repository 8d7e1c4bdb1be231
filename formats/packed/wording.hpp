#pragma once

#include <string>

#include "formats/packed/encoding.hpp"
#include "formats/packed/values.hpp"

// The parts of Packed::describe.

namespace krylith::detail::packed {

std::string name_of(const AnyLayout& layout, Storage storage);

/// How many of a matrix's `nnz` entries suit the encoding.
std::string reason_for(const Encoding& encoding, std::int64_t nnz);

}  // namespace krylith::detail::packed
