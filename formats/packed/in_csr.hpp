#pragma once

#include <fmt/format.h>

#include "formats/kernels/product_kernel.hpp"
#include "formats/packed/hot_columns.hpp"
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
        reason_(std::move(reason)),
        csr_(std::move(pattern), values == CsrValues::shared_if_in_order ? &A.values() : nullptr) {}

  std::int64_t bytes() const override { return csr().bytes(); }

  void multiply(const Product<T>& product) const override { csr().multiply(product); }
  void multiply_block(const BlockProduct<T>& product) const override { csr().multiply_block(product); }
  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    return csr().multiply_with_dots(product, dots);
  }

 protected:
  const SparseImpl<T>& csr() const { return csr_.matrix(); }

 private:
  void store_values() override { csr_.gather(this->original().values()); }

  AnyCsrPattern stored_pattern() const override { return csr().pattern(); }
  Array<Public<T>> stored_values() const override { return csr().values(); }

  std::string encoding() const override { return "csr"; }
  std::string reason() const override { return reason_; }

  std::string reason_;
  GatheredCsr<Public<T>> csr_;
};

/// CSR on a GPU, with the hot columns' part of x in shared memory. Several vectors at once go through the plain kernel.
template <class T>
class InHotCsr final : public InCsr<T> {
 public:
  InHotCsr(const Sparse<Public<T>>& A, const CsrPattern32& pattern, CsrValues values, HotColumns hot)
      : InCsr<T>(A, pattern, values,
                 fmt::format("{} columns hold {:.0f}% of the entries", hot.list.size(), 100 * hot.share)),
        hot_(std::move(hot)),
        kernel_(cuda::make_hot_merge_kernel(A.executor(), pattern.view(as_native(this->csr().values().data())),
                                            {hot_.list.size(), hot_.list.data(), hot_.coded.data()})) {}

  std::int64_t bytes() const override {
    return InCsr<T>::bytes() + hot_.list.size() * std::int64_t{sizeof(std::int32_t)};
  }

  void multiply(const Product<T>& product) const override { kernel_->multiply(product); }
  int multiply_with_dots(const Product<T>& /*product*/, const FusedDots<T>& /*dots*/) const override { return 0; }

 private:
  std::string encoding() const override { return "csr with hot columns"; }

  HotColumns hot_;
  KernelPtr<T> kernel_;
};

}  // namespace krylith::detail::packed
