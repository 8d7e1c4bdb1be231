#pragma once

#include <string>
#include <variant>

#include "krylith/kernel.hpp"
#include "krylith/solve_options.hpp"

namespace krylith::cli {

/// What `krylith solve` is asked to do. The name of a file that wasn't given is empty.
struct SolveArguments {
  std::string matrix;
  std::string rhs;
  std::string guess;
  std::string output;
  std::string history;

  std::string device = "auto";
  std::string precision = "double";
  Kernel kernel = Kernel::automatic;
  int threads = 0;
  int repeat = 1;
  SolveOptions options;

  bool quiet = false;
};

/// The answer to --help or --version.
struct Help {
  std::string text;
};

/// Throws InvalidArgument for bad usage.
std::variant<Help, SolveArguments> parse_arguments(int argc, const char* const* argv);

/// Whether --json is among the arguments. It holds even where the rest of them can't be parsed.
bool asks_for_json(int argc, const char* const* argv);

}  // namespace krylith::cli
