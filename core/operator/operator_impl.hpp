#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/access.hpp"
#include "core/loops/elementwise.hpp"
#include "core/operator/product.hpp"
#include "core/operator/row_statistics.hpp"
#include "core/ranks/row_distribution.hpp"
#include "krylith/operator.hpp"

namespace krylith::detail {

/// What one pass over a square matrix shows.
struct Profile {
  bool hermitian = false;  ///< to rounding
  int diagonal_sign = 0;   ///< 1 or -1 if the real parts of the whole diagonal have that sign

  // Shares of the rows.
  double diffusive = 0;  ///< whose diagonal balances the rest, in which little cancels
  double irregular = 0;  ///< that aren't as long as the one before, as few of a stencil's are
  double leaking = 0;    ///< whose sum isn't zero, as at a wall

  double leak = 0;  ///< the mean of a row's sum over its diagonal, each at most 1
};

/// A matrix whose entries can be looked at. Over several ranks, the count, the profile and the statistics are
/// of them all.
template <class T>
class Entries {
 public:
  virtual std::int64_t count() const = 0;
  virtual void copy_diagonal(T* diagonal) const = 0;
  virtual Profile profile() const = 0;

  /// Stores the inverse of each row's largest magnitude, or 0 for a row that is empty.
  virtual RowStatistics weigh_rows(double* weights) const = 0;

 protected:
  ~Entries() = default;
};

/// What a solver should know of an operator, and above all of a preconditioner.
struct OperatorTraits {
  bool calls_user = false;   ///< a product runs the caller's code
  bool suits_cg = false;     ///< it is Hermitian and definite if A is
  bool is_variable = false;  ///< it isn't linear, as an inner iteration isn't, so the method must be flexible
  bool is_composed = false;  ///< of other operators

  /// It leaves few and slow iterations. A solver then looks at its progress often, and doesn't pack A for one solve.
  bool is_costly = false;

  /// If it has found A singular, how much it magnifies the trace of the null space that rounding leaves in a
  /// recurrence. Otherwise 0.
  double magnification = 0;

  /// An estimate of |A| |M|: the part of A's condition number that it hides from the method.
  double hidden_condition = 1;

  std::vector<std::string> warnings = {};
};

[[noreturn]] void refuse_transpose(std::string_view name);

/// What stands behind an Operator. Only `name` and `multiply` are required: callers have a plain way around each hook.
template <class T>
class OperatorImpl {
 public:
  OperatorImpl(Executor exec, std::int64_t rows, std::int64_t cols)
      : exec_(std::move(exec)), rows_(rows), cols_(cols) {}
  OperatorImpl(const OperatorImpl&) = delete;
  OperatorImpl& operator=(const OperatorImpl&) = delete;
  virtual ~OperatorImpl() = default;

  const Executor& executor() const { return exec_; }
  std::int64_t rows() const { return rows_; }
  std::int64_t cols() const { return cols_; }

  virtual std::string_view name() const = 0;
  virtual void multiply(const Product<T>& product) const = 0;

  /// Several columns. A matrix can do better than one after another.
  virtual void multiply_block(const BlockProduct<T>& product) const {
    for (std::int64_t j = 0; j < product.columns; ++j) multiply(product.column(j));
  }

  /// What a solver should multiply so many columns by at once. Null if one after another is as fast.
  virtual const OperatorImpl* for_columns(std::int64_t /*columns*/) const { return nullptr; }

  /// What `apply` multiplies by. It differs if `multiply` reads a copy of the caller's values that only `refresh`
  /// renews.
  virtual const OperatorImpl* for_apply() const { return this; }

  /// What multiplies by the caller's present values, for a solve that is about to begin. It may read them all.
  virtual const OperatorImpl* for_solve() const { return this; }

  /// A matrix transposed or conjugated, for as long as it lives. Null for other operators.
  virtual const OperatorImpl* in_form(Form /*form*/) const { return nullptr; }

  /// The product with the conjugate transpose. By default it is that of `in_form`, and throws if there is none.
  virtual void multiply_adjoint(const Product<T>& product) const {
    const OperatorImpl* const adjoint = in_form({.transposed = true, .conjugated = is_complex<Public<T>>});
    if (adjoint == nullptr) refuse_transpose(name());
    adjoint->multiply(product);
  }

  /// A plain product with its dots. Returns how many partial sums it wrote, or 0 if it did nothing.
  virtual int multiply_with_dots(const Product<T>& /*product*/, const FusedDots<T>& /*dots*/) const { return 0; }

  /// The same for each of up to `columns_a_pass` columns. Whether it declines must not depend on their number.
  virtual int multiply_block_with_dots(const BlockProduct<T>& /*product*/, const FusedDots<T>& /*dots*/) const {
    return 0;
  }

  /// A product in twice the precision. Returns false if it did nothing.
  virtual bool multiply_precisely(const Product<T, Precise<T>>& /*product*/) const { return false; }

  /// The operator as a diagonal matrix, which a solver can fold into its own passes. It stays valid across `refresh`.
  virtual std::optional<Scaling<T>> as_scaling() const { return std::nullopt; }

  virtual const Entries<T>* entries() const { return nullptr; }

  /// If its rows are split over ranks, all of them multiply together, and `rows` and `cols` count this one's.
  virtual RowDistribution distribution() const { return {.all_rows = rows_}; }

  virtual OperatorTraits traits() const { return {}; }

  /// Recomputes what was derived from a matrix's values.
  virtual void refresh() {}

  /// Packs the matrices that it multiplies by, for many products to come, or frees those copies. That changes their
  /// rounding, so a solver asks it only of a preconditioner of its own.
  virtual void keep_packed(bool /*wanted*/) {}

 private:
  Executor exec_;
  std::int64_t rows_;
  std::int64_t cols_;
};

template <Scalar T>
OperatorImpl<Native<T>>& impl(const Operator<T>& A) {
  return Access::impl(A);
}

}  // namespace krylith::detail
