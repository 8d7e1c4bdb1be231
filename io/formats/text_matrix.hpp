#pragma once

#include <array>

#include "io/text/text_table.hpp"

namespace krylith::detail {

/// Each of the text's rows is one of the result's.
void collect_rows(const TextTable& text, Collector& collector);

/// A text without a header, as a matrix. Its lines may be rows, triplets, or the edges of a graph.
class TextMatrix {
 public:
  struct Hints {
    std::string layout;
    std::optional<std::int64_t> index_base;
    bool lacks_banner;  ///< it is named as Matrix Market
    bool may_be_triangle;
    std::string last_comment;  ///< above the numbers, where NumPy puts a heading

    bool names_entries() const { return layout == "triplets" || layout == "edges"; }
  };

  TextMatrix(const TextTable& text, const Hints& hints, const Executor& host);

  bool could_be_triplets() const;

  /// What has two readings is a FileError.
  void read(Collector& collector) const;

 private:
  enum class Reading : std::uint8_t { rows, columns, entries, edges, either, unclear };

  struct Extent {
    std::int64_t rows = 0;
    std::int64_t cols = 0;
  };

  Value at(std::int64_t line, std::int64_t col) const {
    return values_[line * text_.cols() + (order_ ? (*order_)[col] : col)];
  }
  std::string_view heading() const;
  bool has_indices(std::int64_t line) const;
  Reading guess() const;
  Reading guess_from_sizes() const;
  bool fills_its_rows_and_columns(bool all) const;

  /// The largest indices from this line on, and whether any is 0.
  std::pair<Extent, bool> largest_indices(std::int64_t first) const;
  bool begins_with_sizes() const;
  void refuse_if_sizes_could_be_an_entry() const;
  [[noreturn]] void refuse_as(std::string_view other, std::string_view layouts) const;
  Extent stated_extent(std::vector<std::int64_t> sizes, std::int64_t entries, Extent needed) const;
  void read_entries(Collector& collector) const;
  void read_columns(Collector& collector) const;

  const TextTable& text_;
  const Hints& hints_;
  std::optional<std::array<std::int64_t, 4>> order_;  ///< of the columns, if a heading names them
  bool has_other_columns_ = false;
  Table values_;
  std::int64_t lines_;
};

}  // namespace krylith::detail
