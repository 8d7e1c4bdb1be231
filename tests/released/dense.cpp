#include <krylith/dense.hpp>

#include <cassert>
#include <cmath>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();

  const auto X = kl::Dense<double>::from_vector(exec, {3, 4, 1, 2}, 2);
  assert(X.rows() == 2 && X.cols() == 2 && X.executor() == exec);
  assert(X.transposed().to_vector() == std::vector<double>({3, 1, 4, 2}));
  assert(std::abs(kl::norm(X.column(0)) - 5) < 1e-14 && kl::dot(X.column(0), X.column(1)) == 11);

  auto y = kl::Dense<double>::uninitialized(exec, 2);
  kl::fill(y, 1);
  kl::axpy(2, X.column(0), y);
  kl::scale(-1, y);
  assert(y.clone().to_vector() == std::vector<double>({-7, -9}));
  kl::copy(kl::Dense<double>::zeros(exec, 2), y);
  assert(y.to_vector() == kl::Dense<double>::filled(exec, 2, 0).to_vector());

  const float by_rows[] = {1, 2, 3, 4};
  const auto view = kl::Dense<float>::view(kl::Executor::cpu(), by_rows, 2, 2, kl::Strides{.row = 2, .col = 1});
  assert(view.data() == by_rows && view.read_only() && view.strides().row == 2);
  assert(view.to(exec).to_vector() == std::vector<float>({1, 3, 2, 4}));
}
