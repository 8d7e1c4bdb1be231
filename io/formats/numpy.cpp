#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <optional>

#include "io/formats/binary.hpp"
#include "io/formats/readers.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace krylith::detail {
namespace {

/// One of NumPy's element types.
struct NpyType {
  std::string_view code;
  std::int64_t size = 0;
  double (*real)(const char* bytes, bool big_endian) = nullptr;  ///< half of a complex element
  std::int64_t (*whole)(const char* bytes, bool big_endian) = nullptr;
};

template <class Number>
constexpr NpyType npy_type(std::string_view code, std::int64_t parts = 1) {
  NpyType type{code, parts * std::int64_t{sizeof(Number)}, load_number<Number, double>};
  if constexpr (std::is_integral_v<Number>) type.whole = load_number<Number, std::int64_t>;
  return type;
}

constexpr std::array npy_types{
    npy_type<float>("f4"),
    npy_type<double>("f8"),
    npy_type<float>("c8", 2),
    npy_type<double>("c16", 2),
    npy_type<std::int8_t>("i1"),
    npy_type<std::int16_t>("i2"),
    npy_type<std::int32_t>("i4"),
    npy_type<std::int64_t>("i8"),
    npy_type<std::uint8_t>("u1"),
    npy_type<std::uint16_t>("u2"),
    npy_type<std::uint32_t>("u4"),
    npy_type<std::uint64_t>("u8"),
    npy_type<std::uint8_t>("b1"),
    NpyType{"S3", 3},
    NpyType{"U3", 12},  // the formats of .npz
};

std::string advice_on_types(std::string_view name) {
  return fmt::format("can't read the element type {}; save the array as float64 or complex128{}", quote(name),
                     name.ends_with('O') ? ", or a sparse matrix with scipy.sparse.save_npz" : "");
}

/// A .npy file: a signature, a Python dictionary that describes the array, and its bytes.
class NpyArray {
 public:
  NpyArray(std::string name, std::string bytes) : name_(std::move(name)), bytes_(std::move(bytes)) {
    parse_header(bytes_);
    check_size();
  }

  NpyArray(Stream stream, std::int64_t max_order) : name_(stream.name()) {
    parse_header(stream.peek(stream_block));
    check_order({shape_[0], shape_[1], 0, name_}, max_order);
    bytes_ = stream.read_all();
    check_size();
  }

  const std::string& name() const { return name_; }
  bool is_complex() const { return type_.code.starts_with('c'); }
  bool is_integer() const { return type_.code.starts_with('i') || type_.code.starts_with('u'); }

  /// It has up to three axes. Those that it lacks have length 1.
  std::int64_t length(std::size_t axis = 0) const { return shape_[axis]; }

  Value value(std::int64_t i, std::int64_t j = 0, std::int64_t k = 0) const {
    const char* bytes = element(i, j, k);
    return {type_.real(bytes, big_endian_), is_complex() ? type_.real(bytes + type_.size / 2, big_endian_) : 0};
  }

  std::int64_t integer(std::int64_t i, std::int64_t j = 0) const { return type_.whole(element(i, j, 0), big_endian_); }

  /// The elements where they lie, if this machine can read them so. `narrow` and `wide` are the codes of their types.
  template <class View>
  std::optional<View> in_place(std::string_view narrow, std::string_view wide) const {
    const std::string_view bytes = std::string_view(bytes_).substr(start_);
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(bytes.data()) % sizeof(double) == 0;
    if (big_endian_ || !is_aligned || (type_.code != narrow && type_.code != wide)) return std::nullopt;
    return View(bytes, length(), type_.code == narrow, is_complex());
  }

  /// Of an array that is one string.
  std::string text() const {
    std::string text = bytes_.substr(start_, 12);
    std::erase(text, '\0');  // of UTF-32
    return text;
  }

  /// Throws FileError unless it holds numbers, in at most so many dimensions.
  void require_numbers(std::size_t most_dimensions) const {
    if (type_.real == nullptr) fail(advice_on_types(type_.code));
    if (dimensions_ <= most_dimensions) return;
    fail(fmt::format("the array has {} dimensions, but it must have {}", dimensions_,
                     most_dimensions == 1 ? "one" : "one or two dimensions"));
  }

  [[noreturn]] void fail(std::string_view cause) const { fail_at(name_, cause); }

