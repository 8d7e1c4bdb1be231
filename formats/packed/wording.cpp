#include "formats/packed/wording.hpp"

#include <fmt/format.h>

#include <array>

namespace krylith::detail::packed {
namespace {

std::string name_of(const DiagonalLayout& layout) {
  constexpr std::array halves{"", ", symmetric half", ", Hermitian half"};
  return fmt::format("diagonals{}", halves.at(static_cast<std::size_t>(layout.mirror)));
}
std::string name_of(const LocalTileLayout& /*layout*/) { return "tiles with 16-bit columns"; }
std::string name_of(const BlockTileLayout& /*layout*/) { return "sliced blocks"; }

std::string where(const DiagonalLayout& layout) {
  return fmt::format("on {} diagonal{}", layout.count, layout.count == 1 ? "" : "s");
}
std::string where(const LocalTileLayout& /*layout*/) { return "within their tile's reach"; }
std::string where(const BlockTileLayout& layout) { return fmt::format("in {0} x {0} blocks", layout.b()); }

}  // namespace

std::string name_of(const AnyLayout& layout, Storage storage) {
  constexpr std::array storages{", dictionary values", ", float values", ""};
  return std::visit([](const auto& typed) { return name_of(typed); }, layout) +
         storages.at(static_cast<std::size_t>(storage));
}

std::string reason_for(const Encoding& encoding) {
  const std::string place = std::visit([](const auto& layout) { return where(layout); }, encoding.regular.layout);
  const std::int64_t odd = encoding.odd.pattern.nnz();
  return fmt::format("its entries lie {}{}", place, odd == 0 ? "" : fmt::format(", with {} held apart", odd));
}

}  // namespace krylith::detail::packed
