#include "core/cuda/blas.hpp"

#include <cublas_v2.h>

#include "core/cuda/backend.hpp"
#include "core/cuda/library_types.hpp"
#include "core/instantiate.hpp"

namespace krylith::detail::cuda {
namespace {

void check(cublasStatus_t status, std::string_view activity) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw_failure("cuBLAS", activity, cublasGetStatusString(status), status == CUBLAS_STATUS_ALLOC_FAILED);
}

struct Cublas {
  explicit Cublas(const Gpu& gpu) {
    cublasHandle_t created = nullptr;
    check(cublasCreate(&created), "starting");
    handle.reset(created);
    check(cublasSetStream(created, gpu.identity().stream), "taking the stream");
  }

  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle{nullptr, cublasDestroy};
};

template <class Function, class... Arguments>
void call(const Executor& exec, std::string_view activity, Function function, Arguments... arguments) {
  gpu(exec).with<Cublas>([&](const Cublas& cublas) { check(function(cublas.handle.get(), arguments...), activity); });
}

}  // namespace

template <class T>
void Blas<T>::scale(const Executor& exec, std::int64_t n, T alpha, Column<T> x) {
  constexpr cudaDataType type = data_type<T>;
  const Aligned<T> factor{alpha};
  call(exec, "scaling", cublasScalEx_64, n, &factor, type, aligned(x.data), type, x.stride, type);
}

template <class T>
void Blas<T>::axpy(const Executor& exec, std::int64_t n, T alpha, Column<const T> x, Column<T> y) {
  constexpr cudaDataType type = data_type<T>;
  const Aligned<T> factor{alpha};
  call(exec, "adding vectors", cublasAxpyEx_64, n, &factor, type, aligned(x.data), type, x.stride, aligned(y.data),
       type, y.stride, type);
}

template <class T>
T Blas<T>::dot(const Executor& exec, std::int64_t n, Column<const T> x, Column<const T> y) {
  constexpr cudaDataType type = data_type<T>;
  Aligned<T> result{};
  call(exec, "taking a dot product", cublasDotcEx_64, n, aligned(x.data), type, x.stride, aligned(y.data), type,
       y.stride, &result, type, type);
  return result.value;
}

template <class T>
Real<T> Blas<T>::norm(const Executor& exec, std::int64_t n, Column<const T> x) {
  constexpr cudaDataType real_type = data_type<Real<T>>;
  Real<T> result = 0;
  call(exec, "taking a norm", cublasNrm2Ex_64, n, aligned(x.data), data_type<T>, x.stride, &result, real_type,
       real_type);
  return result;
}

#define KRYLITH_INSTANTIATE(T) template struct Blas<Native<T>>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda
