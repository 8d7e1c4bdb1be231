#pragma once

#include "io/formats/amgx.hpp"
#include "io/symmetry.hpp"

namespace krylith::detail {

/// The banner and the size line.
struct MatrixMarketHeader {
  bool is_vector = false;
  bool is_array = false;
  int parts = 1;  ///< of a value: none in a pattern, and two if it is complex
  Symmetry symmetry = Symmetry::general;
  int index_base = 1;
  bool states_symmetry = true;
  std::optional<AmgxLayout> amgx;
  std::int64_t rows = 0;
  std::int64_t cols = 1;
  std::int64_t stored = 0;  ///< the entries that the body should have, one a line
  std::int64_t size_line = 0;
  std::string comments;
};

/// Takes `lines` up to the body. What the banner leaves out is inferred from the size line and the first entry.
MatrixMarketHeader read_matrix_market_header(const Source& opening, Lines& lines, const ReadOptions& options);

}  // namespace krylith::detail
