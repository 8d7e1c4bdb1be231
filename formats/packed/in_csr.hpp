#pragma once

#include "formats/conversion/moves.hpp"
#include "formats/packed/packed_impl.hpp"

namespace krylith::detail::packed {

/// A matrix that no encoding suits: CSR with the kernel that its rows call for. Values that lie in row order
/// already are shared.
template <class T>
class InCsr : public PackedImpl<T> {
 public:
  InCsr(const Sparse<Public<T>>& A, AnyCsrPattern pattern, std::string reason)
      : PackedImpl<T>(A),
        pattern_(std::move(pattern)),
        reason_(std::move(reason)),
        csr_(std::visit([&](const auto& typed) { return csr_of(typed, A.values()); }, pattern_)) {}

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
  static Sparse<Public<T>> csr_of(const CsrPattern<I>& pattern, const Values& values) {
    return csr_around(pattern, pattern.sources ? Values::uninitialized(values.executor(), pattern.nnz()) : values);
  }

  void store_values() override {
    const auto gather = [&](const auto& pattern) {
      Values values = csr_.values();
      if (pattern.sources) gather_into(this->original().values(), pattern.sources, values);
    };
    std::visit(gather, pattern_);
  }

  std::string encoding() const override { return "csr"; }
  std::string reason() const override { return reason_; }

  AnyCsrPattern pattern_;
  std::string reason_;
  Sparse<Public<T>> csr_;
};

}  // namespace krylith::detail::packed
