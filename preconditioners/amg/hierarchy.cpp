#include "preconditioners/amg/hierarchy.hpp"

#include <utility>

#include "algebra/host_rows.hpp"
#include "preconditioners/amg/input.hpp"
#include "preconditioners/amg/rotations.hpp"
#include "preconditioners/structure/vertices.hpp"

namespace krylith::detail::multigrid {
namespace {

/// The coarse levels together may have `most_fill` times the finest's entries, and always `least_budget` entries.
constexpr std::int64_t most_fill = 4;
constexpr std::int64_t least_budget = 100'000;

/// A level that keeps more of its rows isn't worth having.
constexpr double slowest_coarsening = 0.85;

/// Below this, no entry would be changed.
constexpr double least_advection = 0.05;

/// Streamline diffusion keeps it below this. Central differences don't, and the smoother needs all the upwinding there.
constexpr double most_stabilised_advection = 1.05;

}  // namespace

Hierarchy::Hierarchy(const Matrix<double>& given, double epsilon, const AmgOptions& options,
                     const std::optional<Array<double>>& vectors)
    : epsilon_(epsilon),
      options_(options),
      nodes_(options.block_size > 0 ? structure::interleaved_nodes(given.rows(), options.block_size)
                                    : structure::find_nodes(given).nodes),
      is_higher_order_(has_higher_order_nodes(given, nodes_)),
      numbering_(given, nodes_) {
  options_.near_null_space.reset();  // the caller may free them
  if (options_.precision == AmgPrecision::in_double) cycle_ = Cycle<double>();
  const Matrix<double> A = prepared(given);
  coarsen(take_finest(A), vectors);
  finish(A);
}

void Hierarchy::refresh(const Matrix<double>& given) {
  const Matrix<double> A = prepared(given);
  load_levels(take_finest(A));
  finish(A);
}

Matrix<double> Hierarchy::prepared(const Matrix<double>& given) {
  asymmetry_ = sample_asymmetry(given, nodes_);
  Matrix<double> A = numbering_.applied_to(given);
  if (is_upwinded()) A.values = upwinded_values(A, nodes_.kinds, is_transport() ? 0.1 : 0.25);
  return A;
}

bool Hierarchy::is_upwinded() const { return options_.upwinding && asymmetry_.advection() > least_advection; }

/// Classical coarsening would triple the entries of such a matrix, and plain aggregation needs less upwinding.
bool Hierarchy::is_transport() const {
  const bool may_aggregate =
      options_.coarsening == AmgCoarsening::automatic || options_.coarsening == AmgCoarsening::heaviest_neighbour;
  const bool is_stabilised = asymmetry_.has_opposed_advection() && asymmetry_.advection() < most_stabilised_advection;
  return may_aggregate && is_stabilised && !is_higher_order_ && nodes_.kinds == 1;
}

void Hierarchy::finish(const Matrix<double>& A) {
  if (switch_to_double_if_needed()) load_levels(take_finest(A));
  diagnostics_.test_constants(A);
  // Without its rotations, elasticity takes about a hundred iterations.
  const bool is_slow = nodes_.kinds > 1 && options_.aggressive_levels > 0;
  std::visit([&](auto& cycle) { cycle.pack_finest(is_slow); }, cycle_);
  if (A.ghosts.is_split()) bytes_on_all_ranks_ = A.ghosts.sum(own_bytes());
}

LevelMatrix Hierarchy::take_finest(const Matrix<double>& A) {
  // Beside the matrix's own rounding, P's floats give a null vector an energy of about 2^-50.
  LevelMatrix level(A, nullptr, std::max(epsilon_, 1e-14));
  if (const Flagged faults = level.statistics().non_finite; faults.count > 0)
    factor::refuse_non_finite("amg", numbering_.row_at(faults.first));
  diagnostics_ = HierarchyDiagnostics(level, asymmetry_.is_symmetric());
  switch_to_double_if_needed();
  return level;
}

void Hierarchy::coarsen(LevelMatrix level, std::optional<Array<double>> vectors) {
  std::optional<Indices> kept_rows;
  std::optional<LevelMatrix> of_vertices = coarsen_to_vertices(level, kept_rows);
  if (vectors && (kept_rows || !numbering_.is_the_callers())) {
    const std::int64_t count = level.ghosts().sum(vectors->size()) / level.all_rows();
    auto taken = Array<double>::uninitialized(level.executor(), count * (kept_rows ? kept_rows->size() : level.rows()));
    for_each(
        level.executor(), taken.size(),
        TakeVectorRows{vectors->data(), count, kept_rows ? kept_rows->data() : nullptr, numbering(), taken.data()});
    vectors = taken;
  }
  if (of_vertices) {
    levels_.push_back({level.all_rows(), level.all_entries()});
    load_level(0, level);
    level = std::move(*of_vertices);
  }

  choose_coarsening(level, vectors);
  const double strength = options_.strength.value_or(options_.coarsening == AmgCoarsening::classical ? 0.25 : 0.1);
  if (options_.coarsening == AmgCoarsening::classical) {
    why_last_ = add_levels(level, make_classical(level, strength, nodes_.kinds, options_.aggressive_levels.value_or(0)),
                           Interpolation::narrow);
  } else if (options_.coarsening == AmgCoarsening::aggregation) {
    why_last_ = add_levels(level, make_aggregation(level, strength, nodes_.kinds, vectors), Interpolation::wide);
  } else {
    const auto aggregate = [&](const LevelMatrix& fine, std::int64_t /*budget*/) {
      return aggregate_by_heaviest_neighbour(fine, asymmetry_.unmirrored == 0);
    };
    why_last_ = add_levels(level, aggregate, Interpolation::constant);
  }
  gather(level);
  load_last(level);
}

std::optional<LevelMatrix> Hierarchy::coarsen_to_vertices(const LevelMatrix& finest,
                                                          std::optional<Indices>& kept_rows) {
  const Matrix<double>& A = finest.matrix();
  // Linear elements on the same mesh couldn't resolve such advection.
  if (!options_.vertex_level || !is_higher_order_ || asymmetry_.has_opposed_advection() ||
      finest.all_rows() <= options_.coarsest_rows)
    return std::nullopt;
  const std::optional<structure::VertexLevel> vertices = find_vertex_level(A, nodes_.kinds);
  if (!vertices) return std::nullopt;
  Transfer transfer(vertices->interpolation, Interpolation::narrow);
  std::optional<LevelMatrix> coarse = transfer.coarsen(finest, finest.all_entries());
  if (!coarse) return std::nullopt;
  transfers_.push_back(std::move(transfer));
  vertex_level_ = vertices->is_hierarchical ? VertexLevel::hierarchical : VertexLevel::nodal;
  kept_rows = vertices->rows;
  return coarse;
}

/// Rotations take about as long to recover as they save in one solve, unless that is done on a vertex level.
void Hierarchy::choose_coarsening(const LevelMatrix& level, std::optional<Array<double>>& vectors) {
  const bool is_automatic = options_.coarsening == AmgCoarsening::automatic;
  const bool wants_rotations =
      is_automatic ? vertex_level_ != VertexLevel::none : options_.coarsening == AmgCoarsening::aggregation;
  if (wants_rotations && !vectors && (nodes_.kinds == 2 || nodes_.kinds == 3) && asymmetry_.unmirrored == 0 &&
      level.all_rows() > options_.coarsest_rows) {
    vectors = recover_rigid_body_modes(level.matrix(), nodes_.kinds);
    has_recovered_rotations_ = vectors.has_value();
  }
  if (!is_automatic) return;
  options_.coarsening = vectors                                     ? AmgCoarsening::aggregation
                        : level.matrix().has_hubs || is_transport() ? AmgCoarsening::heaviest_neighbour
                                                                    : AmgCoarsening::classical;
}

Smoothing Hierarchy::smoothing_for(std::size_t index) const {
  const bool is_above_vertices = index == 0 && vertex_level_ != VertexLevel::none;
  Smoothing smoothing{options_.smoother, options_.smoothing_steps};
  if (smoothing.smoother == AmgSmoother::automatic) {
    const bool by_chebyshev = is_above_vertices || options_.coarsening == AmgCoarsening::aggregation;
    smoothing.smoother = by_chebyshev && !is_upwinded() ? AmgSmoother::chebyshev : AmgSmoother::l1_jacobi;
  }
  if (smoothing.steps == 0) {
    const bool takes_two = is_above_vertices ? vertex_level_ == VertexLevel::hierarchical
                                             : smoothing.smoother == AmgSmoother::chebyshev ||
                                                   (smoothing.smoother == AmgSmoother::l1_jacobi && is_transport());
    smoothing.steps = takes_two ? 2 : 1;
  }
  // Damping would only slow an error on its way downstream.
  if (is_transport()) smoothing.l1_weight = 1.9;
  return smoothing;
}

/// Leaves the last level in `level`, and returns why it is the last.
std::string_view Hierarchy::add_levels(LevelMatrix& level, const Coarsener& coarsener, Interpolation shape) {
  constexpr std::string_view too_dense = "the next would be too dense";
  for (std::int64_t budget = std::max(most_fill * level.all_entries(), least_budget);; budget -= level.all_entries()) {
    levels_.push_back({level.all_rows(), level.all_entries()});
    if (level.all_rows() <= options_.coarsest_rows) return "it is small";

    std::optional<Matrix<float>> P = coarsener(level, budget);
    if (!P) return too_dense;
    const std::int64_t coarse_rows = P->ghosts.is_split() ? P->ghosts.owners().total() : P->cols();
    if (coarse_rows == 0 ||
        static_cast<double>(coarse_rows) > slowest_coarsening * static_cast<double>(level.all_rows())) {
      if (level.statistics().dominant < level.all_rows()) return "too few of its points are strongly connected";
      return "it was diagonally dominant at set-up, and only a new amg would go further";
    }
    Transfer transfer(std::move(*P), shape);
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
    level = *transfers_[index].coarsen(level);
  }
  load_last(level);
}

void Hierarchy::load_level(std::size_t index, const LevelMatrix& level) {
  diagnostics_.add_level(index, level);
  const Transfer* transfer = index < transfers_.size() ? &transfers_[index] : nullptr;
  std::visit([&](auto& cycle) { cycle.set_level(index, level, transfer, smoothing_for(index)); }, cycle_);
}

bool Hierarchy::has_solver(const LevelMatrix& last) const {
  return last.all_rows() <= options_.coarsest_rows || options_.coarsest_solver;
}

/// Takes it to one rank, by way of one more level, if it is to be solved there.
void Hierarchy::gather(LevelMatrix& last) {
  if (!last.ghosts().is_split() || last.ghosts().owners().owner_count() <= 1 || !has_solver(last)) return;
  transfers_.emplace_back(gathering_interpolation(last), Interpolation::constant);
  load_level(transfers_.size() - 1, last);
  last = *transfers_.back().coarsen(last);
}

void Hierarchy::load_last(const LevelMatrix& level) {
  load_level(transfers_.size(), level);
  if (!has_solver(level)) return;
  const CoarsestSolver solver(level, options_);
  diagnostics_.add_coarsest_solver(solver.traits());
  std::visit([&](auto& cycle) { cycle.set_coarsest_solver(solver); }, cycle_);
}

/// Returns whether it did, which leaves the cycle with no levels.
bool Hierarchy::switch_to_double_if_needed() {
  const bool may = options_.precision == AmgPrecision::automatic && std::holds_alternative<Cycle<float>>(cycle_);
  if (!may || !diagnostics_.float_would_cost_iterations(epsilon_, /*is_under_gmres=*/!is_transport())) return false;
  cycle_ = Cycle<double>();
  return true;
}

std::int64_t Hierarchy::own_bytes() const {
  std::int64_t bytes = std::visit([](const auto& cycle) { return cycle.bytes(); }, cycle_);
  for (const Transfer& transfer : transfers_) bytes += transfer.bytes();
  return bytes;
}

AmgSummary Hierarchy::summary() const {
  AmgSummary summary{.levels = levels_,
                     .bytes = bytes_on_all_ranks_.value_or(own_bytes()),
                     .block_size = nodes_.kinds,
                     .coarsening = options_.coarsening,
                     .smoother = smoothing_for(0).smoother,
                     .precision = cycle_.index() == 0 ? AmgPrecision::in_float : AmgPrecision::in_double,
                     .warnings = traits().warnings,
                     .has_vertex_level = vertex_level_ != VertexLevel::none,
                     .has_recovered_rotations = has_recovered_rotations_,
                     .is_upwinded = is_upwinded()};
  for (std::size_t index = 1; index < levels_.size(); ++index) {
    summary.grid_complexity += static_cast<double>(levels_[index].rows) / static_cast<double>(levels_[0].rows);
    summary.operator_complexity += static_cast<double>(levels_[index].nnz) / static_cast<double>(levels_[0].nnz);
  }
  return summary;
}

}  // namespace krylith::detail::multigrid
