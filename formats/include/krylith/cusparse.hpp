#pragma once

// cuSPARSE's matrices in Krylith and Krylith's in cuSPARSE, with the arrays shared. It needs the CUDA toolkit's headers
// and -lcusparse, so krylith.hpp leaves it out.

#include <cusparse.h>

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

#include "krylith/bsr.hpp"
#include "krylith/coo.hpp"
#include "krylith/detail/refuse.hpp"
#include "krylith/sell.hpp"

namespace krylith {
namespace detail {

template <class D>
concept Descriptor = std::same_as<D, cusparseSpMatDescr_t> || std::same_as<D, cusparseConstSpMatDescr_t>;

template <Scalar T>
inline constexpr cudaDataType cusparse_value_type =
    std::same_as<Real<T>, float> ? (is_complex<T> ? CUDA_C_32F : CUDA_R_32F)
                                 : (is_complex<T> ? CUDA_C_64F : CUDA_R_64F);

template <Index I>
inline constexpr cusparseIndexType_t cusparse_index_type = sizeof(I) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;

inline void check_descriptor_call(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) refuse("cuSPARSE refused the descriptor: ", cusparseGetErrorString(status));
}

inline const char* name_of(cudaDataType type) {
  switch (type) {
    case CUDA_R_32F:
      return "float";
    case CUDA_R_64F:
      return "double";
    case CUDA_C_32F:
      return "std::complex<float>";
    case CUDA_C_64F:
      return "std::complex<double>";
    default:
      return "a type that Krylith doesn't take";
  }
}

inline const char* advice_for(cusparseFormat_t format) {
  switch (format) {
    case CUSPARSE_FORMAT_CSR:
      return "CSR; use view_cusparse_csr";
    case CUSPARSE_FORMAT_COO:
      return "COO; use view_cusparse_coo";
    case CUSPARSE_FORMAT_BSR:
      return "BSR; use view_cusparse_bsr";
    case CUSPARSE_FORMAT_CSC:
      return "CSC; pass its arrays to Csr::from_csc";
    default:
      return "in another format than CSR, COO and BSR, which are those that Krylith takes";
  }
}

/// What a descriptor tells of itself.
struct Described {
  Described(cusparseConstSpMatDescr_t descriptor, cusparseFormat_t expected) {
    if (descriptor == nullptr) refuse("the cuSPARSE descriptor is null");
    cusparseFormat_t format = expected;
    check_descriptor_call(cusparseSpMatGetFormat(descriptor, &format));
    if (format != expected) refuse("this cuSPARSE descriptor is ", advice_for(format));
    int batch = 0;
    check_descriptor_call(cusparseSpMatGetStridedBatch(descriptor, &batch));
    if (batch > 1) refuse("this cuSPARSE descriptor is a batch of ", batch, " matrices; describe one of them");
    check_descriptor_call(cusparseSpMatGetSize(descriptor, &rows, &cols, &nnz));
    check_descriptor_call(cusparseSpMatGetIndexBase(descriptor, &index_base));
    check_descriptor_call(cusparseConstSpMatGetValues(descriptor, &values));
  }

  IndexBase base() const { return index_base == CUSPARSE_INDEX_BASE_ZERO ? IndexBase::zero : IndexBase::one; }

  /// Writable unless D is a const descriptor.
  template <class T, class D>
  auto* typed_values() const {
    return static_cast<std::conditional_t<std::same_as<D, cusparseSpMatDescr_t>, T, const T>*>(
        const_cast<void*>(values));
  }

  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t nnz = 0;
  cusparseIndexBase_t index_base{};
  const void* values = nullptr;
};

template <class T>
void check_value_type(cudaDataType found) {
  if (found == cusparse_value_type<T>) return;
  refuse("this cuSPARSE descriptor holds ", name_of(found), ", but ", name_of(cusparse_value_type<T>),
         " was asked for");
}

template <Index I>
void check_csr_index_types(cusparseIndexType_t offsets, cusparseIndexType_t columns) {
  if (offsets != columns || offsets == CUSPARSE_INDEX_16U) {
    refuse("this cuSPARSE descriptor's offsets and columns must both have 32 bits, or both 64");
  }
  if (offsets == cusparse_index_type<I>) return;
  const int bits = offsets == CUSPARSE_INDEX_32I ? 32 : 64;
  refuse("this cuSPARSE descriptor has ", bits, "-bit indices; use view_cusparse_csr<T, std::int", bits, "_t>");
}

template <class T>
void* untyped(const Array<T>& array) {
  return const_cast<T*>(array.data());
}

}  // namespace detail

