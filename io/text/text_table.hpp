#pragma once

#include "io/collector.hpp"
#include "io/text/table_layout.hpp"

namespace krylith::detail {

/// All that is left, with its comments blanked.
Source read_without_comments(Lines& lines, std::int64_t max_order);

/// Numbers in rows of equal length. Every text format that is held in memory reads its numbers through this.
class TextTable {
 public:
  /// `source` has no comments left, and must outlive it.
  explicit TextTable(const Source& source, Preamble preamble = Preamble::none);

  const std::string& name() const { return source_.name; }
  const TableLayout& layout() const { return layout_; }
  std::int64_t cols() const { return cols_; }
  bool is_complex() const { return is_complex_; }

  /// By rows.
  Table parse(const Executor& host, bool in_float) const;

  /// The file and the line of a row.
  std::string locate(std::int64_t row) const;
  [[noreturn]] void fail(std::int64_t row, std::string_view cause) const { fail_at(locate(row), cause); }

  /// `value`, which is in that row, as an index from 0.
  std::int64_t index(std::int64_t row, Value value, std::string_view role, std::int64_t first,
                     std::int64_t count) const;

 private:
  void parse_rows(std::string_view text, bool in_float, Table& values) const;

  const Source& source_;
  TableLayout layout_;
  std::int64_t cols_ = 0;
  bool is_complex_ = false;
};

/// The body of a file that a program wrote, where each row must have `cols` real numbers. It may have no rows.
class Records {
 public:
  /// Brackets and commas count as blanks.
  Records(Source source, std::int64_t cols, const Executor& host);
  Records(const Records&) = delete;
  Records& operator=(const Records&) = delete;

  std::int64_t size() const { return std::ssize(values_.numbers) / cols_; }
  double operator()(std::int64_t row, std::int64_t col) const { return values_.numbers[row * cols_ + col]; }

  Value value(std::int64_t row, std::int64_t col, bool is_complex) const {
    return {(*this)(row, col), is_complex ? (*this)(row, col + 1) : 0};
  }

  std::int64_t index(std::int64_t row, std::int64_t col, std::int64_t first, std::int64_t count) const {
    return table_->index(row, (*this)(row, col), col == 0 ? "row" : "column", first, count);
  }

 private:
  Source source_;
  std::int64_t cols_;
  std::optional<TextTable> table_;
  Table values_;
};

}  // namespace krylith::detail
