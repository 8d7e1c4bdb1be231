#include <fmt/format.h>

#include "io/text/numbers.hpp"
#include "krylith/io.hpp"

namespace krylith {

void set_option(ReadOptions& options, std::string_view name, std::string_view value) {
  const auto whole = [&] {
    if (const std::optional<std::int64_t> number = detail::parse_whole(value)) return *number;
    throw InvalidArgument(fmt::format("{} is \"{}\", but must be a whole number", name, value));
  };
  const auto set = [&]<class Member>(std::string_view known, Member& member) {
    if (name != known) return false;
    if constexpr (std::is_same_v<Member, std::string>) {
      member = value;
    } else {
      member = whole();
    }
    return true;
  };
  if (set("variable", options.variable) || set("rhs_variable", options.rhs_variable) || set("layout", options.layout) ||
      set("index_base", options.index_base) || set("petsc_scalar", options.petsc_scalar) ||
      set("max_order", options.max_order) || set("max_line_length", options.max_line_length) ||
      set("max_decompressed_bytes", options.max_decompressed_bytes))
    return;
  throw InvalidArgument(
      fmt::format("\"{}\" is not an option for reading; those are variable, rhs_variable, layout, "
                  "index_base, petsc_scalar, max_order, max_line_length and max_decompressed_bytes",
                  name));
}

}  // namespace krylith
