#include "io/formats/npy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "core/listing.hpp"
#include "io/formats/binary.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace krylith::detail {
namespace {

template <class Number>
constexpr NpyArray::Type npy_type(std::string_view code, std::int64_t parts = 1) {
  NpyArray::Type type{code, parts * std::int64_t{sizeof(Number)}, load_number<Number, double>};
  if constexpr (std::is_integral_v<Number>) type.whole = load_number<Number, std::int64_t>;
  return type;
}

constexpr std::array npy_types{
    npy_type<float>("f4"),         npy_type<double>("f8"),        npy_type<float>("c8", 2),
    npy_type<double>("c16", 2),    npy_type<std::int8_t>("i1"),   npy_type<std::int16_t>("i2"),
    npy_type<std::int32_t>("i4"),  npy_type<std::int64_t>("i8"),  npy_type<std::uint8_t>("u1"),
    npy_type<std::uint16_t>("u2"), npy_type<std::uint32_t>("u4"), npy_type<std::uint64_t>("u8"),
    npy_type<std::uint8_t>("b1"),  NpyArray::Type{"S3", 3},       NpyArray::Type{"U3", 12},  // the formats of .npz
};

std::string advice_on_types(std::string_view name) {
  return fmt::format("can't read the element type {}; save the array as float64 or complex128{}", quote(name),
                     name.ends_with('O') ? ", or a sparse matrix with scipy.sparse.save_npz" : "");
}

}  // namespace

NpyArray::NpyArray(std::string name, std::string bytes) : name_(std::move(name)), bytes_(std::move(bytes)) {
  parse_header(bytes_);
  check_size();
}

NpyArray::NpyArray(Stream stream, std::int64_t max_order) : name_(stream.name()) {
  parse_header(stream.peek(stream_block));
  check_order({shape_[0], shape_[1], 0, name_}, max_order);
  bytes_ = stream.read_all();
  check_size();
}

void NpyArray::parse_header(std::string_view bytes) {
  const auto take = [&](std::size_t count) {
    if (count > bytes.size() - start_) fail("the .npy header is cut short");
    return bytes.substr(std::exchange(start_, start_ + count), count);
  };
  if (take(npy_signature.size()) != npy_signature) fail("it is not a .npy file");
  const bool is_first_version = take(2).front() == 1;
  const char* length = take(is_first_version ? 2 : 4).data();
  const std::string_view dictionary =
      take(is_first_version ? load_number<std::uint16_t>(length, false) : load_number<std::uint32_t>(length, false));
  parse_type(dictionary);
  parse_shape(dictionary);
  column_major_ = find_value(dictionary, "fortran_order").starts_with("True");
}

void NpyArray::check_size() const {
  auto expected = static_cast<double>(type_.size);
  for (const std::int64_t length : shape_) expected *= static_cast<double>(length);
  if (expected != static_cast<double>(bytes_.size() - start_)) {
    fail(fmt::format("the header calls for {} x {} values in {:.0f} bytes, but {} bytes follow it", shape_[0],
                     shape_[1], expected, bytes_.size() - start_));
  }
}

/// The dictionary from the value of `key` onwards.
std::string_view NpyArray::find_value(std::string_view dictionary, std::string_view key) const {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) fail(fmt::format("the .npy header is damaged: it has no \"{}\"", key));
  return trim(dictionary.substr(colon + 1));
}

void NpyArray::parse_type(std::string_view dictionary) {
  std::string_view value = find_value(dictionary, "descr");
  const auto is_quote = [](char c) { return c == '\'' || c == '"'; };
  take_while(value, is_quote);
  const std::string_view name = take_while(value, [&](char c) { return !is_quote(c); });
  std::string_view code = name;
  big_endian_ = take_while(code, [](char c) { return c == '<' || c == '>' || c == '|' || c == '='; }) == ">";
  const auto* type = std::ranges::find(npy_types, code, &Type::code);
  if (type == npy_types.end()) fail(advice_on_types(name));
  type_ = *type;
}

void NpyArray::parse_shape(std::string_view dictionary) {
  std::string_view shape = find_value(dictionary, "shape");
  shape = shape.substr(0, shape.find(')') + 1);
  // Python 2 wrote its integers with an L.
  const auto is_filler = [](char c) { return c == '(' || c == ',' || c == ' ' || c == 'L'; };
  std::string_view rest = shape;
  for (take_while(rest, is_filler); rest != ")"; take_while(rest, is_filler)) {
    const std::int64_t length = parse_whole(take_while(rest, is_digit)).value_or(-1);
    if (length < 0 || dimensions_ == shape_.size())
      fail(fmt::format("the array's shape is {}, but it must have one or two dimensions", quote(shape)));
    shape_[dimensions_++] = length;
  }
}

std::string NpyArray::text() const {
  std::string text = bytes_.substr(start_, 12);
  std::erase(text, '\0');  // of UTF-32
  return text;
}

void NpyArray::require_numbers(std::size_t most_dimensions) const {
  if (type_.real == nullptr) fail(advice_on_types(type_.code));
  if (dimensions_ <= most_dimensions) return;
  fail(fmt::format("the array has {} dimensions, but it must have {}", dimensions_,
                   most_dimensions == 1 ? "one" : "one or two dimensions"));
}

void NpyArray::fail(std::string_view cause) const { Source::fail_at(name_, cause); }

Reader read_npy(NpyArray array) {
  array.require_numbers(2);
  const auto held = std::make_shared<const NpyArray>(std::move(array));
  const auto read = [held](Collector& collector) {
    collect_table(collector, {held->length(0), held->length(1), 0, held->name()}, held->is_complex(),
                  [&](std::int64_t i, std::int64_t j) { return held->value(i, j); });
  };
  const Description description{
      held->name(), "NumPy .npy", held->is_complex(), true, {{held->length(0), held->length(1)}}};
  return {description, read};
}

std::string npy_header(std::string_view type, const std::vector<std::int64_t>& shape) {
  const std::string lengths = comma_separated(shape, [](std::int64_t length) { return std::to_string(length); });
  const std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}", type,
                  shape.size() > 1 ? "True" : "False", lengths, shape.size() == 1 ? "," : "");
  // Version 1.0, with the dictionary padded so that the elements begin at byte 128.
  constexpr char length = 118;
  return fmt::format("{}{}{:<{}}\n", npy_signature, std::string{1, 0, length, 0}, dictionary, length - 1);
}

}  // namespace krylith::detail
