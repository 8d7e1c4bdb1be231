#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "formats/io/numbers.hpp"
#include "krylith/executor.hpp"

// Fortran's formatted input: numbers in fields of a fixed width, which may touch.

namespace krylith::detail {

/// A format with one kind of field, such as (16I5) or (1P,4D20.12).
struct FortranFormat {
  FortranFormat() = default;
  FortranFormat(const Source& source, std::string_view text);

  std::int64_t fields = 1;  ///< on a line
  std::int64_t width = 0;
  std::int64_t indent = 0;
  std::int64_t decimals = 0;  ///< of a number without a point
  std::int64_t scale = 0;     ///< the power of ten that divides a number without an exponent
};

/// The lines that hold one array.
class FortranArray {
 public:
  FortranArray() = default;

  /// Takes the lines for `count` numbers from `text`. `role` is what one of them is, for messages.
  FortranArray(const Source& source, std::string_view& text, const FortranFormat& format, std::int64_t count,
               std::string_view role);

  /// Each is from 1 to `size` in the file, and comes out less one.
  std::vector<std::int64_t> indices(const Executor& exec, std::int64_t size) const;
  std::vector<double> reals(const Executor& exec, bool in_float) const;

  /// The file and the line of number k.
  std::string locate(std::int64_t k) const;

 private:
  /// `parse` is given a field, and whether that was found by its columns.
  template <class Number, class Parse>
  std::vector<Number> parse_all(const Executor& exec, const Parse& parse) const;

  bool split(std::string_view line, std::int64_t count, std::vector<std::string_view>& fields) const;
  double parse_real(const NumberParser& numbers, std::string_view field) const;

  const Source* source_ = nullptr;
  std::string_view lines_;
  FortranFormat format_;
  std::int64_t count_ = 0;
  std::string_view role_;
};

}  // namespace krylith::detail
