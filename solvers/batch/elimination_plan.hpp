#pragma once

#include <optional>

#include "algebra/host_rows.hpp"
#include "formats/conversion/canonical.hpp"

namespace krylith::detail::batch {

/// An LU factorisation on a fixed pattern and with fixed pivots, as lists of what to multiply.
///
/// The pattern is made symmetric, so a slot holds L(i, p) and U(p, i) together. Each pivot p has a run of slots, its
/// own first. The pivots of a level of the elimination tree are consecutive, and independent of one another.
struct PlanView {
  std::int32_t order;
  std::int32_t levels;
  std::int32_t slots;
  const std::int32_t* level_starts;

  // For each pivot.
  const std::int32_t* row_of;  ///< in A
  const std::int32_t* column_of;
  const std::int32_t* slot_starts;
  const std::int32_t* left_starts;  ///< of the slots in its row of L
  const std::int32_t* left;

  // For each slot.
  const std::int32_t* slot_rows;
  const std::int32_t* slot_pivots;
  const std::int32_t* entries;      ///< two, of A, for L and for U, or -1
  const std::int32_t* term_starts;  ///< in pairs of `terms`
  const std::int32_t* terms;        ///< for the slot (i, p), the slots (i, k) and (p, k) of each earlier pivot k

  /// The numbers that SmallLu works in.
  constexpr std::int64_t work_size() const { return std::int64_t{2} * slots; }
};

class EliminationPlan {
 public:
  /// For a canonical pattern on the host, whose row i is to have its pivot in column_of_row[i]. Nothing if the
  /// factorisation is so large that the direct solver's dense kernels would be sooner.
  static std::optional<EliminationPlan> make(const CsrPattern32& A, const factor::Permutation& column_of_row,
                                             const Executor& exec);

  const PlanView& view() const { return view_; }

 private:
  EliminationPlan(Indices lists, PlanView view) : lists_(std::move(lists)), view_(view) {}

  Indices lists_;  ///< all in one, for one upload
  PlanView view_;
};

}  // namespace krylith::detail::batch
