#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/streams/stream.hpp"

namespace krylith::detail {

/// Whole lines of a text file. Parsers pass views of them around, and a view's address gives its line when an error
/// needs one, so that any stretch of lines can be parsed without knowing what came before.
struct Source {
  std::string name = {};
  std::string bytes = {};
  std::int64_t first_line = 1;

  /// The number of the line on which `place`, a view into `bytes`, begins.
  std::int64_t line_of(std::string_view place) const;

  /// "A.mtx, line 3".
  std::string locate(std::int64_t line) const;
  std::string locate(std::string_view place) const { return locate(line_of(place)); }

  /// Throws FileError.
  [[noreturn]] void fail(std::string_view place, std::string_view cause) const { fail_at(locate(place), cause); }
};

/// Cuts a text into blocks of whole lines, and refuses a line that is too long.
class Lines {
 public:
  Lines(Stream stream, const ReadOptions& options);

  /// False at the end.
  bool next(Source& block);
  std::int64_t next_line() const { return next_line_; }

  /// The end of the last block, to be given again.
  void put_back(const Source& block, std::string_view rest);

  /// `check` sees the text each time that it has grown.
  Source read_all(const std::function<void(const Source&)>& check = nullptr);

 private:
  void read_whole_lines(Source& block);

  Stream stream_;
  std::size_t longest_;
  std::int64_t next_line_ = 1;
};

/// A line ends at LF, at CR LF, or at a lone CR. `lines` is a view into a Source, since the byte after it is read too.
std::int64_t count_line_ends(std::string_view lines);

/// A piece of a file as a message may show it: in quotes, cut short, and with unprintable bytes escaped.
std::string quote(std::string_view text);

}  // namespace krylith::detail
