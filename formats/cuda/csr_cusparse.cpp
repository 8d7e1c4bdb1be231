#include <cusparse.h>

#include <optional>
#include <string>

#include "core/cuda/backend.hpp"
#include "core/cuda/find_function.hpp"
#include "core/cuda/library_types.hpp"
#include "core/instantiate.hpp"
#include "core/operator/contiguous.hpp"
#include "formats/kernels/kernel_choice.hpp"
#include "formats/kernels/product_kernel.hpp"

namespace krylith::detail::cuda {
namespace {

/// It is loaded at its first use. A process holds only one, so a linked copy would replace PyTorch's, or fail to load
/// beside an older one.
Library cusparse_library() { return {"libcusparse.so." + std::to_string(CUSPARSE_VER_MAJOR), "nvidia-cusparse"}; }

#define KRYLITH_CUSPARSE(name) KRYLITH_FUNCTION_IN(cusparse_library(), name)

void check(cusparseStatus_t status, std::string_view activity) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  throw_failure("cuSPARSE", activity, KRYLITH_CUSPARSE(cusparseGetErrorString)(status),
                status == CUSPARSE_STATUS_ALLOC_FAILED);
}

/// Owns what `create` makes on a GPU from the arguments.
template <class Object, class Destroy, class... Parameters>
std::shared_ptr<Object> owned(int device, cusparseStatus_t (*create)(Object**, Parameters...), Destroy destroy,
                              std::type_identity_t<Parameters>... arguments) {
  const DeviceScope scope(device);
  Object* object = nullptr;
  check(create(&object, arguments...), "setting up");
  return {object, [=](Object* done) { free_on(device, [=] { destroy(done); }); }};
}

struct Cusparse {
  explicit Cusparse(const Gpu& gpu)
      : handle(owned(gpu.identity().device, KRYLITH_CUSPARSE(cusparseCreate), KRYLITH_CUSPARSE(cusparseDestroy))) {
    check(KRYLITH_CUSPARSE(cusparseSetStream)(handle.get(), gpu.identity().stream), "taking the stream");
  }

  std::shared_ptr<cusparseContext> handle;
};

template <class T, class I>
class CusparseKernel final : public ProductKernel<T> {
 public:
  CusparseKernel(const Executor& exec, const CsrView<T, I>& A)
      : exec_(exec),
        A_(A),
        precise_(make_merge_kernel(exec, A)),
        matrix_(owned(exec.device(), KRYLITH_CUSPARSE(cusparseCreateConstCsr), KRYLITH_CUSPARSE(cusparseDestroySpMat),
                      A.rows, A.cols, A.nnz, A.offsets, A.columns, aligned(A.values), index_type, index_type,
                      CUSPARSE_INDEX_BASE_ZERO, data_type<T>)) {}

  void multiply(const Product<T>& product) const override {
    if (product.x.stride == 1 && product.y.stride == 1) {
      return run(product.alpha, product.x.data, product.beta, product.y.data);
    }
    multiply_contiguously(exec_, A_.rows, A_.cols, product, [this](const T* x, T* y) { run(1, x, 0, y); });
  }

  /// cuSPARSE accumulates only in the matrix's own precision.
  void multiply_precisely(const Product<T, Precise<T>>& product) const override {
    precise_->multiply_precisely(product);
  }

 private:
  static constexpr cusparseIndexType_t index_type = sizeof(I) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;

  void run(T alpha, const T* x, T beta, T* y) const {
    gpu(exec_).with<Cusparse>([&](const Cusparse& cusparse) {
      const auto call = [&, factors = std::array<Aligned<T>, 2>{alpha, beta}](auto function, auto last) {
        check(function(cusparse.handle.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &factors[0], matrix_.get(), x_.get(),
                       &factors[1], y_.get(), data_type<T>, CUSPARSE_SPMV_CSR_ALG1, last),
              "multiplying");
      };
      point(x_, A_.cols, const_cast<T*>(x));
      point(y_, A_.rows, y);
      if (!buffer_) {
        std::size_t bytes = 0;
        call(KRYLITH_CUSPARSE(cusparseSpMV_bufferSize), &bytes);
        auto buffer = Array<std::byte>::uninitialized(exec_, static_cast<std::int64_t>(bytes));
        // The process may have loaded a cuSPARSE from before this optional step.
        if (void* const preprocess = find_function(cusparse_library(), "cusparseSpMV_preprocess"))
          call(reinterpret_cast<decltype(&cusparseSpMV_preprocess)>(preprocess), buffer.data());
        buffer_ = std::move(buffer);
      }
      call(KRYLITH_CUSPARSE(cusparseSpMV), buffer_->data());
    });
  }

  void point(std::shared_ptr<cusparseDnVecDescr>& vector, std::int64_t size, T* data) const {
    if (!vector)
      vector = owned(exec_.device(), KRYLITH_CUSPARSE(cusparseCreateDnVec), KRYLITH_CUSPARSE(cusparseDestroyDnVec),
                     size, aligned(data), data_type<T>);
    check(KRYLITH_CUSPARSE(cusparseDnVecSetValues)(vector.get(), aligned(data)), "describing a vector");
  }

  Executor exec_;
  CsrView<T, I> A_;
  KernelPtr<T> precise_;
  std::shared_ptr<const cusparseSpMatDescr> matrix_;

  // Made by the first product, and guarded by the lock on the cuSPARSE handle.
  mutable std::shared_ptr<cusparseDnVecDescr> x_;
  mutable std::shared_ptr<cusparseDnVecDescr> y_;
  mutable std::optional<Array<std::byte>> buffer_;
};

}  // namespace

template <class T, class I>
KernelPtr<T> make_cusparse_kernel(const Executor& exec, const CsrView<T, I>& A) {
  if (!cusparse_takes(A.rows, A.cols, A.nnz)) return make_merge_kernel(exec, A);
  return std::make_unique<CusparseKernel<T, I>>(exec, A);
}

#define KRYLITH_INSTANTIATE(T, I) \
  template KernelPtr<Native<T>> make_cusparse_kernel(const Executor&, const CsrView<Native<T>, I>&);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::cuda
