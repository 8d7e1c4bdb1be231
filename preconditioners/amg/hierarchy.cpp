#include "preconditioners/amg/hierarchy.hpp"

#include <utility>

#include "preconditioners/amg/samples.hpp"

namespace krylith::detail::multigrid {
namespace {

/// The coarse levels together may have `most_fill` times the finest's entries, and always `least_budget` entries.
constexpr std::int64_t most_fill = 4;
constexpr std::int64_t least_budget = 100'000;

/// A level that keeps more of its rows isn't worth having.
constexpr double slowest_coarsening = 0.85;

AmgOptions with_defaults(const AmgOptions& given, const Matrix<double>& A) {
  AmgOptions options = given;
  if (options.coarsening == AmgCoarsening::automatic)
    options.coarsening = options.near_null_space ? AmgCoarsening::aggregation : AmgCoarsening::classical;
  const bool is_classical = options.coarsening == AmgCoarsening::classical;
  if (!options.strength) options.strength = is_classical ? 0.25 : 0.1;
  if (options.smoother == AmgSmoother::automatic)
    options.smoother = is_classical ? AmgSmoother::l1_jacobi : AmgSmoother::chebyshev;
  if (options.smoothing_steps == 0) options.smoothing_steps = options.smoother == AmgSmoother::l1_jacobi ? 1 : 2;
  if (options.block_size == 0) options.block_size = detect_block_size(A);
  options.near_null_space.reset();  // the caller may free them
  return options;
}

}  // namespace

Hierarchy::Hierarchy(const Matrix<double>& A, double epsilon, const AmgOptions& options,
                     const std::optional<Array<double>>& vectors)
    : epsilon_(epsilon), options_(with_defaults(options, A)) {
  if (options_.precision == AmgPrecision::in_double) cycle_ = Cycle<double>();
  coarsen(take_finest(A), vectors);
  finish(A);
}

void Hierarchy::refresh(const Matrix<double>& A) {
  load_levels(take_finest(A));
  finish(A);
}

void Hierarchy::finish(const Matrix<double>& A) {
  if (switch_to_double_if_needed()) load_levels(take_finest(A));
  diagnostics_.test_constants(A);
  std::visit([](auto& cycle) { cycle.pack_finest(); }, cycle_);
}

LevelMatrix Hierarchy::take_finest(const Matrix<double>& A) {
  // Beside the matrix's own rounding, P's floats give a null vector an energy of about 2^-50.
  LevelMatrix level(A, nullptr, std::max(epsilon_, 1e-14));
  diagnostics_ = HierarchyDiagnostics(level);
  switch_to_double_if_needed();
  return level;
}

void Hierarchy::coarsen(LevelMatrix level, const std::optional<Array<double>>& vectors) {
  why_last_ = add_levels(level, options_.coarsening == AmgCoarsening::classical
                                    ? make_classical(level, *options_.strength, options_.block_size)
                                    : make_aggregation(level, *options_.strength, options_.block_size, vectors));
  load_last(level);
}

/// Leaves the last level in `level`, and returns why it is the last.
std::string_view Hierarchy::add_levels(LevelMatrix& level, const Coarsener& coarsener) {
  constexpr std::string_view too_dense = "the next would be too dense";
  for (std::int64_t budget = std::max(most_fill * level.matrix().nnz(), least_budget);;
       budget -= level.matrix().nnz()) {
    levels_.push_back({level.rows(), level.matrix().nnz()});
    if (level.rows() <= options_.coarsest_rows) return "it is small";

    std::optional<Matrix<float>> P = coarsener(level, budget);
    if (!P) return too_dense;
    if (P->cols() == 0 || static_cast<double>(P->cols()) > slowest_coarsening * static_cast<double>(P->rows())) {
      if (level.statistics().dominant < level.rows()) return "too few of its points are strongly connected";
      return "it was diagonally dominant at set-up, and only a new amg would go further";
    }
    Transfer transfer(std::move(*P), options_.coarsening == AmgCoarsening::classical);
    std::optional<LevelMatrix> coarse = transfer.coarsen(level, budget);
    if (!coarse) return too_dense;
    transfers_.push_back(std::move(transfer));
    load_level(transfers_.size() - 1, level);
    level = std::move(*coarse);
  }
}

void Hierarchy::load_levels(LevelMatrix level) {
  for (std::size_t index = 0; index < transfers_.size(); ++index) {
    load_level(index, level);
    level = *transfers_[index].coarsen(level, 0);
  }
  load_last(level);
}

void Hierarchy::load_level(std::size_t index, const LevelMatrix& level) {
  diagnostics_.add_level(index, level);
  const Transfer* transfer = index < transfers_.size() ? &transfers_[index] : nullptr;
  std::visit([&](auto& cycle) { cycle.set_level(index, level, transfer, options_); }, cycle_);
}

void Hierarchy::load_last(const LevelMatrix& level) {
  load_level(transfers_.size(), level);
  if (level.rows() > options_.coarsest_rows && !options_.coarsest_solver) return;
  const CoarsestSolver solver(level, options_);
  diagnostics_.add_coarsest_solver(solver.traits());
  std::visit([&](auto& cycle) { cycle.set_coarsest_solver(solver); }, cycle_);
}

/// Returns whether it did, which leaves the cycle with no levels.
bool Hierarchy::switch_to_double_if_needed() {
  const bool may = options_.precision == AmgPrecision::automatic && std::holds_alternative<Cycle<float>>(cycle_);
  if (!may || !diagnostics_.float_would_cost_iterations(epsilon_)) return false;
  cycle_ = Cycle<double>();
  return true;
}

AmgSummary Hierarchy::summary() const {
  AmgSummary summary{.levels = levels_,
                     .bytes = std::visit([](const auto& cycle) { return cycle.bytes(); }, cycle_),
                     .block_size = options_.block_size,
                     .coarsening = options_.coarsening,
                     .smoother = options_.smoother,
                     .precision = cycle_.index() == 0 ? AmgPrecision::in_float : AmgPrecision::in_double,
                     .warnings = traits().warnings};
  for (std::size_t index = 1; index < levels_.size(); ++index) {
    summary.grid_complexity += static_cast<double>(levels_[index].rows) / static_cast<double>(levels_[0].rows);
    summary.operator_complexity += static_cast<double>(levels_[index].nnz) / static_cast<double>(levels_[0].nnz);
    summary.bytes += transfers_[index - 1].bytes();
  }
  return summary;
}

}  // namespace krylith::detail::multigrid
