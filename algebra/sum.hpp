#pragma once

#include <string_view>

#include "formats/conversion/pattern.hpp"

namespace krylith::detail {

/// The union of a canonical pattern with its transpose. Throws, in the name of `user`, if that is too large.
CsrPattern32 symmetrised(const CsrPattern32& A, std::string_view user);

}  // namespace krylith::detail
