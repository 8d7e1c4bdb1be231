#pragma once

#include <cstdint>
#include <string_view>

#include "formats/io/contents.hpp"
#include "formats/io/sink.hpp"
#include "formats/io/source.hpp"

// A table of numbers with one row a line, as MATLAB, NumPy and spreadsheets save it. A complex one looks like 1+2j.

namespace krylith::detail {

class PlainTextReader {
 public:
  explicit PlainTextReader(const Source& source);

  bool is_complex() const { return is_complex_; }

  template <class T>
  Contents<T> read() const;

 private:
  const Source* source_;
  std::string_view body_;  ///< what follows the headings
  char separator_ = ' ';   ///< a space stands for any run of blanks
  bool is_complex_ = false;
};

template <class T>
void write_plain_text(Sink& sink, std::int64_t rows, std::int64_t cols, const Table<T>& table,
                      std::string_view separator);

}  // namespace krylith::detail
