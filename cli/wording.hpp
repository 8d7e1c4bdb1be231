#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace krylith::cli {

/// On a terminal.
inline constexpr std::string_view wipe_line = "\r\x1b[K";

/// "1 thread", "2 threads".
std::string counted(std::int64_t count, std::string_view noun);

/// "1.5 ms", "2.50 s".
std::string duration(double seconds);

/// "; did you mean 'gmres'?", if one of the names is close to what was typed. Otherwise empty.
std::string suggestion(std::string_view typed, const std::vector<std::string>& names);

/// "'gmers' is not available; choose from ...", with any suggestion.
std::string not_among(std::string_view typed, const std::vector<std::string>& names);

/// As a shell would take it back.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace krylith::cli
