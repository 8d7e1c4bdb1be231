#include "solvers/operands/reduction.hpp"

#include "algebra/sum.hpp"
#include "core/instantiate.hpp"
#include "core/loops/fill.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/packed/slot_values.hpp"
#include "krylith/error.hpp"
#include "preconditioners/split/rows.hpp"
#include "solvers/methods/method.hpp"
#include "solvers/operands/split_matrix.hpp"

namespace krylith::detail {
namespace {

template <Scalar T>
structure::Matrix<T> with_whole_diagonal(const CsrPattern32& A, const Ghosts& ghosts) {
  const Indices rising = counting(A.executor(), A.rows + 1);
  const CsrPattern32 pattern = union_of(A, {A.rows, A.cols, rising, rising.slice(0, A.rows)}, "reduce");
  return {pattern, Array<T>::uninitialized(A.executor(), pattern.nnz()), false, ghosts};
}

}  // namespace

template <Scalar T>
class Reduction<T>::Expanding final : public InnerSolver<Native<T>> {
 public:
  using N = Native<T>;

  Expanding(const Reduction& reduction, std::unique_ptr<InnerSolver<N>> solver)
      : reduction_(reduction), solver_(std::move(solver)), saved_(Array<N>::uninitialized(executor(), 0)) {
    if (const Ghosts& ghosts = reduction.A_.ghosts(); ghosts.is_split()) halo_.emplace(executor(), ghosts.routes());
  }

  std::string_view runner(std::int64_t columns) const override { return solver_->runner(columns); }

  Vectors<N> allocate(std::int64_t columns) override {
    saved_ = Array<N>::uninitialized(executor(), (columns + 1) * pitch());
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
  N* residual(std::int64_t column) { return saved_.data() + (column + 1) * pitch(); }

  // A constraint and the unknown that it fixes may be on different ranks.
  std::int64_t pitch() const { return reduction_.A_.pattern().cols; }
  void add_ghosts(N* x) {
    if (halo_ && reduction_.has_multipliers_) halo_->extend(x, rows());
  }

  void multiply(const N* x) {
    const Product<N> of_x{.x = {x}, .y = {product()}};
    halo_ ? impl(reduction_.given_).multiply(of_x) : reduction_.A_.matrix().multiply(of_x);
  }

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
    add_ghosts(residual(column));
    for_each(executor(), rows(), SetFixedUnknowns<N>{eliminations(), residual(column), /*keeps_free=*/false, d});
    multiply(d);
    for_each(executor(), rows(), ReduceRightHandSide<N>{eliminations(), reduction_.scales_.data(), product(), r});
    fill_adjacent(executor(), d, rows(), 0);
  }

  void expand(std::int64_t column) {
    N* const d = vectors_.vector(column, slot::d);
    for_each(executor(), rows(), SetFixedUnknowns<N>{eliminations(), residual(column), /*keeps_free=*/true, d});
    if (!reduction_.has_multipliers_) return;
    multiply(d);
    add_ghosts(product());
    for_each(executor(), rows(), SetMultipliers<N>{eliminations(), residual(column), product(), d});
  }

