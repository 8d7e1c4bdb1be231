#include <thrust/iterator/permutation_iterator.h>

#include <cub/device/device_segmented_reduce.cuh>

#include "krylith/semiring.cuh"
#include "xor_products.hpp"

namespace bench {
namespace {

using Xor = kl::wordwise<std::bit_xor<>>;

template <class T>
XorProduct segmented_reduce(const kl::Pattern<>& A) {
  const auto run = [&A](void* scratch, std::size_t& bytes, const std::uint64_t* x, std::uint64_t* y) {
    const auto terms = thrust::make_permutation_iterator(reinterpret_cast<const T*>(x), A.columns().data());
    const std::int32_t* offsets = A.row_offsets().data();
    const cudaError_t status =
        cub::DeviceSegmentedReduce::Reduce(scratch, bytes, terms, reinterpret_cast<T*>(y), static_cast<int>(A.rows()),
                                           offsets, offsets + 1, Xor{}, T{}, A.executor().stream());
    if (status != cudaSuccess) throw kl::DeviceError(std::string("CUB failed: ") + cudaGetErrorString(status));
  };
  std::size_t bytes = 0;
  run(nullptr, bytes, nullptr, nullptr);
  auto scratch = kl::Array<std::byte>::uninitialized(A.executor(), static_cast<std::int64_t>(bytes) + 1);
  return [=](const std::uint64_t* x, std::uint64_t* y) mutable { run(scratch.data(), bytes, x, y); };
}

template <class T>
XorContenders contenders(const kl::Pattern<>& A) {
  return {segmented_reduce<T>(A), mode_of<T>(kl::PatternProduct<T, Xor>(A))};
}

}  // namespace

XorContenders cuda_xor_contenders(const kl::Pattern<>& A, int words) {
  return words == 1 ? contenders<Bits<1>>(A) : (words == 4 ? contenders<Bits<4>>(A) : contenders<Bits<8>>(A));
}

}  // namespace bench
