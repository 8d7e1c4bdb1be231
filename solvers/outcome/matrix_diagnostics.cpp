#include "solvers/outcome/matrix_diagnostics.hpp"

#include <fmt/format.h>

#include "core/instantiate.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {

namespace {

Flagged over_ranks(const RowDistribution& distribution, Flagged own) {
  if (!distribution.is_split()) return own;
  const double count = distribution.total(static_cast<double>(own.count));
  const double first = -distribution.ranks->largest(
      own.count > 0 ? -static_cast<double>(distribution.first_row + own.first) : -HUGE_VAL);
  return count > 0 ? Flagged{static_cast<std::int64_t>(count), static_cast<std::int64_t>(first)} : Flagged{};
}

}  // namespace

template <Scalar T>
MatrixDiagnostics<T>::MatrixDiagnostics(const Operator<T>& A, const RowWeights& weights)
    : whole_(impl(A)), weights_(weights), split_(SplitMatrix<Native<T>>::behind(A)) {
  try {
    const Operator<T> rows = split_ != nullptr ? split_->own_rows() : A;
    if (CanonicalRows<Native<T>>::takes(impl(rows))) A_.emplace(rows, "a diagnosis");
  } catch (const OutOfMemory&) {
    ran_out_of_memory_ = true;  // the Result is worth more than its diagnosis
  }
  const RowDistribution distribution = whole_.distribution();
  if (distribution.any(!A_)) {
    A_.reset();
    ran_out_of_memory_ = distribution.any(ran_out_of_memory_);
    return;
  }
  const auto own = reduce(A.executor(), A.rows(), FindFaults<Native<T>>{A_->rows(), A_->values()});
  faults_.non_finite = over_ranks(distribution, own.non_finite);
  if (A.rows() == A.cols()) faults_.empty = over_ranks(distribution, own.empty);
}

template <Scalar T>
std::string MatrixDiagnostics<T>::diagnose_rows() const {
  if (finds_non_finite()) {
    return fmt::format("row {} of A, counting from 0, has an infinity or a NaN; look at how A was made",
                       faults_.non_finite.first);
  }
  const auto [count, first] = faults_.empty;
  if (count == 0) return "";
  return fmt::format(
      "A is singular: row {}, counting from 0, is empty{}, and there is no solution unless b is zero there; supply the "
      "missing equation, or use lsmr for the least residual",
      first, count == 1 ? "" : fmt::format(" like {} more", count - 1));
}

template <Scalar T>
std::string MatrixDiagnostics<T>::diagnose_constants() const {
  if (!annihilates_constants()) return "";
  return "A's rows sum to zero, as with Neumann walls, so it is singular, and b seems inconsistent with it; give the "
         "constants as its null space, or use lsmr for the least residual";
}

template <Scalar T>
std::optional<Dense<T>> MatrixDiagnostics<T>::without_run_off(const Dense<T>& x) const {
  if (!annihilates_constants() || split_ != nullptr) return std::nullopt;
  const auto rows = static_cast<double>(x.rows());
  const Wide<Native<T>> mean = reduce(x.executor(), x.rows(), SumEntries<Native<T>>{input(x).column(0)}).cross / rows;
  if (!(magnitude(mean) * std::sqrt(rows) > (1 - 1e-6) * norm(x))) return std::nullopt;
  auto rest = Dense<T>::filled(x.executor(), x.rows(), to_public(static_cast<Native<T>>(-mean)));
  axpy(T{1}, x, rest);
  return rest;
}

template <Scalar T>
long double MatrixDiagnostics<T>::unreachable_part(const Dense<T>& b) const {
  const RowDistribution distribution = whole_.distribution();
  if (!annihilates_constants() || !whole_.entries()->profile().hermitian) return 0;
  const Dots<Native<T>> sums =
      distribution.total(reduce(A_->executor(), b.rows(), SumEntries<Native<T>>{input(b).column(0)}));
  return magnitude(sums.cross) / std::sqrt(static_cast<long double>(distribution.all_rows));
}

template <Scalar T>
Norms MatrixDiagnostics<T>::cancellation(const Outcome& outcome, const Dense<T>& x) const {
  if (!A_ || outcome.norm_of_b == 0) return {1, 1};
  const Dense<T> reached = with_ghosts(x);
  const MeasureTerms<Native<T>> terms{A_->rows(), A_->values(), input(reached).column(0), weights_.view()};
  const Norms norms = values_of(whole_.distribution().total(reduce(A_->executor(), A_->rows().rows, terms)));
  return {norms.plain / outcome.norm_of_b, norms.equilibrated / outcome.equilibrated_norm_of_b};
}

template <Scalar T>
Norms MatrixDiagnostics<T>::exact_residual(const Dense<T>& b, const Dense<T>& x) const {
  if (!A_) return {};
  const Dense<T> reached = with_ghosts(x);
  const MeasureExactResidual<Native<T>> residual{A_->rows(), A_->values(), input(b).column(0), input(reached).column(0),
                                                 weights_.view()};
  return values_of(whole_.distribution().total(reduce(A_->executor(), A_->rows().rows, residual)));
}

template <Scalar T>
Dense<T> MatrixDiagnostics<T>::with_ghosts(const Dense<T>& x) const {
  return split_ != nullptr ? split_->with_ghosts(input(x).column(0)) : x;
}

#define KRYLITH_INSTANTIATE(T) template class MatrixDiagnostics<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
