#pragma once

#include <cstdint>
#include <optional>

#include "krylith/coo.hpp"
#include "krylith/ell.hpp"

namespace krylith {

struct HybOptions {
  /// The width of the ELL part. By default, the greatest that a third of the rows fill.
  std::optional<std::int64_t> width = std::nullopt;
};

/// The sum of an ELL matrix, which holds the start of each row, and a COO one, which holds the rest: HYB of Bell and
/// Garland (2009). `values` is the values of the first, then those of the second, and the parts share it.
template <Scalar T>
class Hyb : public Sparse<T> {
 public:
  const Ell<T>& ell() const { return ell_; }
  const Coo<T>& coo() const { return coo_; }

  /// A copy on `exec`.
  Hyb to(const Executor& exec) const;

 private:
  friend struct detail::Access;
  Hyb(Sparse<T>::Impl impl, Ell<T> ell, Coo<T> coo)
      : Sparse<T>(std::move(impl)), ell_(std::move(ell)), coo_(std::move(coo)) {}

  Ell<T> ell_;
  Coo<T> coo_;
};

/// A copy of any matrix.
template <Scalar T>
Hyb<T> to_hyb(const Sparse<T>& A, HybOptions options = {});

/// Its rows have other lengths, so the width is chosen anew.
template <Scalar T>
Hyb<T> transpose(const Hyb<T>& A) {
  return to_hyb(transpose(to_csr(A)));
}

template <Scalar T>
Hyb<T> conjugate_transpose(const Hyb<T>& A) {
  return to_hyb(conjugate_transpose(to_csr(A)));
}

}  // namespace krylith
