#pragma once

#include <cstdint>
#include <string_view>

#include "formats/io/source.hpp"

// The format is that of Boisvert, Pozo and Remington, "The Matrix Market Exchange Formats", 1996.

namespace krylith::detail {

/// The banner and the size line.
struct MatrixMarketHeader {
  enum class Object : std::uint8_t { matrix, vector };
  enum class Layout : std::uint8_t { coordinate, array };
  enum class Field : std::uint8_t { real, complex, pattern };
  enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

  explicit MatrixMarketHeader(const Source& source);

  Object object = Object::matrix;
  Layout layout = Layout::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  std::int64_t rows = 0;
  std::int64_t cols = 1;
  std::int64_t stored = 0;  ///< the entries that the body should have, one a line
  std::string_view size_line;
  std::string_view body;
};

/// The first of the opening comment lines that is meant as a banner, even a misspelt one. Empty if there is none.
std::string_view find_banner(std::string_view text);

[[noreturn]] void fail_without_banner(const Source& source);

}  // namespace krylith::detail
