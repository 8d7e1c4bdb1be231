#pragma once

#include <optional>

#include "preconditioners/structure/nodes.hpp"

namespace krylith::detail::multigrid {

/// A Numbering as kernels see it.
struct NumberingView {
  structure::Nodes nodes;
  const std::int32_t* rows = nullptr;  ///< null unless the rows are clustered
  const std::int32_t* places = nullptr;

  /// Where the caller's row i is in the hierarchy, and the way back.
  constexpr std::int64_t place_of(std::int64_t i) const { return places != nullptr ? places[i] : nodes.place_of(i); }
  constexpr std::int64_t row_at(std::int64_t place) const {
    return rows != nullptr ? rows[place] : nodes.row_at(place);
  }
};

/// The hierarchy's own order of the unknowns. Stacked ones are interleaved. Scattered ones are put in clusters, as the
/// set-up would otherwise miss the cache at nearly every entry, and take three times as long.
class Numbering {
 public:
  Numbering(const structure::Matrix<double>& A, structure::Nodes nodes);

  bool is_the_callers() const { return !pattern_; }
  NumberingView view() const { return {nodes_, rows_ ? rows_->data() : nullptr, places_ ? places_->data() : nullptr}; }

  /// The caller's row at a place, for a message.
  std::int64_t row_at(std::int64_t place) const { return rows_ ? element(*rows_, place) : nodes_.row_at(place); }

  /// A matrix on the same pattern, in this order.
  structure::Matrix<double> applied_to(const structure::Matrix<double>& A) const;

 private:
  structure::Nodes nodes_;
  std::optional<Indices> rows_;
  std::optional<Indices> places_;
  std::optional<CsrPattern32> pattern_;  ///< its sources point into A
};

/// Of places.
struct LengthAt {
  const std::int32_t* offsets;
  const std::int32_t* rows;

  constexpr std::int32_t operator()(std::int32_t p) const { return offsets[rows[p] + 1] - offsets[rows[p]]; }
};

/// Over places. The rows are short, so an entry finds its rank by counting.
struct RenumberRows {
  SortedRows renamed;  ///< A's rows, with the places of their columns
  const std::int32_t* rows;
  const std::int32_t* offsets;
  std::int32_t* columns;
  std::int32_t* sources;

  template <class Team>
  KRYLITH_PORTABLE void operator()(const Team& team, std::int64_t p) const {
    const std::int32_t first = renamed.offsets[rows[p]];
    const std::int32_t end = renamed.offsets[rows[p] + 1];
    for (std::int32_t k = first + team.lane; k < end; k += team.size) {
      std::int32_t to = offsets[p];
      for (std::int32_t other = first; other < end; ++other) to += renamed.columns[other] < renamed.columns[k] ? 1 : 0;
      columns[to] = renamed.columns[k];
      sources[to] = k;
    }
  }
};

}  // namespace krylith::detail::multigrid
