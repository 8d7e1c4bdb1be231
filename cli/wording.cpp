#include "wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace krylith::cli {
namespace {

/// The letters that must be added, dropped, changed or swapped with a neighbour (Damerau, 1964), whatever their case.
std::size_t slips_between(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i - 1])) == std::tolower(static_cast<unsigned char>(b[j - 1]));
  };
  std::vector slips(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      slips[i][j] =
          i == 0 || j == 0
              ? i + j
              : std::min({slips[i - 1][j] + 1, slips[i][j - 1] + 1, slips[i - 1][j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j))
        slips[i][j] = std::min(slips[i][j], slips[i - 2][j - 2] + 1);
    }
  }
  return slips.back().back();
}

}  // namespace

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string duration(double seconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  return fmt::format("{:.{}f} ms", 1e3 * seconds, seconds < 1e-3 ? 2 : 1);
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& names) {
  const auto slips = [&](const std::string& name) {
    const std::size_t count = slips_between(typed, name);
    return typed.size() > 3 && name.starts_with(typed) ? std::min<std::size_t>(count, 1) : count;
  };
  const auto nearest = std::ranges::min_element(names, {}, slips);
  if (nearest == names.end() || *nearest == typed || slips(*nearest) > (typed.size() > 4 ? 2 : 1)) return "";
  return fmt::format("; did you mean '{}'?", *nearest);
}

std::string not_among(std::string_view typed, const std::vector<std::string>& names) {
  return fmt::format("'{}' is not available; choose from {}{}", typed, fmt::join(names, ", "),
                     suggestion(typed, names));
}

std::string shell_command(const std::vector<std::string>& words) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("+,-./:=@_").find(c) != std::string_view::npos;
  };
  std::string command;
  for (const std::string& word : words) {
    const std::string_view mark = !word.empty() && std::ranges::all_of(word, is_plain) ? "" : "'";
    command.append(command.empty() ? "" : " ").append(mark);
    for (const char c : word) command += c == '\'' ? "'\\''" : std::string(1, c);
    command += mark;
  }
  return command;
}

}  // namespace krylith::cli
