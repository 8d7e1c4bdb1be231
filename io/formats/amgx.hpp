#pragma once

#include "io/reader.hpp"
#include "io/streams/source.hpp"

// What AmgX adds to a Matrix Market file.

namespace krylith::detail {

/// Its line in the header, such as "%%NVAMG 1 1 diagonal rhs solution".
struct AmgxLayout {
  static bool is_stated_by(std::string_view line);
  static std::optional<AmgxLayout> find(const Source& opening);

  std::int64_t block_size = 1;
  int index_base = 1;
  bool has_diagonal = false;
  bool has_right_hand_side = false;
  bool has_solution = false;
};

/// What follows the entries: the diagonal blocks, b and a guess. AmgX writes each vector's length before it, and reads
/// files without those.
class AmgxTrailer {
 public:
  AmgxTrailer(const Source& text, const AmgxLayout& layout, std::int64_t rows, std::int64_t cols, bool is_complex);

  void add_diagonal(Collector& collector) const;
  Opener right_hand_side() const;

 private:
  std::string name_;
  std::int64_t block_size_;
  Table diagonal_;
  Table b_;
};

}  // namespace krylith::detail
