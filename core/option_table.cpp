#include "core/option_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>

#include "core/listing.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

/// Also as Fortran writes it, such as +1d-10.
std::optional<double> parse_number(std::string_view text) {
  std::string plain(text.substr(text.starts_with('+') ? 1 : 0));
  std::ranges::replace_if(plain, [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  return error == std::errc() && end == plain.data() + plain.size() ? std::optional(value) : std::nullopt;
}

/// Stores the text in a member of any type.
struct Assign {
  const Option& option;
  std::string_view text;

  [[noreturn]] void refuse(std::string_view expected) const {
    throw InvalidArgument(fmt::format("{} is \"{}\", but must be {}", option.name(), text, expected));
  }

  void operator()(bool* flag) const {
    if (text != "true" && text != "false" && text != "1" && text != "0") refuse("true or false");
    *flag = text == "true" || text == "1";
  }

  void operator()(double* value) const {
    const std::optional<double> number = parse_number(text);
    if (!number) refuse("a number");
    *value = *number;
  }

  /// By way of double, so that 1e6 will do. A count beyond the type's range is as good as its end.
  template <std::signed_integral Integer>
  void operator()(Integer* value) const {
    using Limits = std::numeric_limits<Integer>;
    const std::optional<double> whole = parse_number(text);
    if (!whole || *whole != std::floor(*whole)) refuse("a whole number");
    const bool fits = std::abs(*whole) < static_cast<double>(Limits::max());
    *value = fits ? static_cast<Integer>(*whole) : *whole > 0 ? Limits::max() : Limits::min();
  }

  template <class Number>
  void operator()(std::optional<Number>* value) const {
    Number given = 0;
    (*this)(&given);
    *value = given;
  }

  void operator()(const Option::Name& name) const { *name.value = text; }

  void operator()(const Option::Choice& choice) const {
    const Option::Names names = choice.names();
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) refuse("one of " + comma_separated(names));
    choice.set(found - names.begin());
  }
};

}  // namespace

void OptionRange::require(std::string_view name, double value) const {
  if (!holds(value)) throw InvalidArgument(fmt::format("{} is {}, but must be {}", name, value, text()));
}

std::string OptionRange::text() const {
  using Limits = std::numeric_limits<double>;
  if (most < Limits::max()) return fmt::format("{} to {}", least, most);
  if (least == Limits::min()) return std::isinf(most) ? "positive" : "positive and finite";
  return fmt::format("{}at least {}", std::isinf(most) ? "" : "finite and ", least);
}

std::string_view Option::type() const {
  return std::visit(Overloaded{[](bool*) { return "flag"; }, [](double*) { return "number"; },
                               [](std::optional<double>*) { return "number"; }, [](auto*) { return "integer"; },
                               [](const auto&) { return "choice"; }},
                    member);
}

Option::Names Option::choices() const {
  return std::visit(Overloaded{[](auto*) { return Names(); }, [](const auto& named) { return named.names(); }}, member);
}

std::string Option::text() const {
  return std::visit(
      Overloaded{[](auto* value) { return fmt::format("{}", *value); },
                 []<class Number>(std::optional<Number>* value) { return *value ? fmt::format("{}", **value) : ""; },
                 [](const Name& name) { return *name.value; }, [](const Choice& choice) { return choice.get(); }},
      member);
}

void Option::set(std::string_view text) const { std::visit(Assign{*this, text}, member); }

void Option::check() const {
  const auto require = [&](auto value) {
    // Each solver checks all its options, so a name is only spelt out for the message.
    if (!range.holds(static_cast<double>(value))) range.require(name(), static_cast<double>(value));
  };
  const auto require_listed = [&](const Name& given) {
    const Names names = given.names();
    if (std::ranges::find(names, *given.value) != names.end()) return;
    throw InvalidArgument(
        fmt::format("there is no {} named \"{}\"; choose from {}", name(), *given.value, comma_separated(names)));
  };
  std::visit(Overloaded{[&](auto* value) { require(*value); },
                        [&]<class Number>(std::optional<Number>* value) {
                          if (*value) require(**value);
                        },
                        require_listed, [](const Choice&) {}},
             member);
}

}  // namespace krylith::detail
