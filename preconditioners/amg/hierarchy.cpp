#include "preconditioners/amg/hierarchy.hpp"

#include <fmt/core.h>

#include <utility>

#include "krylith/error.hpp"
#include "preconditioners/amg/coarsest.hpp"
#include "preconditioners/amg/samples.hpp"

namespace krylith::detail::multigrid {
namespace {

constexpr double default_strength = 0.25;

/// The coarse levels together may have so many times the finest's entries, or a small matrix's this many.
constexpr std::int64_t most_fill = 4;
constexpr std::int64_t least_budget = 100'000;

/// A level that keeps more of its rows isn't worth having.
constexpr double slowest_coarsening = 0.85;

/// Rounding a smooth vector to float adds noise, whose energy is 2^-48 times the condition number of the vector's own.
constexpr double worst_condition_for_float = 1e10;

/// Floats hold rows of so different sizes, with room for their inverses and for what is small within a row.
constexpr double widest_range_for_float = 1e15;

template <class Choice>
Choice unless_automatic(Choice given, Choice otherwise) {
  return given == Choice::automatic ? otherwise : given;
}

Smoothing choose_smoothing(const AmgOptions& options, Coarsening coarsening) {
  const Smoother smoother = unless_automatic(
      options.smoother, coarsening == Coarsening::classical ? Smoother::l1_jacobi : Smoother::chebyshev);
  const int usual_steps = smoother == Smoother::l1_jacobi ? 1 : 2;
  return {smoother, options.smoothing_steps > 0 ? options.smoothing_steps : usual_steps};
}

}  // namespace

Hierarchy::Hierarchy(const Matrix<double>& A, double epsilon, const AmgOptions& options,
                     const std::optional<Array<double>>& vectors)
    : precision_(options.precision),
      coarsening_(unless_automatic(options.coarsening, vectors ? Coarsening::aggregation : Coarsening::classical)),
      smoothing_(choose_smoothing(options, coarsening_)),
      block_size_(options.block_size),
      coarsest_rows_(options.coarsest_rows),
      cycle_(Cycle<float>(smoothing_)),
      epsilon_(epsilon) {
  if (precision_ == CyclePrecision::in_double) cycle_ = Cycle<double>(smoothing_);
  Grid finest = take_finest(A);
  if (block_size_ == 0) block_size_ = detect_block_size(A);
  const double strength = options.strength.value_or(default_strength);
  const auto coarsener = coarsening_ == Coarsening::classical
                             ? make_classical(finest, strength, block_size_)
                             : make_aggregation(finest, strength, block_size_, vectors);
  coarsen(std::move(finest), *coarsener);
  finish(A);
}

void Hierarchy::refresh(const Matrix<double>& A) {
  load_levels(take_finest(A));
  finish(A);
}

void Hierarchy::finish(const Matrix<double>& A) {
  if (leave_float_if_it_would_cost()) load_levels(take_finest(A));
  std::visit([](auto& cycle) { cycle.pack_finest(); }, cycle_);
}

Grid Hierarchy::take_finest(const Matrix<double>& A) {
  // Beside the matrix's own rounding, P's floats give a null vector an energy of about 2^-50.
  Grid grid(A, std::max(epsilon_, 1e-14));
  if (const Flagged& rows = grid.survey().non_finite; rows.count > 0) {
    throw InvalidArgument(fmt::format(
        "amg needs a finite matrix, but row {} of A, counting from 0, has an infinity or a NaN", rows.first));
  }
  is_symmetric_ = looks_symmetric(A);
  finest_ = grid.survey();
  condition_ = 1;
  mixed_level_.reset();
  leave_float_if_it_would_cost();
  return grid;
}

void Hierarchy::coarsen(Grid grid, Coarsener& coarsener) {
  const auto stall = [&](std::string_view reason) {
    stall_ = fmt::format("amg stopped coarsening at a level of {} rows, since {}; that level is only smoothed",
                         grid.rows(), reason);
  };
  for (std::int64_t budget = std::max(most_fill * grid.matrix().nnz(), least_budget);; budget -= grid.matrix().nnz()) {
    levels_.push_back({grid.rows(), grid.matrix().nnz()});
    if (grid.rows() <= coarsest_rows_) break;

    std::optional<Matrix<float>> P = coarsener.interpolation_to(grid, budget);
    if (P && (P->cols() == 0 || static_cast<double>(P->cols()) > slowest_coarsening * static_cast<double>(P->rows()))) {
      if (grid.survey().dominant < grid.rows()) stall("too few of its points are strongly connected");
      break;
    }
    std::optional<Transfer> transfer;
    if (P) transfer.emplace(std::move(*P), coarsening_ == Coarsening::classical);
    std::optional<Grid> coarse = transfer ? transfer->coarsen(grid, budget) : std::nullopt;
    if (!coarse) {
      stall("the next would be too dense");
      break;
    }
    transfers_.push_back(std::move(*transfer));
    load_level(transfers_.size() - 1, grid);
    grid = std::move(*coarse);
  }
  load_last(grid);
}

void Hierarchy::load_levels(Grid grid) {
  for (std::size_t index = 0; index < transfers_.size(); ++index) {
    load_level(index, grid);
    grid = *transfers_[index].coarsen(grid, 0);
  }
  load_last(grid);
}

void Hierarchy::load_level(std::size_t index, const Grid& grid) {
  condition_ = std::max(condition_, grid.survey().condition);
  if (!mixed_level_ && (finest_.sign() > 0 ? grid.survey().negative : grid.survey().positive) > 0) mixed_level_ = index;
  const Transfer* transfer = index < transfers_.size() ? &transfers_[index] : nullptr;
  std::visit([&](auto& cycle) { cycle.set_level(index, grid, transfer); }, cycle_);
}

void Hierarchy::load_last(const Grid& grid) {
  load_level(transfers_.size(), grid);
  if (grid.rows() > coarsest_rows_) return;
  const DenseInverse inverse = invert(grid);
  condition_ = std::max(condition_, inverse.condition);
  std::visit([&](auto& cycle) { cycle.set_inverse(inverse.rows); }, cycle_);
}

/// Returns whether it did, which leaves the cycle with no levels.
bool Hierarchy::leave_float_if_it_would_cost() {
  if (precision_ != CyclePrecision::automatic || std::holds_alternative<Cycle<double>>(cycle_)) return false;
  // GMRES applies the cycle once more to its whole answer, and would have to restart to remove the noise of that.
  const bool restarts = !is_symmetric_ && epsilon_ < epsilon<float>;
  if (!restarts && condition_ < worst_condition_for_float &&
      finest_.largest_l1 / widest_range_for_float < finest_.least_l1) {
    return false;
  }
  cycle_ = Cycle<double>(smoothing_);
  return true;
}

std::vector<std::string> Hierarchy::warnings() const {
  std::vector<std::string> warnings;
  const std::int64_t others = levels_[0].rows - finest_.null - std::max(finest_.positive, finest_.negative);
  if (others > 0) {
    warnings.push_back(fmt::format(
        "amg suits a matrix whose diagonal has one sign, but in {} of A's {} rows it is zero or has the other", others,
        levels_[0].rows));
  } else if (mixed_level_) {
    warnings.push_back(
        fmt::format("amg may not suit A, which is indefinite or far from symmetric: level {} has diagonal entries of "
                    "the wrong sign",
                    *mixed_level_));
  }
  if (!stall_.empty()) warnings.push_back(stall_);
  return warnings;
}

AmgSummary Hierarchy::summary() const {
  AmgSummary summary{.levels = levels_,
                     .bytes = std::visit([](const auto& cycle) { return cycle.bytes(); }, cycle_),
                     .block_size = block_size_,
                     .coarsening = coarsening_,
                     .smoother = smoothing_.smoother,
                     .precision = cycle_.index() == 0 ? CyclePrecision::in_float : CyclePrecision::in_double,
                     .warnings = warnings()};
  for (std::size_t index = 1; index < levels_.size(); ++index) {
    summary.grid_complexity += static_cast<double>(levels_[index].rows) / static_cast<double>(levels_[0].rows);
    summary.operator_complexity += static_cast<double>(levels_[index].nnz) / static_cast<double>(levels_[0].nnz);
    summary.bytes += transfers_[index - 1].bytes();
  }
  return summary;
}

}  // namespace krylith::detail::multigrid