 private:
  void parse_header(std::string_view bytes) {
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

  void check_size() const {
    auto expected = static_cast<double>(type_.size);
    for (const std::int64_t length : shape_) expected *= static_cast<double>(length);
    if (expected != static_cast<double>(bytes_.size() - start_)) {
      fail(fmt::format("the header calls for {} x {} values in {:.0f} bytes, but {} bytes follow it", shape_[0],
                       shape_[1], expected, bytes_.size() - start_));
    }
  }

  void parse_type(std::string_view dictionary) {
    std::string_view value = find_value(dictionary, "descr");
    const auto is_quote = [](char c) { return c == '\'' || c == '"'; };
    take_while(value, is_quote);
    const std::string_view name = take_while(value, [&](char c) { return !is_quote(c); });
    std::string_view code = name;
    big_endian_ = take_while(code, [](char c) { return c == '<' || c == '>' || c == '|' || c == '='; }) == ">";
    const auto* type = std::ranges::find(npy_types, code, &NpyType::code);
    if (type == npy_types.end()) fail(advice_on_types(name));
    type_ = *type;
  }

  void parse_shape(std::string_view dictionary) {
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

  /// The dictionary from the value of `key` onwards.
  std::string_view find_value(std::string_view dictionary, std::string_view key) const {
    const std::size_t colon = dictionary.find(':', dictionary.find(key));
    if (colon == std::string_view::npos) fail(fmt::format("the .npy header is damaged: it has no \"{}\"", key));
    return trim(dictionary.substr(colon + 1));
  }

  const char* element(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const std::int64_t place =
        column_major_ ? (k * shape_[1] + j) * shape_[0] + i : (i * shape_[1] + j) * shape_[2] + k;
    return bytes_.data() + start_ + place * type_.size;
  }

  std::string name_;
  std::string bytes_;
  std::size_t start_ = 0;  ///< of the elements
  NpyType type_;
  bool big_endian_ = false;
  bool column_major_ = false;
  std::size_t dimensions_ = 0;
  std::array<std::int64_t, 3> shape_{1, 1, 1};
};

/// A .npz file: the arrays of a sparse matrix, by name.
class Npz {
 public:
  Npz(std::string name, std::map<std::string, NpyArray> arrays)
      : name_(std::move(name)), arrays_(std::move(arrays)), format_(array("format").text()), data_(array("data")) {
    data_.require_numbers(format_ == "bsr" ? 3 : (format_ == "dia" ? 2 : 1));
    const NpyArray& shape = integers("shape");
    is_vector_ = shape.length() == 1;
    if (!is_vector_ && shape.length() != 2) shape.fail("a sparse array must have one or two dimensions");
    rows_ = shape.integer(0);
    cols_ = is_vector_ ? 1 : shape.integer(1);
    if (rows_ < 0 || cols_ < 0) shape.fail(fmt::format("a matrix can't be {} x {}", rows_, cols_));
  }

  Description description() const { return {name_, "SciPy .npz", data_.is_complex(), false, {{rows_, cols_}}}; }

  void read(Collector& collector) const {
    // The file's size bounds the lengths only if none is zero.
    collector.begin({rows_, cols_, data_.length(2) == 0 ? 0 : data_.length(0) * data_.length(1), name_});
    const Add add = [&](const FileEntry& entry) { collector.add(checked(entry, collector, name_)); };
    if (format_ == "csr" || format_ == "csc" || format_ == "bsr") {
      read_compressed(collector, add);
    } else if (format_ == "coo") {
      read_coordinates(add);
    } else if (format_ == "dia") {
      read_diagonals(add);
    } else {
      array("format").fail(fmt::format("the format is {}, but must be csr, csc, bsr, coo or dia", quote(format_)));
    }
  }

 private:
  using Add = std::function<void(const FileEntry&)>;

  const NpyArray& array(const std::string& key) const {
    const auto found = arrays_.find(key);
    if (found == arrays_.end()) fail_at(name_, fmt::format("it has no {}.npy; it may be cut short", key));
    return found->second;
  }

  const NpyArray& integers(const std::string& key, std::size_t dimensions = 1) const {
    const NpyArray& found = array(key);
    found.require_numbers(dimensions);
    if (!found.is_integer()) found.fail("it must hold integers");
    return found;
  }

  static void require_length(const NpyArray& array, std::int64_t length, std::size_t axis = 0) {
    if (array.length(axis) == length) return;
    array.fail(fmt::format("it has {} elements, but the other arrays call for {}", array.length(axis), length));
  }

  static std::int64_t within(const NpyArray& array, std::int64_t k, std::int64_t index, std::int64_t least,
                             std::int64_t most) {
    if (index >= least && index <= most) return index;
    array.fail(fmt::format("element {} is {}, but must be from {} to {}", k, index, least, most));
  }

  /// CSR is BSR with blocks of one, and a vector is stored as one row.
  void read_compressed(Collector& collector, const Add& add) const {
    const bool by_columns = format_ == "csc" || is_vector_;
    const std::int64_t height = data_.length(1);
    const std::int64_t width = data_.length(2);
    if (height == 0 || width == 0 || rows_ % height != 0 || cols_ % width != 0)
      data_.fail(fmt::format("blocks of {} x {} don't fit a {} x {} matrix", height, width, rows_, cols_));
    const std::int64_t majors = by_columns ? cols_ : rows_ / height;
    const std::int64_t minors = by_columns ? rows_ : cols_ / width;
    const NpyArray& offsets = integers("indptr");
    const NpyArray& indices = integers("indices");
    require_length(offsets, majors + 1);
    require_length(indices, data_.length());
    const auto ends = offsets.in_place<HostIndices>("i4", "i8");
    const auto places = indices.in_place<HostIndices>("i4", "i8");
    const auto values =
        data_.is_complex() ? data_.in_place<HostValues>("c8", "c16") : data_.in_place<HostValues>("f4", "f8");
    if (height * width == 1 && ends && places && values &&
        collector.take_if_canonical({minors, *ends, *places, *values}, by_columns))
      return;

    std::int64_t k = within(offsets, 0, offsets.integer(0), 0, 0);
    for (std::int64_t major = 0; major < majors; ++major) {
      for (const auto end = within(offsets, major + 1, offsets.integer(major + 1), k, indices.length()); k < end; ++k) {
        const std::int64_t minor = within(indices, k, indices.integer(k), 0, minors - 1);
        const auto [row, col] = by_columns ? std::pair(minor, major) : std::pair(major * height, minor * width);
        for (std::int64_t i = 0; i < height; ++i) {
          for (std::int64_t j = 0; j < width; ++j) add({row + i, col + j, data_.value(k, i, j)});
        }
      }
    }
  }

  void read_coordinates(const Add& add) const {
    const bool is_stacked = arrays_.contains("coords");
    const NpyArray& rows = is_stacked ? integers("coords", 2) : integers("row");
    const NpyArray& cols = is_stacked ? rows : integers("col");
    if (is_stacked) require_length(rows, is_vector_ ? 1 : 2);
    for (const NpyArray* indices : {&rows, &cols}) require_length(*indices, data_.length(), is_stacked ? 1 : 0);
    const auto index = [&](const NpyArray& indices, std::int64_t axis, std::int64_t k, std::int64_t size) {
      return within(indices, k, is_stacked ? indices.integer(axis, k) : indices.integer(k), 0, size - 1);
    };
    for (std::int64_t k = 0; k < data_.length(); ++k) {
      // SciPy before 1.15 saves a vector as a row.
      const std::int64_t row = is_vector_ ? index(cols, 0, k, rows_) : index(rows, 0, k, rows_);
      add({row, is_vector_ ? 0 : index(cols, 1, k, cols_), data_.value(k)});
    }
  }

  /// A zero on a diagonal is padding, as it is to SciPy.
  void read_diagonals(const Add& add) const {
    const NpyArray& offsets = integers("offsets");
    require_length(offsets, data_.length());
    for (std::int64_t d = 0; d < offsets.length(); ++d) {
      const std::int64_t offset = std::clamp(offsets.integer(d), -rows_, cols_);
      const std::int64_t end = std::min(cols_, data_.length(1));
      for (std::int64_t col = std::max<std::int64_t>(offset, 0); col < end && col - offset < rows_; ++col) {
        if (const Value value = data_.value(d, col); value != 0.0) add({col - offset, col, value});
      }
    }
  }

  std::string name_;
  std::map<std::string, NpyArray> arrays_;
  std::string format_;
  const NpyArray& data_;
  bool is_vector_ = false;
  std::int64_t rows_ = 0;
  std::int64_t cols_ = 0;
};

}  // namespace

Reader read_npy(Stream stream, const ReadOptions& options) {
  const auto held = std::make_shared<const NpyArray>(std::move(stream), options.max_order);
  held->require_numbers(2);
  const auto read = [held](Collector& collector) {
    collect_table(collector, {held->length(0), held->length(1), 0, held->name()}, held->is_complex(),
                  [&](std::int64_t i, std::int64_t j) { return held->value(i, j); });
  };
  const Description description{
      held->name(), "NumPy .npy", held->is_complex(), true, {{held->length(0), held->length(1)}}};
  return {description, read};
}

Reader read_npz(std::string name, std::vector<ArchiveMember> members) {
  std::map<std::string, NpyArray> arrays;
  for (ArchiveMember& member : members)
    arrays.emplace(member.stem(), NpyArray(std::move(member.name), std::move(member.bytes)));
  const auto file = std::make_shared<const Npz>(std::move(name), std::move(arrays));
  return {file->description(), std::bind_front(&Npz::read, file)};
}

}  // namespace krylith::detail
