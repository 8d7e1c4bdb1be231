#pragma once

#include <memory>

#include "core/operator/product.hpp"
#include "formats/layouts/csr.hpp"
#include "formats/layouts/padded.hpp"
#include "krylith/executor.hpp"
#include "krylith/kernel.hpp"

namespace krylith::detail {

/// One way to multiply one matrix, with whatever it has prepared from the structure. See OperatorImpl for the calls.
template <class T>
class ProductKernel {
 public:
  ProductKernel() = default;
  ProductKernel(const ProductKernel&) = delete;
  ProductKernel& operator=(const ProductKernel&) = delete;
  virtual ~ProductKernel() = default;

  virtual void multiply(const Product<T>& product) const = 0;
  virtual void multiply_precisely(const Product<T, Precise<T>>& product) const = 0;
  virtual int multiply_with_dots(const Product<T>& /*product*/, const FusedDots<T>& /*dots*/) const { return 0; }
  virtual void multiply_block(const BlockProduct<T>& product) const {
    for (std::int64_t j = 0; j < product.columns; ++j) multiply(product.column(j));
  }
  virtual int multiply_block_with_dots(const BlockProduct<T>& /*product*/, const FusedDots<T>& /*dots*/) const {
    return 0;
  }
};

template <class T>
using KernelPtr = std::unique_ptr<const ProductKernel<T>>;

namespace cpu {
template <class T, class I>
KernelPtr<T> make_reference_kernel(const CsrView<T, I>& A);

template <class T, class I>
KernelPtr<T> make_kernel(const Executor& exec, const CsrView<T, I>& A, Kernel kernel);

template <class T, class Layout>
KernelPtr<T> make_tile_kernel(const Executor& exec, const MatrixView<T, Layout>& A, std::int64_t slots);
}  // namespace cpu

namespace cuda {
/// The scalar kernel is the one with a single lane.
template <class T, class I>
KernelPtr<T> make_row_kernel(const Executor& exec, const CsrView<T, I>& A, int lanes);

template <class T, class Layout>
KernelPtr<T> make_row_kernel(const Executor& exec, const MatrixView<T, Layout>& A, int lanes);

template <class T>
KernelPtr<T> make_row_kernel(const Executor& exec, const MatrixView<T, BsrLayout>& A, int lanes);

template <class T, class I>
KernelPtr<T> make_merge_kernel(const Executor& exec, const CsrView<T, I>& A);

/// The columns whose part of x a kernel keeps in shared memory.
struct HotView {
  std::int64_t count;
  const std::int32_t* list;
  const std::int32_t* coded;  ///< the matrix's columns, with ~k in the place of list[k]
};

template <class T>
std::int64_t room_for_hot_columns(const Executor& exec);

template <class T>
KernelPtr<T> make_hot_merge_kernel(const Executor& exec, const CsrView<T, std::int32_t>& A, const HotView& hot);

template <class T, class I>
KernelPtr<T> make_cusparse_kernel(const Executor& exec, const CsrView<T, I>& A);
}  // namespace cuda

}  // namespace krylith::detail
