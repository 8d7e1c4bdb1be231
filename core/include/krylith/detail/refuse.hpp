#pragma once

#include <sstream>

#include "krylith/error.hpp"

namespace krylith::detail {

/// Throws an InvalidArgument that says `parts`. For the opt-in headers, whose users may not have fmt.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw InvalidArgument(message.str());
}

}  // namespace krylith::detail
