#include <krylith/operator.hpp>

#include <cassert>
#include <krylith/csr.hpp>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();

  kl::Operator<double> triple(exec, 2, 2, [](const kl::Dense<double>& x, kl::Dense<double>& y) {
    kl::copy(x, y);
    kl::scale(3, y);
  });
  assert(triple.rows() == 2 && triple.cols() == 2 && triple.name() == "callable" && triple.executor() == exec);
  triple.refresh();

  const auto x = kl::Dense<double>::from_vector(exec, {1, 2});
  const auto y = x.clone();
  triple.apply(2, x, -1, y);
  assert(y.to_vector() == std::vector<double>({5, 10}));

  const kl::Operator<double> A = kl::Csr<double>::from_triplets(exec, 2, 2, {{0, 1, 1}});
  A.apply(x, y, kl::Op::transpose);
  assert(y.to_vector() == std::vector<double>({0, 1}));
  A.apply_right(x.transposed(), y.transposed(), kl::Op::conjugate_transpose);
  assert(y.to_vector() == std::vector<double>({2, 0}));
}
