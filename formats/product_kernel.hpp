#pragma once

#include <memory>

#include "core/product.hpp"
#include "formats/kernel_choice.hpp"
#include "formats/layouts/csr.hpp"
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

  /// Whether several columns should go through this kernel one by one, and not through `multiply_block`.
  virtual bool takes_every_column(const RowLengths& /*lengths*/) const { return false; }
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

/// Several columns, in one pass over the matrix.
template <class T, class View>
void multiply_block(const Executor& exec, const View& A, std::int64_t slots, const BlockProduct<T>& product);
}  // namespace cpu

namespace cuda {
/// The scalar kernel is the one with a single lane.
template <class T, class I>
KernelPtr<T> make_row_kernel(const Executor& exec, const CsrView<T, I>& A, int lanes);

template <class T, class Layout>
KernelPtr<T> make_row_kernel(const Executor& exec, const MatrixView<T, Layout>& A, int lanes);

template <class T, class I>
KernelPtr<T> make_merge_kernel(const Executor& exec, const CsrView<T, I>& A);

template <class T, class I>
KernelPtr<T> make_cusparse_kernel(const Executor& exec, const CsrView<T, I>& A);

template <class T, class View>
void multiply_block(const Executor& exec, const View& A, int lanes, const BlockProduct<T>& product);
}  // namespace cuda

}  // namespace krylith::detail
