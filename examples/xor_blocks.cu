// A matrix over GF(2) times 256 vectors at once, as in block Lanczos. A kernel of our own then reads y where it lies.

#include <cstdint>
#include <iostream>
#include <krylith/gallery.hpp>
#include <krylith/semiring.cuh>
#include <vector>

namespace kl = krylith;

namespace {

struct Bits {
  std::uint64_t words[4];
};

__global__ void count_ones(const Bits* y, int size, unsigned long long* ones) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= size) return;
  for (const std::uint64_t word : y[i].words) atomicAdd(ones, __popcll(word));
}

}  // namespace

int main() try {
  if (kl::Executor::gpu_count() == 0) {
    std::cout << "This example needs a GPU.\n";
    return 77;
  }
  constexpr int n = 100'000;
  const auto exec = kl::Executor::cuda();
  const kl::Pattern<> A = kl::gallery_pattern("sieve", n, exec);  // or Pattern<>::view, of your own arrays
  const auto product = kl::pack(kl::PatternProduct<Bits, kl::wordwise<std::bit_xor<>>>(A));
  std::cout << product.describe() << '\n';

  const auto x = kl::Array<Bits>::from_vector(exec, std::vector<Bits>(n, Bits{{1, 1, 1, 1}}));
  auto y = kl::Array<Bits>::uninitialized(exec, n);
  product.apply(x, y);  // or std::span(pointer, size), for memory from cudaMalloc

  auto ones = kl::Array<unsigned long long>::from_vector(exec, {0});
  count_ones<<<(n + 255) / 256, 256, 0, exec.stream()>>>(y.data(), n, ones.data());
  const unsigned long long counted = ones.to_vector()[0];

  // With this x, a row has four ones if its length is odd.
  const std::vector<int> offsets = A.row_offsets().to_vector();
  unsigned long long expected = 0;
  for (int i = 0; i < n; ++i) expected += (offsets[i + 1] - offsets[i]) % 2 == 1 ? 4 : 0;
  std::cout << "y has " << counted << " ones, and should have " << expected << ".\n";
  return counted == expected ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
