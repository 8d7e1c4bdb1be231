#include "io/formats/npy.hpp"

#include <fmt/format.h>

#include <memory>

#include "io/formats/binary.hpp"

namespace krylith::detail {
namespace {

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
    EntryBuffer buffer(collector);
    const Add add = [&](const FileEntry& entry) { buffer.add(checked(entry, collector, name_)); };
    if (format_ == "csr" || format_ == "csc" || format_ == "bsr") {
      read_compressed(add);
    } else if (format_ == "coo") {
      read_coordinates(add);
    } else if (format_ == "dia") {
      read_diagonals(add);
    } else {
      array("format").fail(fmt::format("the format is {}, but must be csr, csc, bsr, coo or dia", quote(format_)));
    }
    buffer.flush();
  }

 private:
  using Add = std::function<void(const FileEntry&)>;

  const NpyArray& array(const std::string& key) const {
    const auto found = arrays_.find(key);
    if (found == arrays_.end()) Source::fail_at(name_, fmt::format("it has no {}.npy; it may be cut short", key));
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
  void read_compressed(const Add& add) const {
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

Reader read_npz(std::string name, std::map<std::string, NpyArray> arrays) {
  const auto file = std::make_shared<const Npz>(std::move(name), std::move(arrays));
  return {file->description(), std::bind_front(&Npz::read, file)};
}

}  // namespace krylith::detail
