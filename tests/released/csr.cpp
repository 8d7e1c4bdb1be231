#include <krylith/csr.hpp>

#include <cassert>
#include <cstdint>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  assert(A.row_offsets().to_vector() == std::vector({0, 2, 3}) && A.columns().to_vector() == std::vector({0, 2, 1}));
  assert(A.with_kernel(kl::Kernel::merge).kernel() == kl::Kernel::merge);
  assert(kl::transpose(A).values().to_vector() == std::vector<double>({1, 3, 2}) &&
         kl::conjugate_transpose(A).rows() == 3);

  const kl::Csr<double, std::int64_t> wide = kl::to_csr<std::int64_t>(A);
  assert(wide.columns().to_vector() == std::vector<std::int64_t>({0, 2, 1}));
  assert(kl::Csr<double>::from_arrays(2, 3, A.row_offsets(), A.columns(), A.values()).values().data() ==
         A.values().data());
  assert(kl::Csr<float>::from_vectors(exec, 1, 2, {0, 1}, {1}, {5}).nnz() == 1);

  const int offsets[] = {1, 3, 4};
  const int indices[] = {1, 3, 2};
  double values[] = {1, 2, 3};
  const auto cpu = kl::Executor::cpu();
  const auto view = kl::Csr<double>::view(cpu, 2, 3, offsets, indices, values, kl::IndexBase::one, kl::Validate::yes);
  assert(view.values().data() == values && view.to(exec).columns().to_vector() == A.columns().to_vector());
  assert(kl::Csr<double>::from_csc(cpu, 3, 2, offsets, indices, values, kl::IndexBase::one).columns().to_vector() ==
         std::vector({0, 1, 0}));
}
