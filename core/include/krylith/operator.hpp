#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "krylith/dense.hpp"
#include "krylith/executor.hpp"
#include "krylith/scalar.hpp"

namespace krylith {
namespace detail {
template <class T>
class OperatorImpl;
}

/// A linear map: a matrix, a preconditioner, or the caller's function. A cheap shared handle.
template <Scalar T>
class Operator {
 public:
  /// Writes y = A x. It is given one contiguous column at a time, and on a GPU it enqueues on the executor's stream.
  using Function = std::function<void(const Dense<T>& x, Dense<T>& y)>;

  Operator(const Executor& exec, std::int64_t rows, std::int64_t cols, Function function);

  const Executor& executor() const;
  std::int64_t rows() const;
  std::int64_t cols() const;

  /// One word for what this is, such as "csr", "jacobi" or "callable".
  std::string name() const;

  /// y = A x, for one column or several. On a GPU this only enqueues.
  void apply(const Dense<T>& x, Dense<T> y) const;

  /// y = alpha A x + beta y. With beta = 0, y is not read.
  void apply(T alpha, const Dense<T>& x, T beta, Dense<T> y) const;

  /// Renews a preconditioner after its matrix's values have changed in place, for everyone who shares it.
  /// No other thread may be using it meanwhile. Other operators have nothing to renew.
  void refresh();

 protected:
  explicit Operator(std::shared_ptr<detail::OperatorImpl<detail::Native<T>>> impl);

 private:
  friend struct detail::Access;

  std::shared_ptr<detail::OperatorImpl<detail::Native<T>>> impl_;
};

}  // namespace krylith
