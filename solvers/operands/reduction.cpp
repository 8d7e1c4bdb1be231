#include "solvers/operands/reduction.hpp"

#include "algebra/sum.hpp"
#include "core/instantiate.hpp"
#include "core/loops/fill.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/packed/slot_values.hpp"
#include "krylith/error.hpp"
#include "solvers/methods/method.hpp"

namespace krylith::detail {
namespace {

template <Scalar T>
Csr<T> with_whole_diagonal(const CsrPattern32& A) {
  const Indices rising = counting(A.executor(), A.rows + 1);
  const CsrPattern32 pattern = union_of(A, {A.rows, A.rows, rising, rising.slice(0, A.rows)}, "reduce");
  return csr_around(pattern, Array<T>::uninitialized(A.executor(), pattern.nnz()));
}

}  // namespace

template <Scalar T>
class Reduction<T>::Expanding final : public InnerSolver<Native<T>> {
 public:
  using N = Native<T>;

  Expanding(const Reduction& reduction, std::unique_ptr<InnerSolver<N>> solver)
      : reduction_(reduction), solver_(std::move(solver)), saved_(Array<N>::uninitialized(executor(), 0)) {}

  std::string_view runner(std::int64_t columns) const override { return solver_->runner(columns); }

  Vectors<N> allocate(std::int64_t columns) override {
    saved_ = Array<N>::uninitialized(executor(), (columns + 1) * rows());
    return vectors_ = solver_->allocate(columns);
  }

  void precondition(std::int64_t first, std::int64_t count) override {
    for (std::int64_t j = first; j < first + count; ++j) reduce_residual(j);
    solver_->precondition(first, count);
    for (std::int64_t j = first; j < first + count; ++j) expand(j);
  }

  void run(std::span<StoppingCriterion> criteria, ProgressMonitor& monitor) override {
    criteria_ = criteria;
    for_each_open([&](std::int64_t j) { reduce_residual(j); });
    solver_->run(criteria, monitor);
    complete_corrections();
  }

  void complete_corrections() override {
    for_each_open([&](std::int64_t j) { expand(j); });
  }

 private:
  const Executor& executor() const { return reduction_.A_.executor(); }
  std::int64_t rows() const { return reduction_.reduced_.rows(); }
  const Elimination<N>* eliminations() const { return reduction_.eliminations_.data(); }
  N* product() { return saved_.data(); }
  N* residual(std::int64_t column) { return saved_.data() + (column + 1) * rows(); }

  template <class Visit>
  void for_each_open(const Visit& visit) {
    for (std::int64_t j = 0; j < std::ssize(criteria_); ++j) {
      if (!criteria_[j].done()) visit(j);
    }
  }

  /// It leaves d zero, as the method expects.
  void reduce_residual(std::int64_t column) {
    N* const r = vectors_.vector(column, slot::r);
    N* const d = vectors_.vector(column, slot::d);
    copy_bytes(executor(), r, executor(), residual(column), rows() * sizeof(N));
    for_each(executor(), rows(), SetFixedUnknowns<N>{eliminations(), r, /*keeps_free=*/false, d});
    reduction_.A_.matrix().multiply({.x = {d}, .y = {product()}});
    for_each(executor(), rows(), ReduceRightHandSide<N>{eliminations(), reduction_.scales_.data(), product(), r});
    fill_adjacent(executor(), d, rows(), 0);
  }

  void expand(std::int64_t column) {
    N* const d = vectors_.vector(column, slot::d);
    for_each(executor(), rows(), SetFixedUnknowns<N>{eliminations(), residual(column), /*keeps_free=*/true, d});
    if (!reduction_.has_multipliers_) return;
    reduction_.A_.matrix().multiply({.x = {d}, .y = {product()}});
    for_each(executor(), rows(), SetMultipliers<N>{eliminations(), residual(column), product(), d});
  }

  const Reduction& reduction_;
  std::unique_ptr<InnerSolver<N>> solver_;
  Vectors<N> vectors_{};
  Array<N> saved_;
  std::span<StoppingCriterion> criteria_;
};

template <Scalar T>
Reduction<T>::Reduction(const Operator<T>& A)
    : A_(A, "reduce"),
      reduced_(with_whole_diagonal<T>(A_.pattern())),
      weights_(impl(reduced_)),
      eliminations_(Array<Elimination<Native<T>>>::uninitialized(A.executor(), A.rows())),
      scales_(Array<double>::uninitialized(A.executor(), A.rows())) {
  // The driver names a row that isn't finite.
  if (reduce_values() || !std::isfinite(A_.matrix().weigh_rows(scales_.data()).squares)) return;
  throw InvalidArgument(
      "A isn't symmetric, even without its fixed unknowns and under any scaling of its rows; use gmres without reduce");
}

template <Scalar T>
void Reduction<T>::follow_values() {
  if (packed::checksum_of(A_.matrix().values()) != checksum_) reduce_values();
}

template <Scalar T>
bool Reduction<T>::reduce_values() {
  checksum_.reset();
  const structure::Matrix<double> values = structure::signed_magnitudes(A_);
  const structure::RowRoles roles = classify_rows(values);
  has_multipliers_ = roles.counts.fixing > 0;
  for_each(
      A_.executor(), values.rows(),
      PlanEliminations<Native<T>>{A_.rows(), A_.values(), roles.of_row.data(), has_multipliers_, eliminations_.data()});

  // It allows for values that a file has rounded. The driver's check of the true residual makes up for the rest.
  const auto store_and_test = [&] {
    store_values(roles);
    return is_symmetric(structure::signed_magnitudes(CanonicalRows<Native<T>>(reduced_, "reduce")),
                        std::max(1e-5, 1e3 * epsilon<T>));
  };
  fill_adjacent(A_.executor(), scales_.data(), scales_.size(), 1);
  bool holds = sample_asymmetry(values).unmirrored == 0 && store_and_test();
  if (!holds) {
    scales_ = symmetrising_scales(values);
    holds = store_and_test();
  }
  weights_.follow_values(impl(reduced_));
  checksum_ = packed::checksum_of(A_.matrix().values());
  return holds;
}

/// The scales keep the size of the matrix, so that the method's residual has about the norm of A's.
template <Scalar T>
void Reduction<T>::store_values(const structure::RowRoles& roles) {
  const Executor& exec = A_.executor();
  const FreeDiagonal free =
      reduce(exec, scales_.size(),
             MeasureFreeDiagonal<Native<T>>{A_.rows(), A_.values(), eliminations_.data(), scales_.data()});
  const bool has_size = free.sizes > 0 && free.scaled_sizes > 0;
  for_each(exec, scales_.size(),
           NormaliseScales{roles.of_row.data(), has_size ? free.sizes / free.scaled_sizes : 1, scales_.data()});
  for_each_entry(
      reduced_.row_offsets(), reduced_.nnz(),
      ReduceEntries<Native<T>>{A_.rows(), A_.values(), reduced_.columns().data(), eliminations_.data(), scales_.data(),
                               has_size ? free.sizes / free.count : 1, as_native(reduced_.values().data())});
}

template <Scalar T>
std::unique_ptr<InnerSolver<Native<T>>> Reduction<T>::around(std::unique_ptr<InnerSolver<Native<T>>> solver) const {
  return std::make_unique<Expanding>(*this, std::move(solver));
}

#define KRYLITH_INSTANTIATE(T) template class Reduction<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
