#include "formats/io/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/instantiate.hpp"
#include "formats/io/numbers.hpp"
#include "formats/io/text.hpp"

namespace krylith::detail {
namespace {

static_assert(std::endian::native == std::endian::little);

template <class Number>
double load(const char* bytes, bool swapped) {
  std::array<char, sizeof(Number)> copy;
  std::copy_n(bytes, copy.size(), copy.begin());
  if (swapped) std::ranges::reverse(copy);
  return static_cast<double>(std::bit_cast<Number>(copy));
}

using Type = NpyReader::Type;

constexpr std::array types{
    Type{"f4", 4, load<float>},         Type{"f8", 8, load<double>},        Type{"c8", 8, load<float>},
    Type{"c16", 16, load<double>},      Type{"i1", 1, load<std::int8_t>},   Type{"i2", 2, load<std::int16_t>},
    Type{"i4", 4, load<std::int32_t>},  Type{"i8", 8, load<std::int64_t>},  Type{"u1", 1, load<std::uint8_t>},
    Type{"u2", 2, load<std::uint16_t>}, Type{"u4", 4, load<std::uint32_t>}, Type{"u8", 8, load<std::uint64_t>},
    Type{"b1", 1, load<std::uint8_t>},
};

std::string_view take_bytes(const Source& source, std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) source.fail("the .npy header is cut short");
  const std::string_view front = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return front;
}

/// The dictionary from the value of `key` onwards.
std::string_view find_value(const Source& source, std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) source.fail(fmt::format("the .npy header is damaged: it has no \"{}\"", key));
  return trim(dictionary.substr(colon + 1));
}

}  // namespace

NpyReader::NpyReader(const Source& source) : source_(&source), data_(source.bytes().substr(npy_signature.size())) {
  const bool first_version = take_bytes(source, data_, 2).front() == 1;
  const char* length_bytes = take_bytes(source, data_, first_version ? 2 : 4).data();
  const double length = (first_version ? load<std::uint16_t> : load<std::uint32_t>)(length_bytes, false);
  const std::string_view dictionary = take_bytes(source, data_, static_cast<std::size_t>(length));
  parse_type(dictionary);
  parse_shape(dictionary);
  column_major_ = find_value(source, dictionary, "fortran_order").starts_with("True");

  const double expected = static_cast<double>(rows_) * static_cast<double>(cols_) * static_cast<double>(type_.size);
  if (expected != static_cast<double>(data_.size())) {
    source.fail(fmt::format("the header calls for {} x {} values in {:.0f} bytes, but {} bytes follow it", rows_, cols_,
                            expected, data_.size()));
  }
}

void NpyReader::parse_type(std::string_view dictionary) {
  std::string_view value = find_value(*source_, dictionary, "descr");
  const auto is_quote = [](char c) { return c == '\'' || c == '"'; };
  take_while(value, is_quote);
  const std::string_view name = take_while(value, [&](char c) { return !is_quote(c); });
  std::string_view code = name;
  swapped_ = take_while(code, [](char c) { return c == '<' || c == '>' || c == '|' || c == '='; }) == ">";
  const auto* type = std::ranges::find(types, code, &Type::code);
  if (type == types.end()) {
    source_->fail(fmt::format("can't read the element type {}; save the array as float64 or complex128", quote(name)));
  }
  type_ = *type;
}

void NpyReader::parse_shape(std::string_view dictionary) {
  std::string_view shape = find_value(*source_, dictionary, "shape");
  shape = shape.substr(0, shape.find(')') + 1);
  // Python 2 wrote its integers with an L.
  const auto is_filler = [](char c) { return c == '(' || c == ',' || c == ' ' || c == 'L'; };
  std::string_view rest = shape;
  for (std::int64_t* size : {&rows_, &cols_}) {
    take_while(rest, is_filler);
    if (rest != ")") *size = parse_whole(take_while(rest, is_digit)).value_or(-1);
  }
  take_while(rest, is_filler);
  if (rest != ")" || rows_ < 0 || cols_ < 0) {
    source_->fail(fmt::format("the array's shape is {}, but it must have one or two dimensions", quote(shape)));
  }
}

template <class T>
Contents<T> NpyReader::read() const {
  const auto number = [&](std::int64_t element, std::size_t offset) {
    const double wide = type_.load(data_.data() + element * type_.size + offset, swapped_);
    const auto value = static_cast<Real<T>>(wide);
    if (std::isfinite(value)) return value;
    source_->fail(fmt::format("the value at [{}, {}] is {}, which is {}",
                              column_major_ ? element % rows_ : element / cols_,
                              column_major_ ? element / rows_ : element % cols_, wide,
                              std::isfinite(wide) ? "too large for float; read the file in double precision"
                                                  : "not finite; every value must be"));
  };
  std::vector<T> values(rows_ * cols_);
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = make_scalar<T>(number(i, 0), is_complex() ? number(i, type_.size / 2) : 0);
  }
  return {rows_, cols_, source_->name(), column_major_ ? std::move(values) : to_column_major(values, rows_, cols_)};
}

template <class T>
void write_npy(Sink& sink, std::int64_t rows, std::int64_t cols, const Table<T>& table) {
  const std::string dictionary = fmt::format(
      "{{'descr': '<{}{}', 'fortran_order': {}, 'shape': {}, }}", is_complex<T> ? 'c' : 'f', sizeof(T),
      cols == 1 ? "False" : "True", cols == 1 ? fmt::format("({},)", rows) : fmt::format("({}, {})", rows, cols));
  // Version 1.0, with the dictionary padded so that the values begin at byte 128.
  constexpr char length = 118;
  sink.write(std::string(npy_signature) + std::string{1, 0, length, 0});
  sink.write(fmt::format("{:<{}}\n", dictionary, length - 1));
  sink.write({reinterpret_cast<const char*>(table.data()), table.size() * sizeof(T)});
}

#define INSTANTIATE(T)                          \
  template Contents<T> NpyReader::read() const; \
  template void write_npy(Sink&, std::int64_t, std::int64_t, const Table<T>&);
KRYLITH_FOR_SCALARS(INSTANTIATE)

}  // namespace krylith::detail
