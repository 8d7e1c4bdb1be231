#pragma once

#include <string>
#include <vector>

namespace krylith::detail {

/// What all the Results of one solver have in common.
struct Setup {
  std::string solver;
  std::string preconditioner;
  std::string format;
  std::string runner;
  std::string reason;
  std::vector<std::string> warnings;
  bool in_float = false;
  bool has_null_space = false;
};

}  // namespace krylith::detail
