#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

// These find what is wrong with a command's files before its work, and not after it. An empty path wasn't given.

namespace krylith::cli {

void check_inputs(std::initializer_list<std::string> paths);

/// That `path` can be written, and is none of `to_keep`.
void check_output(std::string_view flag, const std::string& path, std::initializer_list<std::string> to_keep);

}  // namespace krylith::cli
