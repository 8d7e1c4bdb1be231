#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/error.hpp"
#include "named_options.hpp"
#include "wording.hpp"

// The kinds of value that flags take, each with its check.

namespace krylith::cli {

/// Accepts the values for which `accepts` holds. `kind` completes the sentence "'value' is not ...".
template <class Predicate>
CLI::Validator accept(const std::string& kind, Predicate accepts) {
  return {[=](const std::string& text) { return accepts(text) ? "" : fmt::format("'{}' is not {}", text, kind); }, ""};
}

/// NaN if it is none, which then fails every comparison. CLI11's own ranges would let a NaN through.
inline long double to_number(const std::string& text) {
  long double value = 0;
  return CLI::detail::lexical_cast(text, value) ? value : std::numeric_limits<long double>::quiet_NaN();
}

/// A whole number that fits Integer. It is passed on in plain digits, since CLI11 refuses 1e4 and reads 010 as octal.
template <class Integer>
std::function<std::string(std::string)> whole_number(int least, Integer most = std::numeric_limits<Integer>::max()) {
  return [=](const std::string& text) {
    const long double n = to_number(text);
    if (n >= least && n <= most && n == std::floor(n)) return std::to_string(static_cast<Integer>(n));
    throw CLI::ValidationError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  };
}

template <class Integer>
void add_count(CLI::App& command, const std::string& flag, Integer& value, const std::string& help, int least,
               Integer most = std::numeric_limits<Integer>::max()) {
  command.add_option(flag, value, help)->transform(whole_number(least, most));
}

inline CLI::Option* add_choice(CLI::App& command, const std::string& flag, const std::vector<std::string>& names) {
  const std::string list = fmt::format("{}", fmt::join(names, ", "));
  return command.add_option(flag, list)->type_name("NAME")->check([=](const std::string& name) {
    return std::ranges::count(names, name) > 0 ? "" : not_among(name, names);
  });
}

inline void add_choice(CLI::App& command, const std::string& flag, const std::vector<std::string>& names,
                       std::string& value) {
  add_choice(command, flag, names)->each([&](const std::string& name) { value = name; });
}

inline CLI::Option* add_file(CLI::App& command, const std::string& name, std::string& path, const std::string& help) {
  // Where the name was forgotten, CLI11 takes the next flag for it.
  const auto is_name =
      accept("a file name", [](std::string_view text) { return !text.empty() && !text.starts_with("--"); });
  return command.add_option(name, path, help)->type_name("FILE")->check(is_name);
}

template <class Enum>
std::vector<std::string> names_of(const std::vector<Enum>& choices) {
  std::vector<std::string> names(choices.size());
  std::ranges::transform(choices, names.begin(), [](Enum choice) { return to_string(choice); });
  return names;
}

/// A flag that stands for `--set name=VALUE`, and takes its range and its help from the library's table.
inline CLI::Option* add_shorthand(CLI::App& command, const std::string& flag, SolveOptions& options,
                                  const std::string& name) {
  const OptionInfo option = find_option(options, name);
  const auto set = [&options, name](const std::string& value) {
    try {
      set_checked(options, name, value);
    } catch (const InvalidArgument& error) {
      throw CLI::ValidationError(error.what());
    }
  };
  const std::string help = fmt::format("{} ({})", option.help, accepted_values(option));
  return command.add_option(flag, help)->type_name(option.choices.empty() ? "NUMBER" : "NAME")->each(set);
}

/// The same for `--set name=false`.
inline void add_switch_off(CLI::App& command, const std::string& flag, SolveOptions& options, const std::string& name) {
  command.add_flag_callback(
      flag, [&options, name] { set_option(options, name, "false"); },
      "Turn this off: " + find_option(options, name).help);
}

}  // namespace krylith::cli
