#include "solvers/setup/preconditioners.hpp"

#include <algorithm>
#include <array>

#include "core/instantiate.hpp"
#include "krylith/chebyshev.hpp"
#include "krylith/fsai.hpp"
#include "krylith/ic.hpp"
#include "krylith/identity.hpp"
#include "krylith/ilu.hpp"
#include "krylith/jacobi.hpp"
#include "krylith/solver.hpp"
#include "preconditioners/incomplete/incomplete_factors.hpp"
#include "solvers/operands/split_matrix.hpp"

namespace krylith {
namespace detail {
namespace {

template <class T>
struct Request {
  const Operator<T>& A;
  const SolveOptions& options;
  const factor::Limits& limits;
};

/// What a preconditioner is made from, if A is split over ranks.
enum class Basis { all_rows, own_block, subdomain };

template <class T>
struct NamedPreconditioner {
  std::string_view name;
  bool suits_cg;
  Basis basis;
  MadePreconditioner<T> (*make)(const Request<T>&);
};

template <class T>
MadePreconditioner<T> make_amg(const Request<T>& r) {
  const Amg<T> M = amg(r.A, r.options.amg);
  return {M, M.summary()};
}

/// The table of preconditioners.
template <class T, class Made = MadePreconditioner<T>>
constexpr auto preconditioners = std::to_array<NamedPreconditioner<T>>({
    {"none", true, Basis::all_rows, [](const Request<T>& r) { return Made{identity(r.A)}; }},
    {"jacobi", true, Basis::all_rows, [](const Request<T>& r) { return Made{jacobi(r.A)}; }},
    {"block-jacobi", true, Basis::own_block,
     [](const Request<T>& r) { return Made{block_jacobi(r.A, r.options.block_jacobi)}; }},
    {"chebyshev", true, Basis::all_rows, [](const Request<T>& r) { return Made{chebyshev(r.A)}; }},
    {"fsai", true, Basis::subdomain, [](const Request<T>& r) { return Made{fsai(r.A)}; }},
    {"ic0", true, Basis::subdomain, [](const Request<T>& r) { return Made{ic0(r.A, r.options.factor)}; }},
    {"ilu0", false, Basis::subdomain, [](const Request<T>& r) { return Made{ilu0(r.A, r.options.factor)}; }},
    {"ilut", false, Basis::subdomain,
     [](const Request<T>& r) { return Made{factor::limited_ilut(r.A, r.options.factor, r.limits)}; }},
    {"amg", true, Basis::subdomain, make_amg<T>},
});

template <class T>
const NamedPreconditioner<T>& preconditioner_named(std::string_view name) {
  return *std::ranges::find(preconditioners<T>, name, &NamedPreconditioner<T>::name);
}

}  // namespace

template <Scalar T>
MadePreconditioner<T> make_preconditioner(const Operator<T>& A, const SolveOptions& options,
                                          const factor::Limits& limits) {
  if (options.solver == "direct") return {factor::factorise(A, options.factor, limits)};
  const NamedPreconditioner<T>& named = preconditioner_named<T>(options.preconditioner);
  const auto* split = SplitMatrix<Native<T>>::behind(A);
  if (split == nullptr || named.basis == Basis::all_rows) return named.make({A, options, limits});
  const auto make_local = [&](const Operator<T>& local, const SolveOptions& its_options) {
    return named.make({local, its_options, limits}).M;
  };
  SolveOptions of_schwarz = options;
  if (named.basis == Basis::own_block) of_schwarz.schwarz = {.overlap = 0, .aggregates = 0};
  return {split->schwarz(make_local, of_schwarz)};
}

bool suits_cg(std::string_view preconditioner) { return preconditioner_named<double>(preconditioner).suits_cg; }

#define KRYLITH_INSTANTIATE(T) \
  template MadePreconditioner<T> make_preconditioner(const Operator<T>&, const SolveOptions&, const factor::Limits&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace detail

std::vector<std::string> preconditioner_names() {
  std::vector<std::string> names{"auto"};
  for (const auto& preconditioner : detail::preconditioners<double>) names.emplace_back(preconditioner.name);
  return names;
}

}  // namespace krylith
