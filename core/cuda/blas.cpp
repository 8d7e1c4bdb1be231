#include "core/cuda/blas.hpp"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <string>

#include "core/cuda/backend.hpp"
#include "core/cuda/library_types.hpp"
#include "core/instantiate.hpp"
#include "krylith/error.hpp"

namespace krylith::detail::cuda {
namespace {

/// cuBLAS is loaded at its first use. Linked, it would cost every process 0.1 s and 200 MB, even one that has no GPU.
void* find_function(const char* name) {
  static const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
  static void* const library = dlopen(file.c_str(), RTLD_LAZY);
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr)
    throw DeviceError("can't load " + file + "; add the CUDA toolkit's libraries to LD_LIBRARY_PATH");
  return function;
}

#define KRYLITH_CUBLAS(name) reinterpret_cast<decltype(&name)>(find_function(#name))

void check(cublasStatus_t status, std::string_view activity) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw_failure("cuBLAS", activity, KRYLITH_CUBLAS(cublasGetStatusString)(status),
                status == CUBLAS_STATUS_ALLOC_FAILED);
}

struct Cublas {
  explicit Cublas(const Gpu& gpu) {
    cublasHandle_t created = nullptr;
    check(KRYLITH_CUBLAS(cublasCreate_v2)(&created), "starting");
    handle.reset(created);
    check(KRYLITH_CUBLAS(cublasSetStream_v2)(created, gpu.identity().stream), "taking the stream");
  }

  std::unique_ptr<cublasContext, decltype(&cublasDestroy)> handle{nullptr, KRYLITH_CUBLAS(cublasDestroy_v2)};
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
  call(exec, "scaling", KRYLITH_CUBLAS(cublasScalEx_64), n, &factor, type, aligned(x.data), type, x.stride, type);
}

template <class T>
void Blas<T>::axpy(const Executor& exec, std::int64_t n, T alpha, Column<const T> x, Column<T> y) {
  constexpr cudaDataType type = data_type<T>;
  const Aligned<T> factor{alpha};
  call(exec, "adding vectors", KRYLITH_CUBLAS(cublasAxpyEx_64), n, &factor, type, aligned(x.data), type, x.stride,
       aligned(y.data), type, y.stride, type);
}

template <class T>
T Blas<T>::dot(const Executor& exec, std::int64_t n, Column<const T> x, Column<const T> y) {
  constexpr cudaDataType type = data_type<T>;
  Aligned<T> result{};
  call(exec, "taking a dot product", KRYLITH_CUBLAS(cublasDotcEx_64), n, aligned(x.data), type, x.stride,
       aligned(y.data), type, y.stride, &result, type, type);
  return result.value;
}

template <class T>
Real<T> Blas<T>::norm(const Executor& exec, std::int64_t n, Column<const T> x) {
  constexpr cudaDataType real_type = data_type<Real<T>>;
  Real<T> result = 0;
  call(exec, "taking a norm", KRYLITH_CUBLAS(cublasNrm2Ex_64), n, aligned(x.data), data_type<T>, x.stride, &result,
       real_type, real_type);
  return result;
}

#define KRYLITH_INSTANTIATE(T) template struct Blas<Native<T>>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda
