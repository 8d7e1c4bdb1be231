#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "krylith/compare.hpp"
#include "krylith/io.hpp"
#include "krylith/kernel.hpp"
#include "krylith/operator.hpp"
#include "krylith/solve_options.hpp"

namespace krylith::cli {

// The name of a file that wasn't given is empty.

/// What every command is told of its matrix.
struct MatrixArguments {
  std::string matrix;
  std::string device = "auto";
  std::string precision = "double";
  int threads = 0;
  std::string format = "auto";
  Kernel kernel = Kernel::automatic;
  Mirror mirror = Mirror::none;
  bool quiet = false;
  std::string report;
  ReadOptions reading;
};

struct SolveArguments : MatrixArguments {
  std::string rhs;
  std::string guess;
  std::string null_space;  ///< a file; "constant" goes straight into the options
  std::string near_null_space;
  std::string coordinates;
  std::string output;
  std::string history;
  int block_size = 0;
  int repeat = 1;
  std::map<std::string, std::string> settings;  ///< of --set, by name
  SolveOptions options;

  bool may_use_amg() const { return options.preconditioner == "amg" || options.preconditioner == "auto"; }
};

struct CompareArguments : SolveArguments {
  double patience = CompareOptions().patience;
};

struct ConvertArguments : MatrixArguments {
  std::string output;
  std::string rhs;  ///< to be written
};

struct MultiplyArguments : MatrixArguments {
  std::string x;
  std::string output;
  Op op = Op::none;
};

struct InfoArguments : MatrixArguments {};
struct BenchArguments : MatrixArguments {};

inline std::vector<std::string> outputs_of(const MatrixArguments& given) { return {given.report}; }
inline std::vector<std::string> outputs_of(const ConvertArguments& given) { return {given.output, given.rhs}; }
inline std::vector<std::string> outputs_of(const MultiplyArguments& given) { return {given.output}; }
inline std::vector<std::string> outputs_of(const SolveArguments& given) {
  return {given.report, given.output, given.history};
}

/// The answer to --help or --version.
struct Help {
  std::string text;
};

struct ListOptions {};

using Command = std::variant<Help, ListOptions, SolveArguments, InfoArguments, CompareArguments, ConvertArguments,
                             MultiplyArguments, BenchArguments>;

/// The format or kernel that has this name.
template <class Enum>
std::optional<Enum> named(const std::vector<Enum>& choices, std::string_view name) {
  const auto found = std::ranges::find(choices, name, [](Enum choice) { return to_string(choice); });
  return found == choices.end() ? std::nullopt : std::optional(*found);
}

/// Throws InvalidArgument for bad usage.
Command parse_arguments(int argc, const char* const* argv);

/// It holds even where the rest of the arguments can't be parsed.
bool has_flag(std::string_view flag, int argc, const char* const* argv);

}  // namespace krylith::cli
