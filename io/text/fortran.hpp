#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/numbers.hpp"
#include "krylith/executor.hpp"

// Fortran's formatted input: numbers in fields of a fixed width, which may touch.

namespace krylith::detail {

/// Such as (16I5) or (1P,4D20.12).
struct FortranFormat {
  FortranFormat() = default;
  FortranFormat(const Source& source, std::string_view text);

  struct Field {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::int64_t decimals = 0;  ///< of a number without a point
    std::int64_t scale = 0;     ///< the power of ten that divides a number without an exponent
    bool is_general = false;    ///< G, which heeds the scale when it reads such a number, but not when it writes one
  };

  std::int64_t per_line() const { return std::ssize(fields); }
  std::int64_t lines_for(std::int64_t count) const { return count == 0 ? 0 : (count - 1) / per_line() + 1; }

  std::vector<Field> fields;        ///< of the first line
  std::vector<Field> later_fields;  ///< of the others, which revert to the last group and keep the scale; as many
};

/// The lines that hold one array.
class FortranArray {
 public:
  FortranArray() = default;

  /// Takes the lines for `count` numbers from `text`. `role` is what one of them is, for messages.
  FortranArray(const Source& source, std::string_view& text, FortranFormat format, std::int64_t count,
               std::string_view role);

  /// Each is from 1 to `size` in the file, and comes out less one.
  std::vector<std::int64_t> indices(const Executor& exec, std::int64_t size) const;
  std::vector<double> reals(const Executor& exec, bool in_float) const;

  /// The file and the line of number k.
  std::string locate(std::int64_t k) const;

 private:
  struct Card;

  /// `parse(card, k)` gives a line's number k.
  template <class Number, class Parse>
  std::vector<Number> parse_all(const Executor& exec, const Parse& parse) const;

  void split(std::string_view line, std::int64_t count, Card& card) const;

  const Source* source_ = nullptr;
  std::string_view lines_;
  std::string_view first_line_;
  FortranFormat format_;
  std::int64_t count_ = 0;
  std::string_view role_;
};

}  // namespace krylith::detail
