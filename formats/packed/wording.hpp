#pragma once

#include <string>

#include "formats/packed/encoding.hpp"
#include "formats/packed/values.hpp"

// The parts of Packed::describe.

namespace krylith::detail::packed {

std::string name_of(const AnyLayout& layout, Storage storage);

std::string reason_for(const Encoding& encoding);

}  // namespace krylith::detail::packed
