#pragma once

#include "formats/conversion/moves.hpp"
#include "formats/sparse_impl.hpp"

namespace krylith::detail {

/// A CSR matrix that takes its values from another array, through the sources of its pattern.
template <Scalar T>
class GatheredCsr {
 public:
  /// It shares `values` if they are given and lie in the pattern's order. Otherwise `gather` fills an array of its own.
  explicit GatheredCsr(AnyCsrPattern pattern, const Array<T>* values = nullptr)
      : pattern_(std::move(pattern)),
        shares_(values != nullptr && std::visit([](const auto& typed) { return !typed.sources; }, pattern_)),
        csr_(std::visit([&](const auto& typed) { return around(typed, shares_ ? values : nullptr); }, pattern_)) {}

  const AnyCsrPattern& pattern() const { return pattern_; }
  const SparseImpl<Native<T>>& matrix() const { return sparse_impl(csr_); }
  bool shares_values() const { return shares_; }

  void gather(const Array<T>& from, bool conjugate = false) {
    if (shares_) return;
    Array<T> to = csr_.values();
    std::visit([&](const auto& typed) { gather_into(from, typed.sources, to, conjugate); }, pattern_);
  }

 private:
  template <class I>
  static Sparse<T> around(const CsrPattern<I>& pattern, const Array<T>* values) {
    return csr_around(pattern,
                      values != nullptr ? *values : Array<T>::uninitialized(pattern.executor(), pattern.nnz()));
  }

  AnyCsrPattern pattern_;
  bool shares_;
  Sparse<T> csr_;
};

/// A matrix that multiplies as CSR with this pattern. If its values aren't in the pattern's order, or are to be
/// conjugated, each use first gathers them into a copy, which therefore is never stale.
template <Scalar T>
SparsePtr<Native<T>> make_through_csr(Structure structure, const Array<T>& values, const AnyCsrPattern& pattern,
                                      bool conjugated = false);

}  // namespace krylith::detail
