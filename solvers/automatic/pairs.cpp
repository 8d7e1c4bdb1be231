#include "solvers/automatic/pairs.hpp"

#include <algorithm>

#include "solvers/setup/preconditioners.hpp"

namespace krylith::detail {
namespace {

using Names = std::vector<std::string>;

/// Each of the solvers with each of the preconditioners.
struct Family {
  Names solvers;
  Names preconditioners;
  bool takes_own = false;
};

std::vector<Family> families_for(const MatrixTraits& A, bool proved_indefinite) {
  const Family direct{{"direct"}, {"none"}};
  if (A.shape.rows != A.shape.cols) return {{{"lsmr"}, {"jacobi", "none"}, true}, direct};
  if (!A.profile) return {{{"cg", "bicgstab", "gmres", "idr"}, {"none"}, true}};
  if (!A.profile->hermitian) {
    return {{{"bicgstab", "gmres", "idr"}, {"jacobi", "ilu0"}, true},
            {{"bicgstab", "gmres"}, {"amg", "block-jacobi", "ilut", "none"}},
            direct};
  }
  if (A.profile->diagonal_sign == 0 || proved_indefinite)
    return {{{"minres"}, {"jacobi", "none"}, true}, {{"gmres", "bicgstab"}, {"ilu0", "ilut"}, true}, direct};
  return {{{"cg"}, {"jacobi", "amg", "ic0", "fsai", "block-jacobi", "chebyshev", "none"}, true},
          {{"minres"}, {"jacobi"}},
          {{"gmres"}, {"ilut"}, true},
          direct};
}

/// A name in the options takes the place of the family's own.
Names unless_named(const std::string& name, const Names& otherwise) { return name == "auto" ? otherwise : Names{name}; }

bool is_possible(const Pair& pair, const SolveOptions& options) {
  const auto& [solver, preconditioner, own] = pair;
  if (solver == "direct")
    return own < 0 && preconditioner == "none" && (options.allow_direct || options.solver == solver);
  if (own >= 0 || (solver == options.solver && preconditioner == options.preconditioner)) return true;
  if (solver == "lsmr") return preconditioner == "none" || preconditioner == "jacobi";
  return (solver != "cg" && solver != "minres") || suits_cg(preconditioner);
}

}  // namespace

std::vector<Pair> sensible_pairs(const MatrixTraits& A, bool proved_indefinite, const Names& own,
                                 const SolveOptions& options) {
  std::vector<Pair> pairs;
  const auto add = [&](const Pair& pair) {
    if (is_possible(pair, options) && std::ranges::find(pairs, pair) == pairs.end()) pairs.push_back(pair);
  };
  for (const auto& [solvers, preconditioners, takes_own] : families_for(A, proved_indefinite)) {
    for (const std::string& solver : unless_named(options.solver, solvers)) {
      for (int k = 0; takes_own && k < std::ssize(own); ++k) add({solver, own[k], k});
    }
    for (const std::string& preconditioner : unless_named(options.preconditioner, preconditioners)) {
      for (const std::string& solver : unless_named(options.solver, solvers)) add({solver, preconditioner});
    }
  }
  return pairs;
}

}  // namespace krylith::detail
