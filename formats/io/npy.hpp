#pragma once

#include <cstdint>
#include <string_view>

#include "formats/io/contents.hpp"
#include "formats/io/sink.hpp"
#include "formats/io/source.hpp"

// NumPy's .npy format: a signature, a Python dictionary that describes the array, and its bytes.

namespace krylith::detail {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

class NpyReader {
 public:
  explicit NpyReader(const Source& source);

  bool is_complex() const { return type_.code.starts_with('c'); }

  template <class T>
  Contents<T> read() const;

  /// One of NumPy's element types.
  struct Type {
    std::string_view code;
    std::size_t size = 0;
    double (*load)(const char* bytes, bool swapped) = nullptr;  ///< one real number: half of a complex element
  };

 private:
  void parse_type(std::string_view dictionary);
  void parse_shape(std::string_view dictionary);

  const Source* source_;
  Type type_;
  bool swapped_ = false;
  bool column_major_ = false;
  std::int64_t rows_ = 1;
  std::int64_t cols_ = 1;
  std::string_view data_;
};

/// One column is written as a one-dimensional array.
template <class T>
void write_npy(Sink& sink, std::int64_t rows, std::int64_t cols, const Table<T>& table);

}  // namespace krylith::detail
