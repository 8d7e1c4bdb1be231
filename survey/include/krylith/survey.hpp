#pragma once

#include <cstdint>
#include <vector>

#include "krylith/csr.hpp"

namespace krylith {

/// What a matrix is like. Repeated entries count as their sum, and a stored zero is an entry.
struct Survey {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t nnz = 0;
  std::int64_t stored_zeros = 0;

  double frobenius_norm = 0;
  double smallest_magnitude = 0;  ///< other than zero
  double largest_magnitude = 0;

  /// Exactly. None of these holds unless it is square.
  bool symmetric = false;
  bool hermitian = false;
  bool symmetric_pattern = false;  ///< of the entries that aren't zero

  /// |A - A^H| / |A + A^H| in Frobenius's norm, for a square A: about 1e-16 if only rounding parts them.
  double asymmetry = 0;

  /// How many of the min(rows, cols) values on the diagonal are so, by their real parts. A missing one is zero.
  std::int64_t zero_diagonal = 0;
  std::int64_t positive_diagonal = 0;
  std::int64_t negative_diagonal = 0;

  /// The rows whose diagonal isn't zero and, to rounding, weighs at least as much as the rest.
  std::int64_t dominant_rows = 0;

  /// The largest |i - j| of an entry.
  std::int64_t bandwidth = 0;

  struct RowsOfLength {
    std::int64_t length = 0;
    std::int64_t rows = 0;
  };

  /// From the shortest to the longest.
  std::vector<RowsOfLength> row_lengths = {};

  /// The number of entries in each cell of a grid over the matrix, row after row. It has at most 256 x 256 cells.
  struct Picture {
    std::int64_t rows = 0;
    std::int64_t cols = 0;
    std::vector<std::int64_t> counts = {};
  };
  Picture picture = {};
};

/// It works on the CPU, with a copy of a matrix that is on a GPU.
template <Scalar T, Index I>
Survey survey(const Csr<T, I>& A);

}  // namespace krylith
