#pragma once

#include <functional>
#include <string>

namespace krylith::detail {

/// "a, b, c", for a message that lists the choices. fmt::join trips a false -Wstringop-overflow in GCC 12.
template <class Range, class Name = std::identity>
std::string comma_separated(const Range& choices, Name name = {}) {
  std::string list;
  for (const auto& choice : choices) list.append(list.empty() ? "" : ", ").append(std::invoke(name, choice));
  return list;
}

}  // namespace krylith::detail
