#include "baselines/cusparse_products.hpp"

#include <array>
#include <cstddef>

#include "krylith/cusparse.hpp"

namespace bench {
namespace {

constexpr double one = 1;
constexpr double zero = 0;
constexpr cusparseOperation_t as_it_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

/// cuSPARSE only reads x, but it can't point a read-only descriptor at another vector.
void* values(const Vector& x) { return const_cast<double*>(x.data()); }

/// Sizing, preprocessing and the product differ only in their last argument, so `call` takes a function and that.
/// Returns the buffer, or nothing if the algorithm doesn't take these operands.
std::optional<kl::Array<std::byte>> prepare(const kl::Executor& exec, const auto& call, auto size, auto preprocess) {
  std::size_t bytes = 0;
  const cusparseStatus_t sized = call(size, &bytes);
  if (sized == CUSPARSE_STATUS_NOT_SUPPORTED) return std::nullopt;
  check(sized);
  auto buffer = kl::Array<std::byte>::uninitialized(exec, static_cast<std::int64_t>(bytes));
  // Not every algorithm has anything to prepare.
  if (const cusparseStatus_t prepared = call(preprocess, buffer.data()); prepared != CUSPARSE_STATUS_NOT_SUPPORTED)
    check(prepared);
  return buffer;
}

Product spmv(const Owned<cusparseHandle_t>& handle, const kl::CusparseMatrix& A, cusparseSpMVAlg_t algorithm,
             const Vector& x, Vector& y) {
  const auto describe = [](const Vector& v) {
    return own(cusparseCreateDnVec, cusparseDestroyDnVec, v.rows(), values(v), CUDA_R_64F);
  };
  const auto from = describe(x);
  const auto to = describe(y);
  const auto call = [=](auto function, auto last) {
    return function(handle.get(), as_it_is, &one, A.get(), from.get(), &zero, to.get(), CUDA_R_64F, algorithm, last);
  };
  auto buffer = prepare(x.executor(), call, cusparseSpMV_bufferSize, cusparseSpMV_preprocess);
  if (!buffer) return nullptr;
  return [=](const Vector& input, Vector& output) mutable {
    check(cusparseDnVecSetValues(from.get(), values(input)));
    check(cusparseDnVecSetValues(to.get(), output.data()));
    check(call(cusparseSpMV, buffer->data()));
  };
}

Product spmm(const Owned<cusparseHandle_t>& handle, const kl::CusparseMatrix& A, cusparseSpMMAlg_t algorithm,
             const Vector& x, Vector& y) {
  const auto describe = [](const Vector& v) {
    const bool by_column = v.strides().row == 1;
    return own(cusparseCreateDnMat, cusparseDestroyDnMat, v.rows(), v.cols(),
               by_column ? v.strides().col : v.strides().row, values(v), CUDA_R_64F,
               by_column ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW);
  };
  const auto call = [=, from = describe(x), to = describe(y)](auto function, auto last) {
    return function(handle.get(), as_it_is, as_it_is, &one, A.get(), from.get(), &zero, to.get(), CUDA_R_64F, algorithm,
                    last);
  };
  auto buffer = prepare(x.executor(), call, cusparseSpMM_bufferSize, cusparseSpMM_preprocess);
  if (!buffer) return nullptr;
  return [=](const Vector& /*x*/, Vector& /*y*/) mutable { check(call(cusparseSpMM, buffer->data())); };
}

class Spgemm {
 public:
  Spgemm(Owned<cusparseHandle_t> handle, const Matrix& A, cusparseSpGEMMAlg_t algorithm)
      : handle_(std::move(handle)), A_(A), algorithm_(algorithm) {}

