#include "solvers/operands/adjoint.hpp"

#include <algorithm>
#include <limits>

#include "core/instantiate.hpp"
#include "krylith/compose.hpp"
#include "preconditioners/simple/diagonal_operator.hpp"
#include "solvers/operands/equilibration_steps.hpp"
#include "solvers/operands/matrix_steps.hpp"

namespace krylith::detail {
namespace {

/// Beside an infinite norm, any gradient would pass for zero.
double finite_norm(long double norm) {
  return static_cast<double>(std::min<long double>(norm, std::numeric_limits<double>::max()));
}

}  // namespace

template <Scalar T>
Adjoint<T>::Adjoint(const Operator<T>& A)
    : A_(A),
      stored_(impl(A).entries() != nullptr ? std::make_unique<Stored>(A) : nullptr),
      matrix_(stored_ ? csr_around(stored_->pattern, stored_->values) : adjoint(A)) {
  if (!stored_) estimate_norm();
}

template <Scalar T>
void Adjoint<T>::follow_entries() {
  auto& [A, pattern, stored_values] = *stored_;
  const Executor& exec = A_.executor();
  Native<T>* const values = as_native(stored_values.data());
  const std::int32_t* const sources = pattern.sources ? pattern.sources->data() : nullptr;
  for_each(exec, pattern.nnz(), TakeAdjointValues<Native<T>>{A.values(), sources, values});
  norm_ = finite_norm(detail::frobenius_norm(A));
  const auto spread = [&](const CsrPattern32& rows, SortedValues<Native<T>> entries) {
    return reduce(exec, rows.rows, MeasureLengths<Native<T>>{rows.offsets.data(), entries}).condition();
  };
  spread_ = std::max(spread(A.pattern(), A.values()), spread(pattern, {values, nullptr, nullptr}));
  if (!factors_) return;
  const double usual = norm_ / std::sqrt(static_cast<double>(pattern.rows));
  for_each(exec, pattern.rows,
           InvertSquaredLengths<Native<T>>{pattern.offsets.data(), values, usual, factors_->data()});
}

/// For a random z with independent entries of mean 0, |A^H z|^2 / |z|^2 is about |A|_F^2 over z's length (Hutchinson,
/// 1989).
template <Scalar T>
void Adjoint<T>::estimate_norm() {
  constexpr int probes = 4;
  auto z = Dense<T>::uninitialized(A_.executor(), A_.rows(), probes);
  const auto y = Dense<T>::uninitialized(A_.executor(), A_.cols(), probes);
  for_each(A_.executor(), z.rows() * probes, FillAtRandom<Native<T>>{0, as_native(z.data())});
  matrix_.apply(z, y);
  norm_ = z.rows() == 0 ? 0 : finite_norm(std::sqrt(static_cast<long double>(z.rows())) * norm(y) / norm(z));
}

template <Scalar T>
Operator<T> Adjoint<T>::preconditioner(bool scales) {
  if (scales && !stored_)
    throw InvalidArgument("jacobi needs the entries of a matrix, but A is a " + A_.name() + " operator");
  if (scales) factors_ = Array<Native<T>>::uninitialized(A_.executor(), A_.cols());
  return Access::make<Operator<T>>(
      std::make_shared<DiagonalOperator<Native<T>>>(A_.executor(), A_.cols(), scales ? "jacobi" : "none", factors_));
}

#define KRYLITH_INSTANTIATE(T) template class Adjoint<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
