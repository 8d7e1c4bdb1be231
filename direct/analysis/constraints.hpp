#pragma once

#include "direct/analysis/assembly_tree.hpp"

namespace krylith::detail::multifrontal {

/// Below this, the diagonal entry of an equilibrated row can't serve as a pivot until others have added to it.
inline constexpr double weak_diagonal = 0.01;

/// Which of the unknowns that it constrains a constraint waits for. `half` leaves out those with very many constraints,
/// whose elimination would tie them all together.
enum class Behind { half, all };

/// Moves each unknown with a weak diagonal, such as a Lagrange multiplier, behind those that it constrains
/// and behind a partner of its own. Two weak partners become a pair. `sizes` are those of the graph's equilibrated
/// entries.
EliminationOrder postpone_constraints(const CsrPattern32& graph, const float* sizes, const Permutation& order,
                                      Behind behind);

}  // namespace krylith::detail::multifrontal
