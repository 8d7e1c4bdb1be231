#pragma once

#include <string_view>

namespace krylith {

/// The order of elimination. `automatic` is natural for ic0 and ilu0, and amd where there is fill.
enum class Ordering { automatic, natural, rcm, amd };

/// "auto", "natural", "rcm" or "amd".
std::string_view to_string(Ordering ordering);

}  // namespace krylith
