#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/timing.hpp"
#include "krylith/bsr.hpp"
#include "krylith/coo.hpp"
#include "krylith/sell.hpp"

namespace kl = krylith;

namespace bench {

using kl::detail::median_seconds;
using kl::detail::median_seconds_back_to_back;

using Matrix = kl::Csr<double>;
using Vector = kl::Dense<double>;

/// y = A x, for some A.
using Product = std::function<void(const Vector& x, Vector& y)>;

/// A matrix in one of the formats that cuSPARSE has too.
using Shared = std::variant<Matrix, kl::Coo<double>, kl::Sell<double>, kl::Bsr<double>>;

struct Algorithm {
  std::string name;
  Product product;
};

/// A way to compute A A. It gives nothing if it lacks the memory, or refuses a matrix so large.
struct Squaring {
  std::string name;
  std::function<std::optional<Matrix>()> square;
};

/// What differs between a GPU and the host: the libraries that Krylith is measured against.
class Platform {
 public:
  virtual ~Platform() = default;

  /// The hardware and the libraries' versions, in a line.
  virtual std::string describe() const = 0;

  /// The baseline's product, prepared for vectors like x and y. A must outlive it.
  virtual Product product(const Matrix& A, const Vector& x, Vector& y) const = 0;

  /// Each way that the baseline has to multiply A, in A's own format, by this very x into this very y.
  virtual std::vector<Algorithm> algorithms(const Shared& A, const Vector& x, Vector& y) const = 0;

  /// Each way that the baseline has to square A, pattern and values.
  virtual std::vector<Squaring> squarings(const Matrix& A) const = 0;

  // Each of these is one library call.
  virtual double dot(const Vector& x, const Vector& y) const = 0;
  virtual double norm(const Vector& x) const = 0;
  virtual void copy(const Vector& x, Vector& y) const = 0;                       ///< y = x
  virtual void axpy(double alpha, const Vector& x, Vector& y) const = 0;         ///< y = alpha x + y
  virtual void multiply(const Vector& d, const Vector& x, Vector& y) const = 0;  ///< y = diag(d) x
};

/// Eigen.
std::unique_ptr<Platform> host_platform(const kl::Executor& exec);

/// cuSPARSE and cuBLAS. Only in a build with CUDA.
std::unique_ptr<Platform> cuda_platform(const kl::Executor& exec);

}  // namespace bench
