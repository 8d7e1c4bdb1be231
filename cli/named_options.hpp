#pragma once

#include <string>
#include <string_view>

#include "krylith/solve_options.hpp"

// The library's table of options, as the command shows and sets them.

namespace krylith::cli {

/// With its value in `options`. For an unknown name it throws an InvalidArgument that suggests a known one.
OptionInfo find_option(const SolveOptions& options, std::string_view name);

/// Unlike `set_option`, it checks the range too, so that a mistake is found before any file is read.
void set_checked(SolveOptions& options, std::string_view name, const std::string& value);

/// What it accepts and its default, such as "integer, 1 to 8; default 4".
std::string accepted_values(const OptionInfo& option);

}  // namespace krylith::cli
