#include "baselines/xor_products.hpp"
#include "krylith/semiring.hpp"

namespace bench {
namespace {

template <int count>
XorContenders contenders(const kl::Pattern<>& A) {
  const auto plain_loop = [&A](const std::uint64_t* x, std::uint64_t* y) {
    const std::int32_t* offsets = A.row_offsets().data();
    const std::int32_t* columns = A.columns().data();
#pragma omp parallel for num_threads(A.executor().threads()) schedule(dynamic, 64)
    for (std::int64_t row = 0; row < A.rows(); ++row) {
      std::array<std::uint64_t, count> sum{};
      for (std::int32_t k = offsets[row]; k < offsets[row + 1]; ++k) {
        for (int w = 0; w < count; ++w) sum[w] ^= x[std::int64_t{columns[k]} * count + w];
      }
      std::ranges::copy(sum, y + row * count);
    }
  };
  return {plain_loop, mode_of<Bits<count>>(kl::PatternProduct<Bits<count>, kl::wordwise<std::bit_xor<>>>(A))};
}

}  // namespace

XorContenders host_xor_contenders(const kl::Pattern<>& A, int words) {
  return words == 1 ? contenders<1>(A) : (words == 4 ? contenders<4>(A) : contenders<8>(A));
}

}  // namespace bench
