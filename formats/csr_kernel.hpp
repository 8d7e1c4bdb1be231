#pragma once

#include <memory>

#include "core/product.hpp"
#include "formats/csr_view.hpp"
#include "krylith/executor.hpp"
#include "krylith/kernel.hpp"

namespace krylith::detail {

/// One way to multiply one CSR matrix, with whatever it has prepared from the structure. See OperatorImpl for the
/// calls.
template <class T>
class CsrKernel {
 public:
  CsrKernel() = default;
  CsrKernel(const CsrKernel&) = delete;
  CsrKernel& operator=(const CsrKernel&) = delete;
  virtual ~CsrKernel() = default;

  virtual void multiply(const Product<T>& product) const = 0;
  virtual void multiply_precisely(const Product<T, Precise<T>>& product) const = 0;
  virtual int multiply_with_dots(const Product<T>& /*product*/, const FusedDots<T>& /*dots*/) const { return 0; }
};

template <class T>
using CsrKernelPtr = std::unique_ptr<const CsrKernel<T>>;

namespace cpu {
template <class T, class I>
CsrKernelPtr<T> make_reference_kernel(const CsrView<T, I>& A);

template <class T, class I>
CsrKernelPtr<T> make_kernel(const Executor& exec, const CsrView<T, I>& A, Kernel kernel);
}  // namespace cpu

namespace cuda {
/// The scalar kernel is the one with a single lane.
template <class T, class I>
CsrKernelPtr<T> make_row_kernel(const Executor& exec, const CsrView<T, I>& A, int lanes);

template <class T, class I>
CsrKernelPtr<T> make_merge_kernel(const Executor& exec, const CsrView<T, I>& A);

template <class T, class I>
CsrKernelPtr<T> make_cusparse_kernel(const Executor& exec, const CsrView<T, I>& A);
}  // namespace cuda

}  // namespace krylith::detail
