#include <krylith/packed.hpp>

#include <cassert>
#include <krylith/csr.hpp>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  kl::Packed<double> P = kl::pack(A);
  assert(P.nnz() == 3 && P.bytes() > 0 && P.name() == "packed" && !P.describe().empty());

  kl::scale(2, kl::Dense<double>::view(exec, A.values().data(), A.nnz()));
  P.refresh();
  const auto y = kl::Dense<double>::zeros(exec, 2);
  P.apply(kl::Dense<double>::from_vector(exec, {1, 10, 100}), y);
  assert(y.to_vector() == std::vector<double>({402, 60}));
}
