#pragma once

#include <memory>

#include "formats/packed/packed_impl.hpp"
#include "krylith/solve_options.hpp"
#include "solvers/operands/method_matrix.hpp"

namespace krylith::detail {

enum class Outlook { one_solve, many_solves };

/// What a method multiplies by where packing is involved: the packed copy if that has the matrix's current values, and
/// otherwise the matrix.
template <class T>
class Packing final : public MethodMatrix<T> {
 public:
  /// Null unless the caller has packed A, or packing it is allowed and should pay.
  static std::unique_ptr<Packing> of(const Operator<Public<T>>& A, const SolveOptions& options,
                                     const OperatorImpl<T>& M, Outlook outlook = Outlook::one_solve);

  /// A must outlive this. Without a copy of its own, A is the caller's packed matrix, or memory has run short.
  Packing(const OperatorImpl<T>& A, PackedPtr<T> own);

  /// A stale copy of its own is refreshed. The caller's may be in use elsewhere, and is passed over.
  void follow_values() override;
  bool release() override;

  /// What multiplies until the next `follow_values` or `release`.
  const OperatorImpl<T>& current() const { return *current_; }

  std::string_view name() const override { return current_->name(); }
  void multiply(const Product<T>& product) const override { current_->multiply(product); }
  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    return current_->multiply_with_dots(product, dots);
  }
  const OperatorImpl<T>* for_columns(std::int64_t columns) const override {
    return columns == 1 ? current_ : current_->for_columns(columns);
  }
  OperatorTraits traits() const override { return {.warnings = warnings()}; }

 private:
  std::vector<std::string> warnings() const;

  const OperatorImpl<T>& A_;
  PackedPtr<T> own_;
  const OperatorImpl<T>* current_;
};

}  // namespace krylith::detail