  const Reduction& reduction_;
  std::unique_ptr<InnerSolver<N>> solver_;
  Vectors<N> vectors_{};
  Array<N> saved_;
  std::optional<Halo<N>> halo_;
  std::span<StoppingCriterion> criteria_;
};

template <Scalar T>
Reduction<T>::Reduction(const Operator<T>& A)
    : given_(A),
      A_(rows_here(A, "reduce")),
      rows_(with_whole_diagonal<T>(A_.pattern(), A_.ghosts())),
      reduced_(square_like(A, rows_)),
      weights_(impl(reduced_)),
      eliminations_(Array<Elimination<Native<T>>>::uninitialized(A.executor(), rows_.cols())),
      scales_(Array<double>::uninitialized(A.executor(), A.rows())) {
  if (A_.ghosts().is_split() && !A_.ghosts().any(rows_.nnz() != A_.pattern().nnz()))
    SplitRows<Native<T>>::behind(reduced_)->share_repartition(*SplitRows<Native<T>>::behind(A));
  // The driver names a row that isn't finite.
  if (reduce_values() || !std::isfinite(impl(A).entries()->weigh_rows(scales_.data()).squares)) return;
  throw InvalidArgument(
      "A isn't symmetric, even without its fixed unknowns and under any scaling of its rows; use gmres without reduce");
}

template <Scalar T>
void Reduction<T>::follow_values() {
  if (A_.ghosts().any(packed::checksum_of(A_.matrix().values()) != checksum_)) reduce_values();
}

template <Scalar T>
bool Reduction<T>::reduce_values() {
  checksum_.reset();
  const structure::Matrix<double> values = structure::signed_magnitudes(A_);
  const structure::RowRoles roles = classify_rows(values);
  has_multipliers_ = roles.counts.fixing > 0;
  plan_eliminations(values, roles);

  const auto store_and_test = [&] {
    store_values(roles);
    return is_symmetric();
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

template <Scalar T>
void Reduction<T>::plan_eliminations(const structure::Matrix<double>& values, const structure::RowRoles& roles) {
  const auto plan = [&](const CanonicalRows<Native<T>>& A, const structure::RowRoles& of_A) {
    for_each(
        A.executor(), values.rows(),
        PlanEliminations<Native<T>>{A.rows(), A.values(), of_A.of_row.data(), has_multipliers_, eliminations_.data()});
  };
  const Ghosts& ghosts = A_.ghosts();
  if (!ghosts.is_split() || !has_multipliers_) {
    plan(A_, roles);
    return ghosts.fill(eliminations_);
  }
  const structure::Matrix<T> wider = overlapped(structure::present_matrix(A_));
  const CanonicalRows<Native<T>> rows(wider.csr(), "reduce");
  plan(rows, classify_rows(structure::signed_magnitudes(rows)));

  // Each names a row, which travels by its number over all ranks.
  Array<Elimination<Native<T>>> all = eliminations_.to(Executor::cpu());
  for (Elimination<Native<T>>& one : std::span(all.data(), values.rows())) {
    if (!one.is_free()) one.row = static_cast<std::int32_t>(wider.ghosts.global_number(one.row));
  }
  ghosts.fill(all);
  for (Elimination<Native<T>>& one : std::span(all.data(), all.size())) {
    if (!one.is_free()) one.row = ghosts.local_number(one.row);
  }
  copy_bytes(all.executor(), all.data(), A_.executor(), eliminations_.data(), all.size() * sizeof(*all.data()));
}

/// It allows for values that a file has rounded. The driver's check of the true residual makes up for the rest.
template <Scalar T>
bool Reduction<T>::is_symmetric() const {
  // The profile needs no other rank's rows.
  if (A_.ghosts().is_split() && !is_complex<T> && impl(reduced_).entries()->profile().hermitian) return true;
  const CanonicalRows<Native<T>> rows(rows_.csr(), "reduce", A_.ghosts());
  return structure::is_symmetric(structure::signed_magnitudes(rows), std::max(1e-5, 1e3 * epsilon<T>));
}

/// The scales keep the size of the matrix, so that the method's residual has about the norm of A's.
template <Scalar T>
void Reduction<T>::store_values(const structure::RowRoles& roles) {
  const Executor& exec = A_.executor();
  const FreeDiagonal free = A_.ghosts().total(
      reduce(exec, scales_.size(),
             MeasureFreeDiagonal<Native<T>>{A_.rows(), A_.values(), eliminations_.data(), scales_.data()}));
  const bool has_size = free.sizes > 0 && free.scaled_sizes > 0;
  for_each(exec, scales_.size(),
           NormaliseScales{roles.of_row.data(), has_size ? free.sizes / free.scaled_sizes : 1, scales_.data()});
  for_each_entry(rows_.pattern.offsets, rows_.nnz(),
                 ReduceEntries<Native<T>>{A_.rows(), A_.values(), std::as_const(rows_).pattern.columns.data(),
                                          eliminations_.data(), scales_.data(), has_size ? free.sizes / free.count : 1,
                                          as_native(rows_.values.data())});
  if (A_.ghosts().is_split()) reduced_.refresh();
}

template <Scalar T>
std::unique_ptr<InnerSolver<Native<T>>> Reduction<T>::around(std::unique_ptr<InnerSolver<Native<T>>> solver) const {
  return std::make_unique<Expanding>(*this, std::move(solver));
}

#define KRYLITH_INSTANTIATE(T) template class Reduction<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
