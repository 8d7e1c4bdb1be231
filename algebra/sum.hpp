#pragma once

#include <string_view>

#include "formats/conversion/pattern.hpp"

namespace krylith::detail {

/// Of two canonical patterns. It is A itself if B adds nothing. Throws, in the name of `user`, if it is too large.
CsrPattern32 union_of(const CsrPattern32& A, const CsrPattern32& B, std::string_view user);

/// The same with A's transpose.
CsrPattern32 symmetrised(const CsrPattern32& A, std::string_view user);

}  // namespace krylith::detail
