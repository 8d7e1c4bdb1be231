#pragma once

#include <string_view>

// These wipe the line of progress first. Only the first rank is heard.

namespace krylith::cli {

/// To standard output. Throws WriteError if the text doesn't arrive.
void print(std::string_view text);

/// A line on standard error.
void note(std::string_view message);

}  // namespace krylith::cli
