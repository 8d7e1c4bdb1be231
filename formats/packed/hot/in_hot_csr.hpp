#pragma once

#include <fmt/format.h>

#include "formats/kernels/product_kernel.hpp"
#include "formats/packed/hot/hot_columns.hpp"
#include "formats/packed/in_csr.hpp"

namespace krylith::detail::packed {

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
