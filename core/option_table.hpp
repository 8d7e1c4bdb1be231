#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// A struct of options lists its members once, in `describe`:
//
//   table.add("steps", steps, {1, 1000}, "The steps of an application");
//   table.nest("amg", amg);
//
// Everything that checks, sets or lists options by name walks that list.

namespace krylith::detail {

/// Both ends are allowed.
struct OptionRange {
  double least = 0;
  double most = std::numeric_limits<double>::infinity();

  bool holds(double value) const { return value >= least && value <= most; }

  /// Throws an InvalidArgument unless it does.
  void require(std::string_view name, double value) const;

  /// Such as "1 to 8" or "at least 0".
  std::string text() const;
};

/// One member of a struct of options. It lives only while it is visited.
struct Option {
  using Names = std::vector<std::string>;

  /// A member that takes one of several named values.
  struct Choice {
    std::function<Names()> names;
    std::function<std::string()> get;
    std::function<void(std::size_t index)> set;
  };

  /// A string that must be one of the names.
  struct Name {
    std::string* value;
    Names (*names)();
  };

  std::string_view prefix;
  std::string_view own_name;
  std::string_view help;
  std::variant<bool*, int*, std::int64_t*, double*, std::optional<int>*, std::optional<double>*, Name, Choice> member;
  OptionRange range = {};

  std::string name() const { return std::string(prefix).append(own_name); }

  /// "flag", "integer", "number" or "choice".
  std::string_view type() const;
  bool is_numeric() const { return type() == "integer" || type() == "number"; }

  /// Empty unless it is a choice.
  Names choices() const;

  /// As `set` reads it. Empty for an optional that has no value.
  std::string text() const;

  /// Each throws an InvalidArgument. Only the second looks at the range.
  void set(std::string_view text) const;
  void check() const;
};

class OptionTable {
 public:
  using Visit = std::function<void(const Option&)>;

  explicit OptionTable(const Visit& visit, std::string prefix = {}) : visit_(visit), prefix_(std::move(prefix)) {}

  void add(std::string_view name, bool& flag, std::string_view help) const { visit_({prefix_, name, help, &flag}); }

  void add(std::string_view name, std::string& value, Option::Names (*names)(), std::string_view help) const {
    visit_({prefix_, name, help, Option::Name{&value, names}});
  }

  template <class Number>
    requires std::is_arithmetic_v<Number> || std::is_arithmetic_v<typename Number::value_type>
  void add(std::string_view name, Number& number, OptionRange range, std::string_view help) const {
    visit_({prefix_, name, help, &number, range});
  }

  /// Each value is named by its `to_string`.
  template <class Value>
    requires requires(Value value) { to_string(value); }
  void add(std::string_view name, Value& value, std::initializer_list<Value> values, std::string_view help) const {
    const auto names = [&] {
      Option::Names all;
      for (const Value& each : values) all.emplace_back(to_string(each));
      return all;
    };
    visit_({prefix_, name, help,
            Option::Choice{names, [&] { return std::string(to_string(value)); },
                           [&](std::size_t index) { value = values.begin()[index]; }}});
  }

  template <class Options>
  void nest(std::string_view name, Options& options) const {
    const OptionTable inner(visit_, prefix_ + std::string(name) + ".");
    options.describe(inner);
  }

 private:
  const Visit& visit_;
  std::string prefix_;
};

template <class Options>
void for_each_option(Options& options, const OptionTable::Visit& visit) {
  const OptionTable table(visit);
  options.describe(table);
}

/// Throws an InvalidArgument for the first that is out of its range.
template <class Options>
void check_ranges(const Options& options) {
  // `describe` serves to set them too, but a check only reads.
  for_each_option(const_cast<Options&>(options), &Option::check);
}

/// Those that aren't at their defaults, as in "{strength=0.5}", but for the `ignored` one.
template <class Options>
std::string changed_from_defaults(const Options& options, std::string_view ignored = {}) {
  Options defaults;
  std::vector<std::string> usual;
  for_each_option(defaults, [&](const Option& option) { usual.push_back(option.text()); });
  std::string changed;
  for_each_option(const_cast<Options&>(options), [&, k = std::size_t{0}](const Option& option) mutable {
    if (option.text() != usual[k++] && option.name() != ignored)
      changed += (changed.empty() ? "" : ", ") + option.name() + "=" + option.text();
  });
  return "{" + changed + "}";
}

}  // namespace krylith::detail
