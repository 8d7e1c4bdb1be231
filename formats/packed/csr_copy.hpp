#pragma once

#include "formats/conversion/moves.hpp"
#include "formats/packed/packed_impl.hpp"

namespace krylith::detail::packed {

/// A matrix that no encoding suits: its values again, in CSR with the kernel that its rows call for.
template <class T>
class CsrCopy final : public PackedImpl<T> {
 public:
  CsrCopy(const Sparse<Public<T>>& A, AnyPattern pattern, std::string reason)
      : PackedImpl<T>(A),
        pattern_(std::move(pattern)),
        reason_(std::move(reason)),
        csr_(std::visit([](const auto& typed) -> Sparse<Public<T>> { return csr_around<T>(typed); }, pattern_)) {}

  std::int64_t bytes() const override { return csr_.bytes(); }

  void multiply(const Product<T>& product) const override { sparse_impl(csr_).multiply(product); }
  void multiply_block(const BlockProduct<T>& product) const override { sparse_impl(csr_).multiply_block(product); }
  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    return sparse_impl(csr_).multiply_with_dots(product, dots);
  }

 private:
  void store_values() override {
    auto values = csr_.values();
    std::visit([&](const auto& typed) { gather_into(this->original().values(), typed.sources, values); }, pattern_);
  }

  std::string encoding() const override { return "csr"; }
  std::string reason() const override { return reason_; }

  AnyPattern pattern_;
  std::string reason_;
  Sparse<Public<T>> csr_;
};

}  // namespace krylith::detail::packed
