#include <fmt/core.h>

#include <string>

#include "core/instantiate.hpp"
#include "formats/io/matrix_market.hpp"
#include "formats/io/numbers.hpp"

namespace krylith::detail {
namespace {

template <class T>
std::string banner(std::string_view layout) {
  return fmt::format("%%MatrixMarket matrix {} {} general\n", layout, is_complex<T> ? "complex" : "real");
}

template <class T>
void finish_line(std::string& line, T value) {
  append_number(line, std::real(value));
  if constexpr (is_complex<T>) append_number(line += ' ', value.imag());
  line += '\n';
}

}  // namespace

template <class T, class I>
void write_matrix_market_coordinate(Sink& sink, std::int64_t cols, const std::vector<I>& row_offsets,
                                    const std::vector<I>& columns, const std::vector<T>& values) {
  const std::int64_t rows = std::ssize(row_offsets) - 1;
  sink.write(fmt::format("{}{} {} {}\n", banner<T>("coordinate"), rows, cols, row_offsets.back()));
  std::string line;
  for (std::int64_t row = 0; row < rows; ++row) {
    for (I entry = row_offsets[row]; entry < row_offsets[row + 1]; ++entry) {
      line.clear();
      append_number(line, row + 1);
      append_number(line += ' ', std::int64_t{columns[entry]} + 1);
      finish_line(line += ' ', values[entry]);
      sink.write(line);
    }
  }
}

template <class T>
void write_matrix_market_array(Sink& sink, std::int64_t rows, std::int64_t cols, const Table<T>& table) {
  sink.write(fmt::format("{}{} {}\n", banner<T>("array"), rows, cols));
  std::string line;
  for (const T& value : table) {
    line.clear();
    finish_line(line, value);
    sink.write(line);
  }
}

#define INSTANTIATE_COORDINATE(T, I)                                                                              \
  template void write_matrix_market_coordinate(Sink&, std::int64_t, const std::vector<I>&, const std::vector<I>&, \
                                               const std::vector<T>&);
KRYLITH_FOR_SCALARS_AND_INDICES(INSTANTIATE_COORDINATE)

#define INSTANTIATE_ARRAY(T) \
  template void write_matrix_market_array(Sink&, std::int64_t, std::int64_t, const Table<T>&);
KRYLITH_FOR_SCALARS(INSTANTIATE_ARRAY)

}  // namespace krylith::detail
