#include "baselines/cusparse_products.hpp"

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

}  // namespace bench
