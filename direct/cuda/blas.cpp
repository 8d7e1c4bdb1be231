#include "direct/cuda/blas.hpp"

#include <cublas_v2.h>

#include "core/cuda/backend.hpp"
#include "core/cuda/find_function.hpp"
#include "core/cuda/library_types.hpp"
#include "core/instantiate.hpp"

namespace krylith::detail::multifrontal::on_gpu {
namespace {

/// It is loaded at its first use, since a linked copy would clash with PyTorch's.
cuda::Library cublas_library() { return {"libcublas.so." + std::to_string(CUBLAS_VER_MAJOR), "nvidia-cublas"}; }

#define KRYLITH_CUBLAS(name) KRYLITH_FUNCTION_IN(cublas_library(), name)

void check(cublasStatus_t status, std::string_view activity) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  cuda::throw_failure("cuBLAS", activity, KRYLITH_CUBLAS(cublasGetStatusString)(status),
                      status == CUBLAS_STATUS_ALLOC_FAILED);
}

struct Cublas {
  explicit Cublas(const cuda::Gpu& gpu) {
    const auto destroy = KRYLITH_CUBLAS(cublasDestroy_v2);
    cublasHandle_t made = nullptr;
    check(KRYLITH_CUBLAS(cublasCreate_v2)(&made), "setting up");
    handle = {made, [=, device = gpu.identity().device](cublasHandle_t done) {
                cuda::free_on(device, [=] { destroy(done); });
              }};
    check(KRYLITH_CUBLAS(cublasSetStream_v2)(made, gpu.identity().stream), "taking the stream");
  }

  std::shared_ptr<cublasContext> handle;
};

}  // namespace

template <class F>
void subtract_product(const Executor& exec, const DenseProduct<F>& product) {
  constexpr cudaDataType type = cuda::data_type<F>;
  const cuda::Aligned<F> minus_one{F{-1}};
  const cuda::Aligned<F> one{F{1}};
  cuda::gpu(exec).with<Cublas>([&](const Cublas& cublas) {
    check(KRYLITH_CUBLAS(cublasGemmEx_64)(cublas.handle.get(), CUBLAS_OP_N, CUBLAS_OP_T, product.rows, product.columns,
                                          product.depth, &minus_one, product.A, type, product.pitch_of_A, product.B,
                                          type, product.pitch_of_B, &one, product.C, type, product.pitch_of_C,
                                          std::is_same_v<Real<F>, float> ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F,
                                          CUBLAS_GEMM_DEFAULT),
          "updating a front");
  });
}

#define KRYLITH_INSTANTIATE(T) template void subtract_product(const Executor&, const DenseProduct<Native<T>>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal::on_gpu
