#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "krylith/sparse.hpp"

namespace krylith {
namespace detail {
template <class T>
class PackedImpl;
}

/// A matrix A again, in the encoding whose product reads the fewest bytes. No bit of a value is lost.
///
/// It is a copy: all of its products see the values that A had at `pack` or at the last `refresh()`. It keeps A alive,
/// and a solve or a new preconditioner takes A's present values.
template <Scalar T>
class Packed : public Operator<T> {
 public:
  /// A's number of entries.
  std::int64_t nnz() const;

  /// The size of the arrays that a product reads.
  std::int64_t bytes() const;

  /// In a line: the encoding, its bytes an entry, and why it was chosen.
  std::string describe() const;

 private:
  friend struct detail::Access;
  using Impl = std::shared_ptr<detail::PackedImpl<detail::Native<T>>>;
  explicit Packed(Impl impl);

  Impl impl_;
};

/// Inspects A on its executor and chooses by rule, so the same matrix always gets the same encoding.
template <Scalar T>
Packed<T> pack(const Sparse<T>& A);

}  // namespace krylith
