#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "io/streams/source.hpp"
#include "io/text/text.hpp"

namespace krylith::detail {

using Cells = std::vector<std::string_view>;

/// Whether a line of sizes, that differs from the rows in its length or its separator, may come before them.
/// So may pandas' heading "0,1,2", if the numbers below it have points.
enum class Preamble : std::uint8_t { none, sizes };

/// Where the numbers are in a table that someone saved as text. What is ambiguous is a FileError.
struct TableLayout {
  /// `source` has no comments left, and must outlive it.
  TableLayout(const Source& source, Preamble preamble);

  /// Without quotes. Empty cells at the end are dropped, as spreadsheets pad their rows with them.
  void split(std::string_view line, Cells& cells) const;

  /// Refuses a row whose tabs mark an empty cell, which `split` takes for a wider gap.
  void check_tabs(std::string_view row) const;

  /// Whether the first row is "0,1,2" and so on.
  bool may_begin_with_heading() const;

  /// Refuses a table in which every comma could be part of a number.
  void check_commas() const;

  /// Calls `visit(line, cells)` for each row of `text` that has any.
  template <class Visit>
  void for_each_row(std::string_view text, const Visit& visit) const {
    Cells cells;
    for (auto line = take_line(text); !line.empty(); line = take_line(text)) {
      split(line, cells);
      if (!cells.empty()) visit(line, cells);
    }
  }

  std::string_view heading;  ///< the last line of them, if any
  bool has_preamble = false;
  std::vector<std::int64_t> sizes;
  std::string_view body;  ///< what follows those
  std::string_view first_row;
  char separator = ' ';          ///< a space stands for any run of blanks
  bool has_row_numbers = false;  ///< in its first column

 private:
  void skip_headings();
  void take_numbered_heading();
  void take_sizes();
  void find_row_numbers();
  void check_last_column() const;
  std::int64_t tabs_before(std::string_view line) const;

  const Source& source_;
  std::int64_t indentation_ = 0;  ///< the tabs before the first row
};

}  // namespace krylith::detail
