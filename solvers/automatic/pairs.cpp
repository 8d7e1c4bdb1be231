#include "solvers/automatic/pairs.hpp"

#include <algorithm>

#include "solvers/automatic/proposal.hpp"
#include "solvers/setup/options.hpp"

namespace krylith::detail {
namespace {

using Preconditioners = std::vector<const PreconditionerInfo*>;

/// Each of the methods with each of the preconditioners.
struct Family {
  std::vector<const MethodInfo*> methods;
  Preconditioners preconditioners;
  bool takes_own = false;
};

/// `first`, and then the whole table apart from those that have this symmetry. Complete factors are tried as a solver.
Preconditioners all_but(PreconditionerInfo::Symmetry symmetry, Preconditioners first) {
  for (const PreconditionerInfo& info : all_preconditioners()) {
    if (info.symmetry != symmetry && &info != preconditioners::direct && !needs_structure(&info))
      first.push_back(&info);
  }
  return first;
}

std::vector<Family> families_for(const MatrixTraits& A, bool proved_indefinite) {
  using enum PreconditionerInfo::Symmetry;
  using methods::cg, methods::bicgstab, methods::gmres, methods::idr, methods::minres;
  using preconditioners::none, preconditioners::jacobi, preconditioners::ilu0, preconditioners::ilut,
      preconditioners::amg;
  const Family direct{{methods::direct}, {none}};
  const bool is_square = A.shape.rows == A.shape.cols;
  if (!A.has_entries)
    return {{is_square ? std::vector{cg, bicgstab, gmres, idr} : std::vector{methods::lsmr}, {none}, true}};
  if (!is_square) return {{{methods::lsmr}, {jacobi, none}, true}, direct};
  if (!A.profile->hermitian)
    return {{{bicgstab, gmres, idr}, {jacobi, ilu0}, true}, {{bicgstab, gmres}, all_but(needed, {amg})}, direct};
  if (A.profile->diagonal_sign == 0 || proved_indefinite)
    return {{{minres}, {jacobi, none}, true}, {{gmres, bicgstab}, {ilu0, ilut}, true}, direct};
  return {{{cg}, all_but(lost, {jacobi, amg, preconditioners::ic0, preconditioners::fsai}), true},
          {{minres}, {jacobi}},
          {{gmres}, {ilut}, true},
          direct};
}

/// What the options name takes the place of the family's own.
template <class Info>
std::vector<const Info*> unless_named(const Info* named, const std::vector<const Info*>& otherwise) {
  return named == nullptr ? otherwise : std::vector{named};
}

bool is_possible(const Pair& pair, const SolveOptions& options) {
  const auto& [method, preconditioner, own] = pair;
  const bool is_named = method == method_in(options);
  if (method == methods::direct) return preconditioner == preconditioners::none && (options.allow_direct || is_named);
  if (own >= 0 || (is_named && preconditioner == preconditioner_in(options))) return true;
  if (method->is_least_squares) return is_diagonal(preconditioner);
  return !method->keeps_rows() || preconditioner->suits_cg();
}

}  // namespace

std::vector<Pair> sensible_pairs(const MatrixTraits& A, bool proved_indefinite, int own, const SolveOptions& options) {
  std::vector<Pair> pairs;
  const auto add = [&](const Pair& pair) {
    if (is_possible(pair, options) && std::ranges::find(pairs, pair) == pairs.end()) pairs.push_back(pair);
  };
  std::vector<Family> families = families_for(A, proved_indefinite);
  if (const auto proposal = propose(A, options); proposal && !proposal->reduce)
    families.insert(families.begin(), {{proposal->method}, {proposal->preconditioner}});
  for (const Family& family : families) {
    const auto candidates = unless_named(method_in(options), family.methods);
    for (const MethodInfo* method : candidates) {
      for (int k = 0; family.takes_own && k < own; ++k) add({method, nullptr, k});
    }
    for (const PreconditionerInfo* preconditioner : unless_named(preconditioner_in(options), family.preconditioners)) {
      for (const MethodInfo* method : candidates) add({method, preconditioner});
    }
  }
  return pairs;
}

}  // namespace krylith::detail
