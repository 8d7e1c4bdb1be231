#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <fmt/core.h>

#include <cstddef>
#include <source_location>
#include <type_traits>

#include "krylith/error.hpp"
#include "platform.hpp"

namespace bench {
namespace {

const char* explain(cudaError_t status) { return cudaGetErrorString(status); }
const char* explain(cublasStatus_t status) { return cublasGetStatusString(status); }
const char* explain(cusparseStatus_t status) { return cusparseGetErrorString(status); }

/// All three libraries say success with a zero.
template <class Status>
void check(Status status, std::source_location where = std::source_location::current()) {
  if (status != Status{}) {
    throw kl::DeviceError(fmt::format("{}:{}: {}", where.file_name(), where.line(), explain(status)));
  }
}

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Calls create(&handle, arguments...), and has the last owner destroy the handle.
template <class Status, class Handle, class... Parameters>
Owned<Handle> own(Status (*create)(Handle*, Parameters...), auto destroy,
                  std::type_identity_t<Parameters>... arguments) {
  Handle handle = nullptr;
  check(create(&handle, arguments...));
  return {handle, destroy};
}

/// The matrices have 32-bit indices, so every length fits.
int length(const Vector& x) { return static_cast<int>(x.rows()); }

/// cuSPARSE only reads x, but it can't point a read-only descriptor at another vector.
void* values(const Vector& x) { return const_cast<double*>(x.data()); }

/// cusparseSpMV at its best: CSR, ALG1, preprocessed, with its buffer allocated beforehand.
class CusparseProduct {
 public:
  CusparseProduct(Owned<cusparseHandle_t> handle, const Matrix& A, const Vector& x, Vector& y)
      : handle_(std::move(handle)),
        A_(own(cusparseCreateConstCsr, cusparseDestroySpMat, A.rows(), A.cols(), A.nnz(), A.row_offsets().data(),
               A.columns().data(), A.values().data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
               CUDA_R_64F)),
        x_(own(cusparseCreateDnVec, cusparseDestroyDnVec, x.rows(), values(x), CUDA_R_64F)),
        y_(own(cusparseCreateDnVec, cusparseDestroyDnVec, y.rows(), y.data(), CUDA_R_64F)),
        buffer_(kl::Array<std::byte>::uninitialized(A.executor(), buffer_size())) {
    check(call(cusparseSpMV_preprocess, buffer_.data()));
  }

  void operator()(const Vector& x, Vector& y) {
    check(cusparseDnVecSetValues(x_.get(), values(x)));
    check(cusparseDnVecSetValues(y_.get(), y.data()));
    check(call(cusparseSpMV, buffer_.data()));
  }

 private:
  /// Sizing, preprocessing and the product differ only in their last argument.
  cusparseStatus_t call(auto function, auto last) const {
    const double one = 1;
    const double zero = 0;
    return function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, A_.get(), x_.get(), &zero, y_.get(),
                    CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG1, last);
  }

  std::int64_t buffer_size() const {
    std::size_t bytes = 0;
    check(call(cusparseSpMV_bufferSize, &bytes));
    return static_cast<std::int64_t>(bytes);
  }

  Owned<cusparseHandle_t> handle_;
  Owned<cusparseConstSpMatDescr_t> A_;
  Owned<cusparseDnVecDescr_t> x_;
  Owned<cusparseDnVecDescr_t> y_;
  kl::Array<std::byte> buffer_;
};

class CudaPlatform final : public Platform {
 public:
  explicit CudaPlatform(const kl::Executor& exec) : device_(exec.device()), stream_(exec.stream()) {
    check(cublasSetStream(blas_.get(), stream_));
    check(cusparseSetStream(sparse_.get(), stream_));
  }

  std::string describe() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device_));
    int version = 0;
    check(cusparseGetVersion(sparse_.get(), &version));
    return fmt::format("{}, CUDA {}.{}. Baseline: cuSPARSE {}.{}.{} and cuBLAS", properties.name, CUDART_VERSION / 1000,
                       CUDART_VERSION % 1000 / 10, version / 1000, version % 1000 / 100, version % 100);
  }

  double seconds(const std::function<void()>& work) const override {
    check(cudaStreamSynchronize(stream_));  // or earlier work would hide the host's share of this one
    check(cudaEventRecord(start_.get(), stream_));
    work();
    check(cudaEventRecord(stop_.get(), stream_));
    check(cudaEventSynchronize(stop_.get()));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
    return 1e-3 * milliseconds;
  }

  Product product(const Matrix& A, const Vector& x, Vector& y) const override {
    return CusparseProduct(sparse_, A, x, y);
  }

  double dot(const Vector& x, const Vector& y) const override {
    double result = 0;
    check(cublasDdot(blas_.get(), length(x), x.data(), 1, y.data(), 1, &result));
    return result;
  }

  double norm(const Vector& x) const override {
    double result = 0;
    check(cublasDnrm2(blas_.get(), length(x), x.data(), 1, &result));
    return result;
  }

  void copy(const Vector& x, Vector& y) const override {
    check(cudaMemcpyAsync(y.data(), x.data(), x.rows() * sizeof(double), cudaMemcpyDeviceToDevice, stream_));
  }

  void axpy(double alpha, const Vector& x, Vector& y) const override {
    check(cublasDaxpy(blas_.get(), length(x), &alpha, x.data(), 1, y.data(), 1));
  }

  void multiply(const Vector& d, const Vector& x, Vector& y) const override {
    const int n = length(x);
    check(cublasDdgmm(blas_.get(), CUBLAS_SIDE_LEFT, n, 1, x.data(), n, d.data(), 1, y.data(), n));
  }

 private:
  int device_;
  cudaStream_t stream_;
  Owned<cublasHandle_t> blas_ = own(cublasCreate, cublasDestroy);
  Owned<cusparseHandle_t> sparse_ = own(cusparseCreate, cusparseDestroy);
  Owned<cudaEvent_t> start_ = own(cudaEventCreate, cudaEventDestroy);
  Owned<cudaEvent_t> stop_ = own(cudaEventCreate, cudaEventDestroy);
};

}  // namespace

std::unique_ptr<Platform> cuda_platform(const kl::Executor& exec) {
  check(cudaSetDevice(exec.device()));
  return std::make_unique<CudaPlatform>(exec);
}

}  // namespace bench
