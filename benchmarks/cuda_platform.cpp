#include "baselines/cuda_calls.hpp"
#include "baselines/cusparse_products.hpp"
#include "platform.hpp"

namespace bench {
namespace {

/// The matrices have 32-bit indices, so every length fits.
int length(const Vector& x) { return static_cast<int>(x.rows()); }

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

  Product product(const Matrix& A, const Vector& x, Vector& y) const override {
    return cusparse_baseline(sparse_, A, x, y);
  }

  std::vector<Algorithm> algorithms(const Shared& A, const Vector& x, Vector& y) const override {
    return cusparse_algorithms(sparse_, A, x, y);
  }

  std::vector<Squaring> squarings(const Matrix& A) const override { return cusparse_squarings(sparse_, A); }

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
};

}  // namespace

std::unique_ptr<Platform> cuda_platform(const kl::Executor& exec) {
  check(cudaSetDevice(exec.device()));
  return std::make_unique<CudaPlatform>(exec);
}

}  // namespace bench