// The views share the descriptor's arrays, which must outlive them; the descriptor itself need not. One-based indices
// are copied. A const descriptor gives a read-only view.

template <Scalar T, Index I = std::int32_t, detail::Descriptor D>
Csr<T, I> view_cusparse_csr(const Executor& exec, D descriptor, Validate validate = Validate::yes) {
  detail::Described A(descriptor, CUSPARSE_FORMAT_CSR);
  const void* offsets = nullptr;
  const void* columns = nullptr;
  cusparseIndexType_t offset_type = CUSPARSE_INDEX_32I;
  cusparseIndexType_t column_type = CUSPARSE_INDEX_32I;
  cudaDataType value_type{};
  detail::check_descriptor_call(cusparseConstCsrGet(descriptor, &A.rows, &A.cols, &A.nnz, &offsets, &columns, &A.values,
                                                    &offset_type, &column_type, &A.index_base, &value_type));
  detail::check_value_type<T>(value_type);
  detail::check_csr_index_types<I>(offset_type, column_type);
  const auto* row_offsets = static_cast<const I*>(offsets);
  if (validate == Validate::yes) {  // before the offsets are trusted to say how long the other arrays are
    const std::int64_t end = Array<I>::view(exec, row_offsets, A.rows + 1).slice(A.rows, 1).to_vector()[0];
    if (end != A.nnz + A.index_base)
      detail::refuse("the descriptor has ", A.nnz, " entries, but its offsets end at ", end);
  }
  return Csr<T, I>::view(exec, A.rows, A.cols, row_offsets, static_cast<const I*>(columns), A.typed_values<T, D>(),
                         A.base(), validate);
}

template <Scalar T, detail::Descriptor D>
Coo<T> view_cusparse_coo(const Executor& exec, D descriptor, Validate validate = Validate::yes) {
  detail::Described A(descriptor, CUSPARSE_FORMAT_COO);
  const void* rows = nullptr;
  const void* columns = nullptr;
  cusparseIndexType_t index_type = CUSPARSE_INDEX_32I;
  cudaDataType value_type{};
  detail::check_descriptor_call(cusparseConstCooGet(descriptor, &A.rows, &A.cols, &A.nnz, &rows, &columns, &A.values,
                                                    &index_type, &A.index_base, &value_type));
  detail::check_value_type<T>(value_type);
  if (index_type != CUSPARSE_INDEX_32I)
    detail::refuse("this COO descriptor's indices must have 32 bits; only CSR may have 64");
  return Coo<T>::view(exec, A.rows, A.cols, A.nnz, static_cast<const std::int32_t*>(rows),
                      static_cast<const std::int32_t*>(columns), A.typed_values<T, D>(), A.base(), validate);
}

/// cuSPARSE gives back only a BSR descriptor's size, index base and values. The rest must be passed again, as it was to
/// cusparseCreateBsr, and neither T nor `order` can be checked.
template <Scalar T, detail::Descriptor D>
Bsr<T> view_cusparse_bsr(const Executor& exec, D descriptor, const std::int32_t* block_offsets,
                         const std::int32_t* block_columns, int block_size, cusparseOrder_t order,
                         Validate validate = Validate::yes) {
  const detail::Described A(descriptor, CUSPARSE_FORMAT_BSR);
  if (block_size < 1 || A.rows % block_size != 0 || A.cols % block_size != 0) {
    detail::refuse("block_size is ", block_size, ", which doesn't divide the descriptor's size, ", A.rows, " x ",
                   A.cols);
  }
  const BsrOptions options{block_size, order == CUSPARSE_ORDER_ROW ? BlockOrder::row_major : BlockOrder::column_major};
  Bsr<T> view = Bsr<T>::view(exec, A.rows, A.cols, block_offsets, block_columns, A.typed_values<T, D>(), options,
                             A.base(), validate);
  if (view.nnz() != A.nnz) {
    detail::refuse("the descriptor has ", A.nnz, " values, but these block_offsets and this block size give ",
                   view.nnz());
  }
  return view;
}

