#include <fmt/format.h>

#include "core/listing.hpp"
#include "core/option_table.hpp"
#include "krylith/error.hpp"
#include "krylith/solve_options.hpp"

namespace krylith {

using detail::Option;

void set_option(SolveOptions& options, std::string_view name, std::string_view value) {
  bool is_found = false;
  detail::for_each_option(options, [&](const Option& option) {
    if (option.name() != name) return;
    option.set(value);
    is_found = true;
  });
  if (is_found) return;
  throw InvalidArgument(
      fmt::format("there is no option named \"{}\"; choose from {}", name, detail::comma_separated(option_names())));
}

std::vector<OptionInfo> list_options(SolveOptions options) {
  std::vector<OptionInfo> all;
  detail::for_each_option(options, [&](const Option& option) {
    all.push_back({option.name(), std::string(option.type()), option.choices(),
                   option.is_numeric() ? option.range.text() : "", option.text(), std::string(option.help)});
  });
  return all;
}

std::vector<std::string> option_names() {
  std::vector<std::string> names;
  for (OptionInfo& option : list_options()) names.push_back(std::move(option.name));
  return names;
}

void check_options(const SolveOptions& options) { detail::check_ranges(options); }

}  // namespace krylith
