#pragma once

#include <cstdint>
#include <vector>

#include "formats/io/contents.hpp"
#include "formats/io/matrix_market_header.hpp"
#include "formats/io/sink.hpp"
#include "formats/io/source.hpp"

namespace krylith::detail {

class MatrixMarketReader {
 public:
  explicit MatrixMarketReader(const Source& source) : source_(&source), header_(source) {}

  bool is_complex() const { return header_.field == MatrixMarketHeader::Field::complex; }

  template <class T>
  Contents<T> read() const;

 private:
  const Source* source_;
  MatrixMarketHeader header_;
};

template <class T, class I>
void write_matrix_market_coordinate(Sink& sink, std::int64_t cols, const std::vector<I>& row_offsets,
                                    const std::vector<I>& columns, const std::vector<T>& values);

template <class T>
void write_matrix_market_array(Sink& sink, std::int64_t rows, std::int64_t cols, const Table<T>& table);

}  // namespace krylith::detail
