#include <krylith/pattern.hpp>

#include <cassert>
#include <cstdint>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  const kl::Pattern<> P = kl::pattern_of(A);
  assert(P.rows() == 2 && P.cols() == 3 && P.nnz() == 3 && P.bytes() == 24 && P.executor() == exec);
  assert(kl::transpose(P).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::Pattern<>::view(exec, 2, 3, P.row_offsets().data(), P.columns().data()).columns().data() ==
         A.columns().data());
  assert(kl::Pattern<>::from_arrays(2, 3, P.row_offsets(), P.columns()).nnz() == 3);

  const auto wide = kl::Pattern<std::uint64_t>::from_vectors(exec, 1, 5, {0, 1}, {4});
  assert(wide.to(kl::Executor::cpu()).columns().data()[0] == std::uint32_t{4});
}
