// Sparse times dense, with and without a transpose, and dense times sparse.

#include <iostream>
#include <krylith/krylith.hpp>
#include <vector>

namespace kl = krylith;

namespace {

/// Prints C, and returns whether it holds `expected`, row after row.
bool show(const char* name, const kl::Dense<double>& C, const std::vector<double>& expected) {
  const std::vector<double> by_row = C.transposed().to_vector();
  std::cout << name << " =";
  for (std::int64_t k = 0; k < std::ssize(by_row); ++k) std::cout << (k % C.cols() == 0 ? "\n  " : " ") << by_row[k];
  std::cout << '\n';
  return by_row == expected;
}

}  // namespace

int main() {
  const auto exec = kl::Executor::best();

  // 1 0 2
  // 0 3 0
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});

  // A row-major 3 x 2 block with the leading dimension 4, as a part of a larger array would have.
  const auto memory = kl::Array<double>::from_vector(exec, {1, 2, 0, 0, 3, 4, 0, 0, 5, 6, 0, 0});
  const auto B = kl::Dense<double>::view(exec, memory.data(), 3, 2, kl::Strides{.row = 4, .col = 1});

  auto C = kl::Dense<double>::filled(exec, 2, 2, 100.0);
  A.apply(2.0, B, 1.0, C);
  bool right = show("C = 2 A B + C", C, {122, 128, 118, 124});

  // The first product with a transpose builds one, and later ones reuse it.
  auto D = kl::Dense<double>::zeros(exec, 3, 2);
  A.apply(C, D, kl::Op::transpose);
  right &= show("D = A^T C", D, {122, 128, 354, 372, 244, 256});

  auto E = kl::Dense<double>::zeros(exec, 3, 3);
  A.apply_right(B, E);
  right &= show("E = B A", E, {1, 6, 2, 3, 12, 6, 5, 18, 10});
  return right ? 0 : 1;
}
