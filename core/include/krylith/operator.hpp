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

/// What stands in a product for a matrix A.
enum class Op { none, transpose, conjugate_transpose };

/// A linear map: a matrix, a preconditioner, or the caller's function. A cheap shared handle.
template <Scalar T>
class Operator {
 public:
  /// Writes y = A x. It is given one contiguous column at a time, and on a GPU it enqueues on the executor's stream.
  using Function = std::function<void(const Dense<T>& x, Dense<T>& y)>;

  /// What else an operator of your own may be able to do.
  struct Hooks {
    Function adjoint = nullptr;               ///< writes y = A^H x, which for a real A is its transpose times x
    std::function<void()> refresh = nullptr;  ///< is called by `refresh`, and by that of a solver that uses it
  };

  Operator(const Executor& exec, std::int64_t rows, std::int64_t cols, Function function);
  Operator(const Executor& exec, std::int64_t rows, std::int64_t cols, Function function, Hooks hooks);

  const Executor& executor() const;
  std::int64_t rows() const;
  std::int64_t cols() const;

  /// One word for what this is, such as "csr", "jacobi" or "callable".
  std::string name() const;

  /// y = op(A) x, for one column or several. On a GPU this only enqueues.
  /// At the first `op`, a matrix builds a transposed copy of itself, which it keeps up to date.
  void apply(const Dense<T>& x, Dense<T> y, Op op = Op::none) const;

  /// y = alpha op(A) x + beta y. With beta = 0, y is not read.
  void apply(T alpha, const Dense<T>& x, T beta, Dense<T> y, Op op = Op::none) const;

  /// y = x op(A), for one row or several. It is the transpose of a product with A on the left.
  void apply_right(const Dense<T>& x, Dense<T> y, Op op = Op::none) const;

  /// y = alpha x op(A) + beta y.
  void apply_right(T alpha, const Dense<T>& x, T beta, Dense<T> y, Op op = Op::none) const;

  /// Renews a preconditioner or a packed matrix after the matrix's values have changed in place, for everyone who
  /// shares it. No other thread may be using it meanwhile. It reaches every part of a composed operator.
  void refresh();

 protected:
  explicit Operator(std::shared_ptr<detail::OperatorImpl<detail::Native<T>>> impl);

 private:
  friend struct detail::Access;

  std::shared_ptr<detail::OperatorImpl<detail::Native<T>>> impl_;
};

}  // namespace krylith
