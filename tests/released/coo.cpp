#include <krylith/coo.hpp>

#include <cassert>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();

  const auto A = kl::Coo<double>::from_vectors(exec, 2, 3, {1, 0, 0}, {1, 0, 2}, {3, 1, 2});
  const kl::Coo<double> sorted = kl::to_coo(A);
  assert(!A.sorted_by_row() && sorted.sorted_by_row() && sorted.row_indices().to_vector() == std::vector({0, 0, 1}));

  const auto shared = kl::Coo<double>::from_arrays(2, 3, A.row_indices(), A.columns(), A.values());
  const auto view = kl::Coo<double>::view(exec, 2, 3, 3, A.row_indices().data(), A.columns().data(), A.values().data());
  assert(shared.values().data() == view.values().data());
  assert(kl::to_csr(kl::transpose(view.to(kl::Executor::cpu()))).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::conjugate_transpose(view).rows() == 3);
}
