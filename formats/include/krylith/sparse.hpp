#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "krylith/array.hpp"
#include "krylith/operator.hpp"

namespace krylith {
namespace detail {
template <class T>
class SparseImpl;
}

enum class Format { csr, coo, ell, sell, dia, hyb, bsr };

/// Where the caller's indices and offsets start. Krylith's own start at 0, so it keeps a shifted copy of one-based
/// ones.
enum class IndexBase { zero, one };

/// A sparse matrix in any format. Its structure must not change while it lives; its values may.
template <Scalar T>
class Sparse : public Operator<T> {
 public:
  Format format() const;

  /// The number of entries. Padding doesn't count.
  std::int64_t nnz() const;

  /// The size of its arrays, without the copies that a transposed product or an unsorted COO matrix keeps.
  std::int64_t bytes() const;

  /// All the values, padding included, in the order that the format describes.
  const Array<T>& values() const;
  Array<T> values();

  /// The format and its parameters, in a line.
  std::string describe() const;

 protected:
  using Impl = std::shared_ptr<detail::SparseImpl<detail::Native<T>>>;
  explicit Sparse(Impl impl);

 private:
  friend struct detail::Access;

  Impl impl_;
};

}  // namespace krylith
