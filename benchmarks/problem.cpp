#include "problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <random>
#include <string_view>
#include <vector>

#include "krylith/error.hpp"
#include "krylith/gallery.hpp"
#include "krylith/io.hpp"

namespace bench {
namespace {

Matrix read(const std::string& path, const kl::Executor& exec) {
  const kl::InputFile file(path);
  if (file.is_complex()) throw kl::InvalidArgument(path + " is complex, and the benchmarks take only real matrices");
  return file.read_matrix<double>(exec);
}

Matrix generate_or_read(std::string_view name, const kl::Executor& exec) {
  constexpr std::string_view prefix = "gallery:";  // as the krylith command spells it
  const std::string_view rest = name.starts_with(prefix) ? name.substr(prefix.size()) : name;
  const auto colon = rest.find(':');
  if (colon == std::string_view::npos || std::filesystem::exists(name)) return read(std::string(name), exec);

  std::int64_t size = 0;
  const std::string_view digits = rest.substr(colon + 1);
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size);
  if (error != std::errc{} || end != digits.end()) {
    throw kl::InvalidArgument(std::string(name) + " is neither a file nor a gallery matrix, such as diffusion7:100");
  }
  return kl::gallery<double>(rest.substr(0, colon), size, exec);
}

}  // namespace

Problem Problem::load(const std::string& name, const kl::Executor& exec) {
  // The reference executor would make the matrix on one thread.
  const Matrix host = generate_or_read(name, kl::Executor::cpu());
  if (host.nnz() == 0) throw kl::InvalidArgument(name + " has no entries, so there is nothing to time");
  const Matrix reference =
      Matrix::view(kl::Executor::reference(), host.rows(), host.cols(), host.row_offsets().data(),
                   host.columns().data(), host.values().data(), kl::IndexBase::zero, kl::Validate::no);
  return {.name = std::filesystem::path(name).filename(),
          .A = exec.is_gpu() ? host.to(exec) : host,
          .reference = reference,
          .host = host};
}

Matrix made_anew(const Matrix& A) {
  return Matrix::from_arrays(A.rows(), A.cols(), A.row_offsets(), A.columns(), A.values(), kl::Validate::no);
}

Vector known_solution(std::int64_t size) {
  std::vector<double> x(size);
  for (std::int64_t i = 0; i < size; ++i) x[i] = 1 + std::sin(static_cast<double>(i + 1)) / 2;
  return Vector::from_vector(kl::Executor::reference(), std::move(x));
}

Vector random_vector(std::int64_t size, unsigned seed) {
  std::mt19937_64 engine(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<double> values(size);
  std::ranges::generate(values, [&] { return uniform(engine); });
  return Vector::from_vector(kl::Executor::reference(), std::move(values));
}

Vector operator*(const Matrix& A, const Vector& x) {
  auto y = Vector::uninitialized(A.executor(), A.rows());
  A.apply(x, y);
  return y;
}

Vector operator-(const Vector& x, const Vector& y) {
  Vector difference = x.clone();
  kl::axpy(-1.0, y, difference);
  return difference;
}

std::string check_product(const Vector& y, const Vector& expected) {
  // Summing a row of n entries in another order moves it by about 1e-16 sqrt(n).
  constexpr double tolerance = 1e-12;
  const double error = kl::norm(y.to(expected.executor()) - expected) / kl::norm(expected);
  return error <= tolerance ? "" : fmt::format("the product differs from the reference by {:.1e}", error);
}

}  // namespace bench
