#include "named_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "krylith/error.hpp"
#include "wording.hpp"

namespace krylith::cli {

OptionInfo find_option(const SolveOptions& options, std::string_view name) {
  const std::vector<OptionInfo> all = list_options(options);
  if (const auto found = std::ranges::find(all, name, &OptionInfo::name); found != all.end()) return *found;
  const std::string ending = fmt::format(".{}", name);
  const auto nested = std::ranges::find_if(all, [&](const OptionInfo& each) { return each.name.ends_with(ending); });
  const std::string hint =
      nested != all.end() ? fmt::format("; did you mean '{}'?", nested->name) : suggestion(name, option_names());
  throw InvalidArgument(fmt::format("there is no option named '{}'{} (krylith options lists them)", name, hint));
}

void set_checked(SolveOptions& options, std::string_view name, const std::string& value) {
  const std::vector<std::string> choices = find_option(options, name).choices;
  if (!choices.empty() && std::ranges::count(choices, value) == 0) throw InvalidArgument(not_among(value, choices));
  set_option(options, name, value);
  check_options(options);
}

std::string accepted_values(const OptionInfo& option) {
  const std::string accepted = option.type == "flag"     ? "true or false"
                               : option.type == "choice" ? fmt::format("{}", fmt::join(option.choices, ", "))
                                                         : fmt::format("{}, {}", option.type, option.range);
  return fmt::format("{}; {}", accepted, option.value.empty() ? "chosen by default" : "default " + option.value);
}

}  // namespace krylith::cli
