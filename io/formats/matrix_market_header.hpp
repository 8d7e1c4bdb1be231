#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/streams/source.hpp"
#include "io/symmetry.hpp"

// The format is that of Boisvert, Pozo and Remington, "The Matrix Market Exchange Formats", 1996.

namespace krylith::detail {

/// The banner and the size line.
struct MatrixMarketHeader {
  enum class Object : std::uint8_t { matrix, vector };
  enum class Layout : std::uint8_t { coordinate, array };
  enum class Field : std::uint8_t { real, complex, pattern };

  /// Finds the banner in `opening`, a copy of the first lines, and takes `lines` up to the body.
  MatrixMarketHeader(const Source& opening, Lines& lines);

  Object object = Object::matrix;
  Layout layout = Layout::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  std::int64_t rows = 0;
  std::int64_t cols = 1;
  std::int64_t stored = 0;  ///< the entries that the body should have, one a line
  std::int64_t size_line = 0;
  std::string comments;
};

/// The first of the opening comment lines that is meant as a banner, even a misspelt one. Empty if there is none.
std::string_view find_banner(std::string_view text);

/// The message for a file that has none.
std::string lacks_banner(const Source& opening);

}  // namespace krylith::detail
