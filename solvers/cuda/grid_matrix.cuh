#pragma once

#include <optional>

#include "formats/csr_impl.hpp"
#include "formats/cuda/packed_rows.cuh"
#include "formats/packed/packed_impl.hpp"

namespace krylith::detail::cuda {

/// What the one-kernel runner multiplies by: CSR, or packed diagonals. The kernel branches on which, so that each
/// method is compiled once.
template <class T>
class GridMatrix {
 public:
  /// Nothing if the operator is of another kind, or in CSR and so large that separate kernels are as fast.
  static std::optional<GridMatrix> of(const OperatorImpl<T>& any) {
    const OperatorImpl<T>& A = any.for_columns(1) != nullptr ? *any.for_columns(1) : any;
    if (const auto* packed = dynamic_cast<const PackedImpl<T>*>(&A)) {
      const auto diagonals = packed->as_diagonals();
      if (!diagonals) return std::nullopt;
      return GridMatrix({}, *diagonals, row_threads(A.rows(), 1));
    }
    const auto* csr = dynamic_cast<const CsrImpl<T, std::int32_t>*>(&A);
    if (csr == nullptr || A.rows() + csr->view().nnz > most_rows_plus_entries) return std::nullopt;
    const KernelChoice& choice = csr->choice();
    if (choice.kernel != Kernel::scalar && choice.kernel != Kernel::vector) return std::nullopt;
    return GridMatrix(csr->view(), {}, row_threads(A.rows(), choice.lanes));
  }

  std::int64_t threads() const { return threads_.count; }
  std::int64_t entries() const { return csr_.nnz + std::int64_t{diagonals_.layout.rows} * diagonals_.layout.count; }

  /// Stores the calling thread's rows of y = A x, and returns their dots with w.
  __device__ __forceinline__ Dots<T> multiply_own_rows(const T* x, T* y, const T* w) const {
    const auto multiply = [&](const auto& A, auto threads) {
      Dots<T> dots;
      for (std::int64_t thread = thread_index(); thread < threads.count; thread += thread_count()) {
        store_row_with_dots(A, x, y, w, threads, thread, dots);
      }
      return dots;
    };
    if (diagonals_.layout.count == 0) return multiply(csr_, threads_);
    return diagonals_.values.visit([&]<class Values>(const Values& values) {
      return multiply(PackedView<T, packed::DiagonalLayout, Values, 2>{diagonals_.layout, {}, values, {}},
                      OneLane{threads_.count, {}});
    });
  }

 private:
  static constexpr std::int64_t most_rows_plus_entries = 10'000'000;

  GridMatrix(const CsrView<T, std::int32_t>& csr, const packed::Diagonals<T>& diagonals, RowThreads<> threads)
      : csr_(csr), diagonals_(diagonals), threads_(threads) {}

  CsrView<T, std::int32_t> csr_;
  packed::Diagonals<T> diagonals_;  ///< none, if it is CSR
  RowThreads<> threads_;
};

}  // namespace krylith::detail::cuda
