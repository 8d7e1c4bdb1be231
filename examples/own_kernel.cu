// A CUDA kernel of your own on ELL's arrays: checked and timed beside Krylith's and cuSPARSE, then used by CG.

#include <iostream>
#include <krylith/krylith.hpp>

namespace kl = krylith;

namespace {

__global__ void multiply_ell(int rows, int width, const int* columns, const double* values, const double* x,
                             double* y) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i >= rows) return;
  double sum = 0;
  for (int slot = i; slot < rows * width && columns[slot] >= 0; slot += rows) sum += values[slot] * x[columns[slot]];
  y[i] = sum;
}

}  // namespace

int main() {
  if (kl::Executor::gpu_count() == 0) {
    std::cout << "This example needs a GPU.\n";
    return 77;
  }
  const auto exec = kl::Executor::cuda();
  const auto A = kl::gallery<double>("diffusion7", 100, exec);
  const auto E = kl::to_ell(A);

  const kl::Operator<double> mine(exec, A.rows(), A.cols(), [&](const kl::Dense<double>& x, kl::Dense<double>& y) {
    const int rows = static_cast<int>(E.rows());
    multiply_ell<<<(rows + 255) / 256, 256, 0, exec.stream()>>>(rows, static_cast<int>(E.width()), E.columns().data(),
                                                                E.values().data(), x.data(), y.data());
  });

  const kl::Benchmark results = kl::benchmark(A, {{.name = "mine", .product = mine, .bytes = E.bytes()}});
  std::cout << results << '\n';

  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1.0);
  auto x = kl::Dense<double>::zeros(exec, A.cols());
  const kl::Result result = kl::Cg<double>(mine, kl::jacobi(A)).solve(b, x);
  std::cout << result << '\n';
  return results.passed() && result.converged() ? 0 : 1;
}
