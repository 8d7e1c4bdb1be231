#include "core/ranks/row_distribution.hpp"

#include <fmt/format.h>

#include "krylith/error.hpp"

namespace krylith::detail {

// Unless all hashes are equal, one of them differs from their mean, and that rank's error reaches the rest.
void RowDistribution::require_same(std::initializer_list<Term> terms) const {
  if (!is_split()) return;
  const auto hash_of = [](const Term& term) -> double {
    return static_cast<std::uint32_t>(std::hash<std::string>{}(term.value));
  };
  std::array<double, Ranks::widest> hashes{};
  for (std::size_t k = 0; const Term& term : terms) hashes.at(k++) = hash_of(term);
  hashes = total(hashes);
  for (std::size_t k = 0; const Term& term : terms) {
    if (hashes[k++] == ranks->size() * hash_of(term)) continue;
    throw InvalidArgument(
        fmt::format("{} is {} here, but not on every rank; all ranks must have the same", term.name, term.value));
  }
}

}  // namespace krylith::detail
