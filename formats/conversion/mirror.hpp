#pragma once

#include "formats/sparse_impl.hpp"
#include "krylith/mirror.hpp"

namespace krylith::detail {

/// The whole matrix that one stored triangle stands for, as a copy that can follow its values.
template <Scalar T>
class MirroredCopy {
 public:
  /// Throws unless A is a square matrix in one process, with values in one triangle.
  MirroredCopy(const Operator<T>& A, Mirror mirror);

  const Csr<T>& matrix() const { return matrix_; }

  void follow_values();

 private:
  Operator<T> owner_;
  const SparseImpl<Native<T>>& triangle_;
  bool conjugates_;
  CsrPattern32 pattern_;
  Csr<T> matrix_;
};

/// A itself for Mirror::none.
template <Scalar T>
Operator<T> whole_matrix(const Operator<T>& A, Mirror mirror) {
  return mirror == Mirror::none ? A : MirroredCopy<T>(A, mirror).matrix();
}

// In these loops a source k stands for the stored value k, and ~k for its mirror image.

/// Over the stored entries: lists each, and after them all its mirror image. What isn't wanted goes to an extra row.
struct ListWithMirror {
  const std::int32_t* rows;
  const std::int32_t* columns;
  const std::int32_t* sources;  ///< may be null
  std::int32_t count;
  std::int32_t extra_row;
  bool drops_lower;
  bool drops_upper;
  std::int32_t* all_rows;
  std::int32_t* all_columns;
  std::int32_t* all_sources;

  constexpr void operator()(std::int64_t k) const {
    const std::int32_t i = rows[k];
    const std::int32_t j = columns[k];
    const bool drops = (j < i && drops_lower) || (j > i && drops_upper);
    all_rows[k] = drops ? extra_row : i;
    all_rows[count + k] = drops || i == j ? extra_row : j;
    all_columns[k] = j;
    all_columns[count + k] = i;
    all_sources[k] = sources == nullptr ? static_cast<std::int32_t>(k) : sources[k];
    all_sources[count + k] = ~all_sources[k];
  }
};

/// Over the entries of the whole matrix.
template <class T>
struct GatherMirrored {
  const T* from;
  const std::int32_t* sources;
  T* to;
  bool conjugates;

  constexpr void operator()(std::int64_t k) const {
    const std::int32_t source = sources[k];
    const T value = from[source < 0 ? ~source : source];
    to[k] = source < 0 && conjugates ? conj(value) : value;
  }
};

}  // namespace krylith::detail
