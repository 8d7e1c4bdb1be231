#pragma once

#include <optional>
#include <string_view>

#include "direct/factorisation.hpp"
#include "krylith/solve_options.hpp"

namespace krylith::detail {

template <Scalar T>
struct MadePreconditioner {
  Operator<T> M;
  std::optional<AmgSummary> amg = std::nullopt;
};

/// The one that the options name, or complete factors for the direct solver.
template <Scalar T>
MadePreconditioner<T> make_preconditioner(const Operator<T>& A, const SolveOptions& options,
                                          const factor::Limits& limits);

/// Whether it is Hermitian and definite if A is.
bool suits_cg(std::string_view preconditioner);

}  // namespace krylith::detail
