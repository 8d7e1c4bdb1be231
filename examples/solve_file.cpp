// Solves a system from files, on the GPU if there is one:
//
//     solve_file examples/rod.mtx examples/rod_b.mtx x.mtx

#include <iostream>
#include <krylith/krylith.hpp>

namespace kl = krylith;

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::cerr << "usage: solve_file MATRIX RHS SOLUTION\n";
    return 2;
  }
  const auto exec = kl::Executor::best();
  const auto A = kl::read_matrix<double>(argv[1], exec);
  const auto b = kl::read_dense<double>(argv[2], exec);

  auto x = kl::Dense<double>::zeros(exec, A.cols(), b.cols());  // the guess, then the answer
  const kl::Result result = kl::solve(A, b, x);
  std::cout << result << '\n';

  kl::write_dense(argv[3], x);
  return result.converged() ? 0 : 1;
} catch (const kl::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
