#pragma once

#include "formats/conversion/moves.hpp"
#include "formats/packed/packed_impl.hpp"

namespace krylith::detail::packed {

/// A solver's own packed matrix may share A's values, since it is to follow them anyway.
enum class CsrValues { copied, shared_if_in_order };

/// A matrix that no encoding suits: CSR with the kernel that its rows call for.
template <class T>
class InCsr : public PackedImpl<T> {
 public:
  InCsr(const Sparse<Public<T>>& A, AnyCsrPattern pattern, CsrValues values, std::string reason)
      : PackedImpl<T>(A),
        pattern_(std::move(pattern)),
        reason_(std::move(reason)),
        csr_(std::visit([&](const auto& typed) { return csr_of(typed, A.values(), values); }, pattern_)) {}

  std::int64_t bytes() const override { return csr_.bytes(); }

  void multiply(const Product<T>& product) const override { sparse_impl(csr_).multiply(product); }
  void multiply_block(const BlockProduct<T>& product) const override { sparse_impl(csr_).multiply_block(product); }
  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    return sparse_impl(csr_).multiply_with_dots(product, dots);
  }

 protected:
  const Sparse<Public<T>>& csr() const { return csr_; }

 private:
  using Values = Array<Public<T>>;

  template <class I>
  static Sparse<Public<T>> csr_of(const CsrPattern<I>& pattern, const Values& values, CsrValues held) {
    const bool shares = held == CsrValues::shared_if_in_order && !pattern.sources;
    return csr_around(pattern, shares ? values : Values::uninitialized(values.executor(), pattern.nnz()));
  }

  void store_values() override {
    const Values& from = this->original().values();
    if (csr().values().data() == from.data()) return;
    Values to = csr_.values();
    std::visit([&](const auto& pattern) { gather_into(from, pattern.sources, to); }, pattern_);
  }

  AnyCsrPattern stored_pattern() const override { return sparse_impl(csr_).pattern(); }
  Values stored_values() const override { return csr_.values(); }

  std::string encoding() const override { return "csr"; }
  std::string reason() const override { return reason_; }

  AnyCsrPattern pattern_;
  std::string reason_;
  Sparse<Public<T>> csr_;
};

}  // namespace krylith::detail::packed
