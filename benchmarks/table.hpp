#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

/// One contender's results on one matrix.
struct Row {
  std::string matrix;
  std::string contender;
  std::vector<std::string> cells;
  std::optional<double> speed_up = std::nullopt;  ///< the baseline's time over this one's
  std::string fault;                              ///< why the result failed its check; empty if it passed
};

/// A Markdown table on standard output, printed a row at a time, so that a run that is cut short loses nothing.
class Table {
 public:
  enum class Align { left, right };

  struct Column {
    std::string_view heading;
    int width = 0;
    Align align = Align::right;
  };

  /// `columns` are those of a Row's `cells`.
  Table(std::string_view title, std::string_view legend, const std::vector<Column>& columns);

  void add(const Row& row);

  /// A remark on a matrix, for below the table.
  void note(std::string_view matrix, std::string_view text);

  /// Prints the notes, the geometric mean of each contender's speed-ups, and the faults. Returns true if none failed.
  bool finish() const;

 private:
  void print_line(const std::vector<std::string>& cells) const;

  std::vector<Column> columns_;
  std::vector<Row> rows_;
  std::string notes_;
};

}  // namespace bench
