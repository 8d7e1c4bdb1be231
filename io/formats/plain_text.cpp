#include <memory>

#include "io/formats/readers.hpp"
#include "io/formats/text_matrix.hpp"

namespace krylith::detail {
namespace {

std::string last_comment_in(std::string_view opening) {
  std::string_view last;
  for (auto line = take_line(opening); starts_comment(line); line = take_line(opening)) last = line;
  return std::string(last);
}

class PlainText {
 public:
  PlainText(const Source& opening, Lines& lines, const FileName& name, const ReadOptions& options)
      : source_(read_without_comments(lines, options.max_order)),
        text_(source_, Preamble::sizes),
        hints_{options.layout, options.index_base, name.is_matrix_market(), options.may_be_triangle,
               last_comment_in(opening.bytes)} {}

  /// Without its banner, a coordinate file mustn't pass for a table with three columns.
  bool is_matrix_in_any_role() const { return hints_.names_entries() || hints_.lacks_banner; }

  Description description() const {
    const bool has_pairs = text_.cols() == 4 && (hints_.layout == "triplets" || text_.layout().sizes.size() >= 3);
    return {source_.name, "plain text", text_.is_complex() || has_pairs, !is_matrix_in_any_role()};
  }

  void read_matrix(Collector& collector) const { TextMatrix(text_, hints_, collector.host()).read(collector); }

  void read_table(Collector& collector) const {
    if (!text_.layout().has_preamble) return collect_rows(text_, collector);
    collect_rows(TextTable(source_), collector);
  }

  bool could_be_triplets(const Executor& host) const {
    return hints_.layout == "auto" && (text_.cols() == 3 || text_.cols() == 4) &&
           TextMatrix(text_, hints_, host).could_be_triplets();
  }

 private:
  Source source_;
  TextTable text_;
  TextMatrix::Hints hints_;
};

}  // namespace

Reader read_plain_text(const Source& opening, Lines lines, const FileName& name, const ReadOptions& options) {
  const auto file = std::make_shared<const PlainText>(opening, lines, name, options);
  Reader reader{file->description(), std::bind_front(&PlainText::read_matrix, file)};
  if (file->is_matrix_in_any_role()) return reader;
  reader.read_table = std::bind_front(&PlainText::read_table, file);
  reader.could_be_triplets = std::bind_front(&PlainText::could_be_triplets, file);
  return reader;
}

}  // namespace krylith::detail
