#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/reader.hpp"

// NumPy's .npy format: a signature, a Python dictionary that describes the array, and its bytes.

namespace krylith::detail {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

class NpyArray {
 public:
  NpyArray(std::string name, std::string bytes);
  NpyArray(Stream stream, std::int64_t max_order);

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

  /// Of an array that is one string.
  std::string text() const;

  /// Throws FileError unless it holds numbers, in at most so many dimensions.
  void require_numbers(std::size_t most_dimensions) const;
  [[noreturn]] void fail(std::string_view cause) const;

  /// One of NumPy's element types.
  struct Type {
    std::string_view code;
    std::int64_t size = 0;
    double (*real)(const char* bytes, bool big_endian) = nullptr;  ///< half of a complex element
    std::int64_t (*whole)(const char* bytes, bool big_endian) = nullptr;
  };

 private:
  void parse_header(std::string_view bytes);
  void check_size() const;
  void parse_type(std::string_view dictionary);
  void parse_shape(std::string_view dictionary);
  std::string_view find_value(std::string_view dictionary, std::string_view key) const;

  const char* element(std::int64_t i, std::int64_t j, std::int64_t k) const {
    const std::int64_t place =
        column_major_ ? (k * shape_[1] + j) * shape_[0] + i : (i * shape_[1] + j) * shape_[2] + k;
    return bytes_.data() + start_ + place * type_.size;
  }

  std::string name_;
  std::string bytes_;
  std::size_t start_ = 0;  ///< of the elements
  Type type_;
  bool big_endian_ = false;
  bool column_major_ = false;
  std::size_t dimensions_ = 0;
  std::array<std::int64_t, 3> shape_{1, 1, 1};
};

Reader read_npy(NpyArray array);

/// What comes before the elements, for a type such as "<f8". Two dimensions are stored column after column.
std::string npy_header(std::string_view type, const std::vector<std::int64_t>& shape);

/// A sparse matrix as scipy.sparse.save_npz stores it, from its arrays by name.
Reader read_npz(std::string name, std::map<std::string, NpyArray> arrays);

}  // namespace krylith::detail
