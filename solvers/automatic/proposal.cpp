#include "solvers/automatic/proposal.hpp"

#include <fmt/format.h>

#include "solvers/automatic/costs.hpp"

namespace krylith::detail {
namespace {

/// Of a matrix that is symmetric, or will be.
std::optional<Proposal> for_symmetric(const MatrixTraits& A, const MatrixStructure& found, const MethodInfo* method) {
  using preconditioners::amg, preconditioners::ams;
  if (found.has_edge_elements) return Proposal{method, ams, "A comes from edge elements", 1200, 250, 6};
  // Waves are indefinite, and multigrid fails on them.
  if (method != methods::cg) return std::nullopt;
  const bool is_system = found.unknowns_a_node > 1;
  if (found.has_higher_order_nodes)
    return Proposal{
        method, amg, "A comes from higher-order elements", is_system ? 150.0 : 100.0, is_system ? 70.0 : 40.0, 4};
  if (is_system && A.profile->diffusive <= 0.9)
    return Proposal{method, amg, fmt::format("A is an elliptic system with {} unknowns a node", found.unknowns_a_node),
                    150,    100, 6};
  return std::nullopt;
}

std::optional<Proposal> for_reducible(const MatrixTraits& A, const MatrixStructure& found) {
  std::optional<Proposal> proposal = for_symmetric(A, found, methods::cg);
  const bool jacobi_is_sooner =
      A.profile->diagonal_sign != 0 && cost::of_jacobi(A, *A.profile, 1e-8) < cost::of_amg(A, *A.profile) / 2;
  if (!proposal && A.profile->diffusive > 0.9 && !jacobi_is_sooner) {
    proposal =
        Proposal{methods::cg, preconditioners::amg, "A is elliptic", 200, found.unknowns_a_node > 1 ? 100.0 : 30.0, 6};
    proposal->is_classical = true;
  }
  if (!proposal) return std::nullopt;
  proposal->reduce = true;
  proposal->reason += found.has_scaled_rows ? ", and symmetric once its rows are scaled back"
                      : found.fixed_unknowns > 0
                          ? fmt::format(", and symmetric without its {} fixed unknowns", found.fixed_unknowns)
                          : ", and symmetric to several digits";
  return proposal;
}

}  // namespace

std::optional<Proposal> propose(const MatrixTraits& A, const SolveOptions& options) {
  using methods::fgmres;
  if (!A.structure || !A.profile) return std::nullopt;
  const MatrixStructure& found = *A.structure;
  const bool is_advective = found.advection > 0.05;
  if (found.pressure && !A.profile->hermitian)
    return Proposal{fgmres, preconditioners::cpr, "one of each cell's unknowns is a pressure", 150, 45, 9};
  if (found.constraints > 0) {
    if (!found.is_flow) return std::nullopt;
    return Proposal{fgmres, preconditioners::block,      "A is a saddle point, as in a flow",
                    150,    is_advective ? 150.0 : 70.0, 6};
  }
  if (A.profile->hermitian && A.profile->diagonal_sign != 0) return for_symmetric(A, found, methods::cg);
  if (found.is_symmetric_once_reduced) {
    if (A.is_complex) return for_symmetric(A, found, methods::cocg);
    if (!options.mixed_precision && options.null_space.empty()) return for_reducible(A, found);
  }
  // Under much stronger advection, the upwinded matrix is too unlike A.
  if (found.has_opposed_advection && found.advection < 4 && A.profile->diagonal_sign != 0 && found.unknowns_a_node == 1)
    return Proposal{methods::bicgstab, preconditioners::amg, "A is dominated by advection", 100, 130, 14};
  return std::nullopt;
}

}  // namespace krylith::detail