  std::optional<Matrix> operator()() try {
    using Indices = kl::Array<std::int32_t>;
    const kl::Executor& exec = A_.executor();
    const kl::CusparseMatrix A = kl::to_cusparse(A_);
    auto offsets = Indices::uninitialized(exec, A_.rows() + 1);
    const auto C = own(cusparseCreateCsr, cusparseDestroySpMat, A_.rows(), A_.cols(), 0, offsets.data(), nullptr,
                       nullptr, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    const auto plan = own(cusparseSpGEMM_createDescr, cusparseSpGEMM_destroyDescr);
    const auto call = [&](auto function, auto... last) {
      const cusparseStatus_t status = function(handle_.get(), as_it_is, as_it_is, &one, A.get(), A.get(), &zero,
                                               C.get(), CUDA_R_64F, algorithm_, plan.get(), last...);
      if (status == CUSPARSE_STATUS_INSUFFICIENT_RESOURCES) throw kl::OutOfMemory(explain(status));
      check(status);
    };

    std::array<std::size_t, 3> bytes{};
    const auto buffer = [&](int k) {
      const auto size = static_cast<std::int64_t>(bytes[k]);
      if (!buffers_[k] || buffers_[k]->size() < size) buffers_[k] = kl::Array<std::byte>::uninitialized(exec, size);
      return buffers_[k]->data();
    };
    call(cusparseSpGEMM_workEstimation, &bytes[0], nullptr);
    call(cusparseSpGEMM_workEstimation, &bytes[0], buffer(0));
    if (algorithm_ == CUSPARSE_SPGEMM_ALG1) {
      call(cusparseSpGEMM_compute, &bytes[1], nullptr);
    } else {
      constexpr float share_at_once = 0.2F;  // of the terms, for ALG3
      call(cusparseSpGEMM_estimateMemory, share_at_once, &bytes[2], nullptr, nullptr);
      call(cusparseSpGEMM_estimateMemory, share_at_once, &bytes[2], buffer(2), &bytes[1]);
    }
    call(cusparseSpGEMM_compute, &bytes[1], buffer(1));

    std::int64_t rows = 0;
    std::int64_t cols = 0;
    std::int64_t nnz = 0;
    check(cusparseSpMatGetSize(C.get(), &rows, &cols, &nnz));
    auto columns = Indices::uninitialized(exec, nnz);
    auto entries = kl::Array<double>::uninitialized(exec, nnz);
    check(cusparseCsrSetPointers(C.get(), offsets.data(), columns.data(), entries.data()));
    call(cusparseSpGEMM_copy);
    return Matrix::from_arrays(rows, cols, offsets, columns, entries, kl::Validate::no);
  } catch (const kl::OutOfMemory&) {
    return std::nullopt;
  }

 private:
  Owned<cusparseHandle_t> handle_;
  Matrix A_;
  cusparseSpGEMMAlg_t algorithm_;
  std::array<std::optional<kl::Array<std::byte>>, 3> buffers_;
};

/// By their numbers. The last two formats have only one, which is the default.
std::vector<cusparseSpMVAlg_t> spmv_algorithms(const Shared& A) {
  if (std::holds_alternative<Matrix>(A)) return {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2};
  if (std::holds_alternative<kl::Coo<double>>(A)) return {CUSPARSE_SPMV_COO_ALG1, CUSPARSE_SPMV_COO_ALG2};
  return {CUSPARSE_SPMV_ALG_DEFAULT};
}

}  // namespace

Product cusparse_baseline(const Owned<cusparseHandle_t>& handle, const Matrix& A, const Vector& x, Vector& y) {
  return spmv(handle, kl::to_cusparse(A), CUSPARSE_SPMV_CSR_ALG1, x, y);
}

std::vector<Algorithm> cusparse_algorithms(const Owned<cusparseHandle_t>& handle, const Shared& A, const Vector& x,
                                           Vector& y) {
  // Each algorithm gets a descriptor of its own, as preprocessing leaves its mark on one.
  const auto describe = [&] { return std::visit([](const auto& typed) { return kl::to_cusparse(typed); }, A); };
  if (describe().rows() != y.rows() || describe().cols() != x.rows()) return {};  // a padded BSR

  std::vector<Algorithm> algorithms;
  const auto add = [&](Product product) {
    algorithms.push_back({fmt::format("ALG{}", algorithms.size() + 1), std::move(product)});
  };
  if (x.cols() == 1) {
    for (const auto algorithm : spmv_algorithms(A)) add(spmv(handle, describe(), algorithm, x, y));
  } else {
    for (const auto algorithm : {CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3}) {
      add(spmm(handle, describe(), algorithm, x, y));
    }
  }
  std::erase_if(algorithms, [](const Algorithm& algorithm) { return !algorithm.product; });
  return algorithms;
}

std::vector<Squaring> cusparse_squarings(const Owned<cusparseHandle_t>& handle, const Matrix& A) {
  return {{"ALG1", Spgemm(handle, A, CUSPARSE_SPGEMM_ALG1)},
          {"ALG2", Spgemm(handle, A, CUSPARSE_SPGEMM_ALG2)},
          {"ALG3", Spgemm(handle, A, CUSPARSE_SPGEMM_ALG3)}};
}

}  // namespace bench
