#include "preconditioners/amg/hierarchy.hpp"

#include <utility>

#include "preconditioners/amg/samples.hpp"

namespace krylith::detail::multigrid {
namespace {

/// The coarse levels together may have so many times the finest's entries, or a small matrix's this many.
constexpr std::int64_t most_fill = 4;
constexpr std::int64_t least_budget = 100'000;

/// A level that keeps more of its rows isn't worth having.
constexpr double slowest_coarsening = 0.85;

template <class Choice>
Choice unless_automatic(Choice given, Choice otherwise) {
  return given == Choice::automatic ? otherwise : given;
}

Smoothing choose_smoothing(const AmgOptions& options, AmgCoarsening coarsening) {
  const AmgSmoother smoother = unless_automatic(
      options.smoother, coarsening == AmgCoarsening::classical ? AmgSmoother::l1_jacobi : AmgSmoother::chebyshev);
  const int usual_steps = smoother == AmgSmoother::l1_jacobi ? 1 : 2;
  return {smoother, options.smoothing_steps > 0 ? options.smoothing_steps : usual_steps};
}

}  // namespace

Hierarchy::Hierarchy(const Matrix<double>& A, double epsilon, const AmgOptions& options,
                     const std::optional<Array<double>>& vectors)
    : precision_(options.precision),
      coarsening_(
          unless_automatic(options.coarsening, vectors ? AmgCoarsening::aggregation : AmgCoarsening::classical)),
      smoothing_(choose_smoothing(options, coarsening_)),
      block_size_(options.block_size),
      coarsest_rows_(options.coarsest_rows),
      cycle_(Cycle<float>(smoothing_)),
      diagnostics_(epsilon) {
  if (precision_ == AmgPrecision::in_double) cycle_ = Cycle<double>(smoothing_);
  Grid finest = take_finest(A);
  if (block_size_ == 0) block_size_ = detect_block_size(A);
  const auto coarsener = coarsening_ == AmgCoarsening::classical
                             ? make_classical(finest, options.strength.value_or(0.25), block_size_)
                             : make_aggregation(finest, options.strength.value_or(0.1), block_size_, vectors);
  const Ending ending = coarsen(std::move(finest), *coarsener);
  diagnostics_.end(ending, levels_.back().rows);
  finish(A);
}

void Hierarchy::refresh(const Matrix<double>& A) {
  load_levels(take_finest(A));
  finish(A);
}

void Hierarchy::finish(const Matrix<double>& A) {
  if (leave_float_if_it_would_cost()) load_levels(take_finest(A));
  diagnostics_.look_for_constants(A);
  std::visit([](auto& cycle) { cycle.pack_finest(); }, cycle_);
}

Grid Hierarchy::take_finest(const Matrix<double>& A) {
  Grid grid(A, diagnostics_.rounding());
  diagnostics_.begin(grid);
  leave_float_if_it_would_cost();
  return grid;
}

Ending Hierarchy::coarsen(Grid grid, Coarsener& coarsener) {
  const auto end = [&](Ending ending) {
    load_last(grid);
    return ending;
  };
  for (std::int64_t budget = std::max(most_fill * grid.matrix().nnz(), least_budget);; budget -= grid.matrix().nnz()) {
    levels_.push_back({grid.rows(), grid.matrix().nnz()});
    if (grid.rows() <= coarsest_rows_) return end(Ending::small);

    std::optional<Matrix<float>> P = coarsener.interpolation_to(grid, budget);
    if (!P) return end(Ending::too_dense);
    if (P->cols() == 0 || static_cast<double>(P->cols()) > slowest_coarsening * static_cast<double>(P->rows())) {
      return end(grid.survey().dominant == grid.rows() ? Ending::dominant : Ending::weakly_connected);
    }
    Transfer transfer(std::move(*P), coarsening_ == AmgCoarsening::classical);
    std::optional<Grid> coarse = transfer.coarsen(grid, budget);
    if (!coarse) return end(Ending::too_dense);
    transfers_.push_back(std::move(transfer));
    load_level(transfers_.size() - 1, grid);
    grid = std::move(*coarse);
  }
}

void Hierarchy::load_levels(Grid grid) {
  for (std::size_t index = 0; index < transfers_.size(); ++index) {
    load_level(index, grid);
    grid = *transfers_[index].coarsen(grid, 0);
  }
  load_last(grid);
}

void Hierarchy::load_level(std::size_t index, const Grid& grid) {
  diagnostics_.see(index, grid);
  const Transfer* transfer = index < transfers_.size() ? &transfers_[index] : nullptr;
  std::visit([&](auto& cycle) { cycle.set_level(index, grid, transfer); }, cycle_);
}

void Hierarchy::load_last(const Grid& grid) {
  load_level(transfers_.size(), grid);
  if (grid.rows() > coarsest_rows_) return;
  const DenseInverse inverse = invert(grid);
  diagnostics_.see(inverse);
  std::visit([&](auto& cycle) { cycle.set_inverse(inverse.rows); }, cycle_);
}

/// Returns whether it did, which leaves the cycle with no levels.
bool Hierarchy::leave_float_if_it_would_cost() {
  const bool may = precision_ == AmgPrecision::automatic && std::holds_alternative<Cycle<float>>(cycle_);
  if (!may || !diagnostics_.float_would_cost_iterations()) return false;
  cycle_ = Cycle<double>(smoothing_);
  return true;
}

AmgSummary Hierarchy::summary() const {
  AmgSummary summary{.levels = levels_,
                     .bytes = std::visit([](const auto& cycle) { return cycle.bytes(); }, cycle_),
                     .block_size = block_size_,
                     .coarsening = coarsening_,
                     .smoother = smoothing_.smoother,
                     .precision = cycle_.index() == 0 ? AmgPrecision::in_float : AmgPrecision::in_double,
                     .warnings = diagnostics_.warnings()};
  for (std::size_t index = 1; index < levels_.size(); ++index) {
    summary.grid_complexity += static_cast<double>(levels_[index].rows) / static_cast<double>(levels_[0].rows);
    summary.operator_complexity += static_cast<double>(levels_[index].nnz) / static_cast<double>(levels_[0].nnz);
    summary.bytes += transfers_[index - 1].bytes();
  }
  return summary;
}

}  // namespace krylith::detail::multigrid
