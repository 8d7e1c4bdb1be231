#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <limits>

#include "core/listing.hpp"
#include "krylith/error.hpp"
#include "krylith/solve_options.hpp"

namespace krylith {
namespace {

/// An option as the caller wrote it.
struct Setting {
  std::string_view name;
  std::string_view text;

  [[noreturn]] void refuse(std::string_view expected) const {
    throw InvalidArgument(fmt::format("{} is \"{}\", but must be {}", name, text, expected));
  }

  /// Also as Fortran writes it, such as +1d-10.
  std::optional<double> number() const {
    std::string plain(text.substr(text.starts_with('+') ? 1 : 0));
    std::ranges::replace_if(plain, [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
    double value = 0;
    const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
    return error == std::errc() && end == plain.data() + plain.size() ? std::optional(value) : std::nullopt;
  }

  template <class Enum>
  Enum among(std::initializer_list<Enum> choices) const {
    const auto spelling = [](Enum choice) { return to_string(choice); };
    const auto found = std::ranges::find(choices, text, spelling);
    if (found == choices.end()) refuse("one of " + detail::comma_separated(choices, spelling));
    return *found;
  }

  void assign(std::string& value) const { value = text; }
  void assign(std::optional<double>& value) const {
    double given = 0;
    assign(given);
    value = given;
  }

  void assign(double& value) const {
    if (!number()) refuse("a number");
    value = *number();
  }

  /// By way of double, so that 1e6 will do. A count beyond the type's range is as good as its end.
  template <std::signed_integral Integer>
  void assign(Integer& value) const {
    using Range = std::numeric_limits<Integer>;
    const std::optional<double> whole = number();
    if (!whole || *whole != std::floor(*whole)) refuse("a whole number");
    const bool fits = std::abs(*whole) < static_cast<double>(Range::max());
    value = fits ? static_cast<Integer>(*whole) : *whole > 0 ? Range::max() : Range::min();
  }

  void assign(bool& value) const {
    if (text != "true" && text != "false" && text != "1" && text != "0") refuse("true or false");
    value = text == "true" || text == "1";
  }

  void assign(NullSpace& value) const {
    if (text != "constant" && text != "none") refuse("constant or none");
    value = text == "constant" ? NullSpace::constant() : NullSpace();
  }

  void assign(AmgCoarsening& value) const {
    value = among({AmgCoarsening::automatic, AmgCoarsening::classical, AmgCoarsening::aggregation});
  }
  void assign(AmgSmoother& value) const {
    value = among({AmgSmoother::automatic, AmgSmoother::l1_jacobi, AmgSmoother::chebyshev});
  }
  void assign(AmgPrecision& value) const {
    value = among({AmgPrecision::automatic, AmgPrecision::in_float, AmgPrecision::in_double});
  }
  void assign(Mirror& value) const { value = among({Mirror::none, Mirror::symmetric, Mirror::hermitian}); }
  void assign(Ordering& value) const {
    value = among({Ordering::automatic, Ordering::natural, Ordering::rcm, Ordering::amd});
  }
};

struct NamedOption {
  std::string_view name;
  void (*set)(SolveOptions&, const Setting&);
};

#define KRYLITH_OPTION(member)                                                                     \
  NamedOption {                                                                                    \
    #member, [](SolveOptions& options, const Setting& setting) { setting.assign(options.member); } \
  }

constexpr std::array named_options{
    KRYLITH_OPTION(solver),
    KRYLITH_OPTION(preconditioner),
    KRYLITH_OPTION(rtol),
    KRYLITH_OPTION(atol),
    KRYLITH_OPTION(max_iterations),
    KRYLITH_OPTION(restart),
    KRYLITH_OPTION(time_limit),
    KRYLITH_OPTION(history),
    KRYLITH_OPTION(batch),
    KRYLITH_OPTION(one_kernel),
    KRYLITH_OPTION(pack),
    KRYLITH_OPTION(null_space),
    KRYLITH_OPTION(allow_direct),
    KRYLITH_OPTION(mixed_precision),
    KRYLITH_OPTION(shadow_vectors),
    KRYLITH_OPTION(mirror),
    KRYLITH_OPTION(amg.block_size),
    KRYLITH_OPTION(amg.coarsening),
    KRYLITH_OPTION(amg.strength),
    KRYLITH_OPTION(amg.smoother),
    KRYLITH_OPTION(amg.smoothing_steps),
    KRYLITH_OPTION(amg.precision),
    KRYLITH_OPTION(amg.coarsest_rows),
    KRYLITH_OPTION(block_jacobi.block_size),
    KRYLITH_OPTION(factor.equilibration),
    KRYLITH_OPTION(factor.matching),
    KRYLITH_OPTION(factor.ordering),
    KRYLITH_OPTION(factor.drop_tolerance),
    KRYLITH_OPTION(factor.fill_limit),
    KRYLITH_OPTION(factor.pivot_threshold),
};

#undef KRYLITH_OPTION

}  // namespace

void set_option(SolveOptions& options, std::string_view name, std::string_view value) {
  const auto* const option = std::ranges::find(named_options, name, &NamedOption::name);
  if (option == named_options.end()) {
    throw InvalidArgument(fmt::format("there is no option named \"{}\"; choose from {}", name,
                                      detail::comma_separated(named_options, &NamedOption::name)));
  }
  option->set(options, {name, value});
}

std::vector<std::string> option_names() {
  std::vector<std::string> names(named_options.size());
  std::ranges::transform(named_options, names.begin(), &NamedOption::name);
  return names;
}

}  // namespace krylith