/// A descriptor of a matrix's own arrays. Copies share it, and the last one destroys it and lets go of the matrix.
class CusparseMatrix {
 public:
  /// Calls create(&descriptor).
  template <Scalar T, class Create>
  CusparseMatrix(const Sparse<T>& A, const Create& create) {
    if (A.nnz() > 0 && (A.nnz() - 1) / A.rows() >= A.cols()) {
      detail::refuse("cuSPARSE takes no more entries than a matrix has places, but A is ", A.rows(), " x ", A.cols(),
                     " with ", A.nnz(), "; add up its repeated entries");
    }
    if (!A.executor().is_gpu()) {
      detail::refuse("cuSPARSE needs a matrix on a GPU, but A is on ", A.executor().name(),
                     "; move it with A.to(Executor::cuda())");
    }
    if (reinterpret_cast<std::uintptr_t>(A.values().data()) % sizeof(T) != 0) {
      detail::refuse("cuSPARSE needs A's values aligned to ", sizeof(T), " bytes; pass a copy");
    }
    cusparseSpMatDescr_t descriptor = nullptr;
    detail::check_descriptor_call(create(&descriptor));
    descriptor_.reset(descriptor, [kept = A](cusparseSpMatDescr_t done) { cusparseDestroySpMat(done); });
    std::int64_t nnz = 0;
    detail::check_descriptor_call(cusparseSpMatGetSize(descriptor, &rows_, &cols_, &nnz));
  }

  cusparseSpMatDescr_t get() const { return descriptor_.get(); }

  /// The size that cuSPARSE sees, and that its vectors must have. For BSR it is rounded up to whole blocks.
  std::int64_t rows() const { return rows_; }
  std::int64_t cols() const { return cols_; }

 private:
  std::shared_ptr<cusparseSpMatDescr> descriptor_;
  std::int64_t rows_ = 0;
  std::int64_t cols_ = 0;
};

template <Scalar T, Index I>
CusparseMatrix to_cusparse(const Csr<T, I>& A) {
  using namespace detail;
  return {A, [&](cusparseSpMatDescr_t* descriptor) {
            return cusparseCreateCsr(descriptor, A.rows(), A.cols(), A.nnz(), untyped(A.row_offsets()),
                                     untyped(A.columns()), untyped(A.values()), cusparse_index_type<I>,
                                     cusparse_index_type<I>, CUSPARSE_INDEX_BASE_ZERO, cusparse_value_type<T>);
          }};
}

template <Scalar T>
CusparseMatrix to_cusparse(const Coo<T>& A) {
  using namespace detail;
  if (!A.sorted_by_row()) refuse("cuSPARSE needs a COO matrix that is sorted by row; pass to_coo(A)");
  return {A, [&](cusparseSpMatDescr_t* descriptor) {
            return cusparseCreateCoo(descriptor, A.rows(), A.cols(), A.nnz(), untyped(A.row_indices()),
                                     untyped(A.columns()), untyped(A.values()), CUSPARSE_INDEX_32I,
                                     CUSPARSE_INDEX_BASE_ZERO, cusparse_value_type<T>);
          }};
}

template <Scalar T>
CusparseMatrix to_cusparse(const Sell<T>& A) {
  using namespace detail;
  if (A.row_order().size() > 0) refuse("cuSPARSE's SELL keeps the rows in order; pass to_sell(A) with no sort_window");
  return {A, [&](cusparseSpMatDescr_t* descriptor) {
            return cusparseCreateSlicedEll(descriptor, A.rows(), A.cols(), A.nnz(), A.values().size(),
                                           A.options().slice, untyped(A.slice_offsets()), untyped(A.columns()),
                                           untyped(A.values()), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                           CUSPARSE_INDEX_BASE_ZERO, cusparse_value_type<T>);
          }};
}

/// With its size rounded up to whole blocks. Pad x with zeros to the result's `cols()`, and y to its `rows()`.
template <Scalar T>
CusparseMatrix to_cusparse(const Bsr<T>& A) {
  using namespace detail;
  const int b = A.options().block_size;
  const cusparseOrder_t order = A.options().order == BlockOrder::row_major ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
  return {A, [&](cusparseSpMatDescr_t* descriptor) {
            return cusparseCreateBsr(descriptor, (A.rows() + b - 1) / b, (A.cols() + b - 1) / b,
                                     A.block_columns().size(), b, b, untyped(A.block_offsets()),
                                     untyped(A.block_columns()), untyped(A.values()), CUSPARSE_INDEX_32I,
                                     CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, cusparse_value_type<T>, order);
          }};
}

}  // namespace krylith
