// Executors, arrays, operators and errors.

#include <cassert>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstdint>
#include <krylith/array.hpp>
#include <krylith/csr.hpp>
#include <krylith/dense.hpp>
#include <krylith/error.hpp>
#include <krylith/executor.hpp>
#include <krylith/operator.hpp>
#include <krylith/scalar.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace kl = krylith;

namespace {

static_assert(kl::Scalar<float> && kl::Scalar<double> && kl::Scalar<std::complex<float>> &&
              kl::Scalar<std::complex<double>>);
static_assert(kl::Index<std::int32_t> && kl::Index<std::int64_t>);
static_assert(std::same_as<kl::Real<std::complex<float>>, float> && std::same_as<kl::Real<double>, double>);
static_assert(kl::is_complex<std::complex<double>> && !kl::is_complex<double>);

template <class... E>
concept Errors = (std::derived_from<E, kl::Error> && ...);

static_assert(std::derived_from<kl::Error, std::runtime_error>);
static_assert(Errors<kl::InvalidArgument, kl::FileError, kl::WriteError, kl::Cancelled, kl::OutOfMemory,
                     kl::DeviceError, kl::RankError>);

void check_error() {
  try {
    kl::Dense<double>::zeros(kl::Executor::cpu(), -1);
    assert(false && "a negative size is refused");
  } catch (const kl::InvalidArgument& error) {
    assert(std::string_view(error.what()).find("-1") != std::string_view::npos);
  }
}

void check_executor() {
  const auto cpu = kl::Executor::cpu(3);
  assert(cpu.name() == "cpu" && cpu.threads() == 3 && cpu.device() == -1 && cpu.stream() == nullptr);
  assert(kl::Executor::reference().name() == "reference" && kl::Executor::reference() != cpu);

  const auto best = kl::Executor::best();
  assert(best.is_gpu() == (kl::Executor::gpu_count() > 0));
  assert(best == (best.is_gpu() ? kl::Executor::cuda(0, nullptr) : kl::Executor::cpu()));
  best.synchronize();
}

void check_array(const kl::Executor& exec) {
  auto array = kl::Array<int>::from_vector(exec, {1, 2, 3, 4});
  assert(array.size() == 4 && array.executor() == exec && !array.read_only());
  assert(array.slice(1, 2).to_vector() == std::vector({2, 3}));
  assert(kl::Array<char>::uninitialized(exec, 5).size() == 5);

  auto on_host = array.to(kl::Executor::cpu());
  const std::span<int> elements = on_host;
  elements[0] = 7;
  assert(on_host.data()[0] == 7 && array.to_vector()[0] == 1);

  const int mine[] = {5, 6};
  const auto view = kl::Array<int>::view(kl::Executor::cpu(), mine, 2, kl::Validate::no);
  assert(view.data() == mine && view.read_only());
}

void check_dense(const kl::Executor& exec) {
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

void check_operator(const kl::Executor& exec) {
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

}  // namespace

int main() {
  const auto exec = kl::Executor::best();
  check_error();
  check_executor();
  check_array(exec);
  check_dense(exec);
  check_operator(exec);
}
