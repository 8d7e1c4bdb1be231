#include <krylith/sparse.hpp>

#include <cassert>
#include <krylith/csr.hpp>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  kl::Sparse<double> any = A;
  assert(any.format() == kl::Format::csr && any.nnz() == 3 && any.bytes() == 48 && !any.describe().empty());

  kl::scale(2, kl::Dense<double>::view(exec, any.values().data(), any.nnz()));
  assert(A.values().to_vector() == std::vector<double>({2, 4, 6}));
}
