#include <array>
#include <ostream>

#include "krylith/result.hpp"

namespace krylith {

Status detail::Ending::status() const {
  if (stop == Status::converged && !is_refuted && !is_inconsistent && !floor_is_doubted) return Status::converged;
  if (rounding_limited) return Status::stagnated;
  if (interruption) return *interruption;
  const bool meets_a_limit =
      stop == Status::cancelled || stop == Status::time_limit || (stop == Status::iteration_limit && !is_too_slow);
  if (stop == Status::converged || (is_inconsistent && !meets_a_limit)) return Status::stagnated;
  // Indefiniteness is no explanation if methods that allow for it have failed too.
  return stop == Status::indefinite && other_methods_failed ? Status::stagnated : stop;
}

std::string_view to_string(Status status) {
  constexpr std::array names{"converged", "iteration_limit", "time_limit", "stagnated",
                             "breakdown", "indefinite",      "non_finite", "cancelled"};
  return names.at(static_cast<std::size_t>(status));
}

std::ostream& operator<<(std::ostream& stream, Status status) { return stream << to_string(status); }

}  // namespace krylith
