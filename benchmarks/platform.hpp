#pragma once

#include <functional>
#include <memory>
#include <string>

#include "krylith/csr.hpp"
#include "krylith/dense.hpp"

namespace kl = krylith;

namespace bench {

using Matrix = kl::Csr<double>;
using Vector = kl::Dense<double>;

/// y = A x, for some A.
using Product = std::function<void(const Vector& x, Vector& y)>;

/// What differs between a GPU and the host: the clock, and the libraries that Krylith is measured against.
class Platform {
 public:
  virtual ~Platform() = default;

  /// The hardware and the libraries' versions, in a line.
  virtual std::string describe() const = 0;

  /// How long `work` takes, with all that it enqueues.
  virtual double seconds(const std::function<void()>& work) const = 0;

  /// The baseline's product, prepared for vectors like x and y. A must outlive it.
  virtual Product product(const Matrix& A, const Vector& x, Vector& y) const = 0;

  // Each of these is one library call.
  virtual double dot(const Vector& x, const Vector& y) const = 0;
  virtual double norm(const Vector& x) const = 0;
  virtual void copy(const Vector& x, Vector& y) const = 0;                       ///< y = x
  virtual void axpy(double alpha, const Vector& x, Vector& y) const = 0;         ///< y = alpha x + y
  virtual void multiply(const Vector& d, const Vector& x, Vector& y) const = 0;  ///< y = diag(d) x
};

/// Eigen and the steady clock.
std::unique_ptr<Platform> host_platform(const kl::Executor& exec);

/// cuSPARSE, cuBLAS and device events. Only in a build with CUDA.
std::unique_ptr<Platform> cuda_platform(const kl::Executor& exec);

}  // namespace bench
