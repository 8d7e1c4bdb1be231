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
#include "preconditioners/amg/input.hpp"
#include "preconditioners/incomplete/incomplete_factors.hpp"
#include "preconditioners/split/repartitioned.hpp"
#include "solvers/block/block.hpp"
#include "solvers/operands/split_matrix.hpp"

namespace krylith {
namespace detail {
namespace {

using Symmetry = PreconditionerInfo::Symmetry;
using Basis = PreconditionerInfo::Basis;

/// The table of preconditioners. `compare` tries each on the matrices that it suits, in this order.
constexpr auto preconditioner_table = std::to_array<PreconditionerInfo>({
    {"none", Symmetry::kept, Basis::all_rows, [](auto& A, auto&...) { return identity(A); }},
    {"jacobi", Symmetry::kept, Basis::all_rows, [](auto& A, auto&...) { return jacobi(A); }},
    {"block-jacobi", Symmetry::kept, Basis::own_block,
     [](auto& A, auto& options, auto&) { return block_jacobi(A, options.block_jacobi); }},
    {"chebyshev", Symmetry::needed, Basis::all_rows,
     [](auto& A, auto& options, auto&) { return chebyshev(A, options.chebyshev); }},
    {"fsai", Symmetry::needed, Basis::subdomain, [](auto& A, auto&...) { return fsai(A); }},
    {"ic0", Symmetry::needed, Basis::subdomain, [](auto& A, auto& options, auto&) { return ic0(A, options.factor); }},
    {"ilu0", Symmetry::lost, Basis::subdomain, [](auto& A, auto& options, auto&) { return ilu0(A, options.factor); }},
    {"ilut", Symmetry::lost, Basis::subdomain,
     [](auto& A, auto& options, auto& limits) { return factor::limited_ilut(A, options.factor, limits); }},
    {"amg", Symmetry::kept, Basis::all_rows, [](auto& A, auto& options, auto&) { return amg(A, options.amg); }},
    {"direct", Symmetry::kept, Basis::subdomain,
     [](auto& A, auto& options, auto& limits) {
       return factor::factorise(A, options.factor, limits, options.mixed_precision);
     }},
    {"block", Symmetry::lost, Basis::all_rows, [](auto& A, auto& options, auto&) { return field_split(A, options); }},
    {"cpr", Symmetry::lost, Basis::all_rows, [](auto& A, auto& options, auto&) { return cpr(A, options.cpr); }},
    {"ams", Symmetry::kept, Basis::subdomain, [](auto& A, auto& options, auto&) { return ams(A, options.ams); }},
});

constexpr const PreconditionerInfo* in_table(std::string_view name) {
  const auto* const found = std::ranges::find(preconditioner_table, name, &PreconditionerInfo::name);
  return found != preconditioner_table.end() ? found : nullptr;
}

}  // namespace

constinit const PreconditionerInfo* const preconditioners::none = in_table("none");
constinit const PreconditionerInfo* const preconditioners::jacobi = in_table("jacobi");
constinit const PreconditionerInfo* const preconditioners::fsai = in_table("fsai");
constinit const PreconditionerInfo* const preconditioners::ic0 = in_table("ic0");
constinit const PreconditionerInfo* const preconditioners::ilu0 = in_table("ilu0");
constinit const PreconditionerInfo* const preconditioners::ilut = in_table("ilut");
constinit const PreconditionerInfo* const preconditioners::amg = in_table("amg");
constinit const PreconditionerInfo* const preconditioners::direct = in_table("direct");
constinit const PreconditionerInfo* const preconditioners::block = in_table("block");
constinit const PreconditionerInfo* const preconditioners::cpr = in_table("cpr");
constinit const PreconditionerInfo* const preconditioners::ams = in_table("ams");

std::span<const PreconditionerInfo> all_preconditioners() { return preconditioner_table; }
const PreconditionerInfo* preconditioner_named(std::string_view name) { return in_table(name); }

template <Scalar T>
MadePreconditioner<T> make_preconditioner(const PreconditionerInfo& info, const Operator<T>& A,
                                          const SolveOptions& options, const factor::Limits& limits) {
  const auto make = info.make.of<T>();
  const auto* split = SplitMatrix<Native<T>>::behind(A);
  if (split == nullptr || info.basis == Basis::all_rows) return make(A, options, limits);
  const auto make_local = [&](const Operator<T>& local, const SolveOptions& its_options) {
    return make(local, its_options, limits).M;
  };
  SolveOptions of_schwarz = options;
  if (info.basis == Basis::own_block) of_schwarz.schwarz = {.overlap = 0, .aggregates = 0};
  // The caller's mesh for ams is in the caller's split.
  if (info.basis == Basis::own_block || &info == preconditioners::ams || !has_rows_here(A))
    return {split->schwarz(make_local, of_schwarz)};

  const CanonicalRows<Native<T>> rows = rows_here(A, info.name);
  const int block_size = std::max(options.amg.block_size, options.factor.block_size);
  const std::int64_t all_rows = split->distribution().all_rows;
  const auto repartition = split->repartition(
      structure::interleaved_nodes(all_rows, block_size > 0 && all_rows % block_size == 0 ? block_size : 1));
  if (!repartition) return {split->schwarz(make_local, of_schwarz)};
  if (const auto vectors = multigrid::near_null_vectors(options.amg, A.executor(), A.rows(), split->distribution())) {
    const std::int64_t count = multigrid::near_null_count(options.amg);
    const Array<double> moved = repartition->moved_vectors(*vectors, count);
    of_schwarz.amg.near_null_space = Dense<double>::view(A.executor(), moved.data(), moved.size() / count, count,
                                                         Strides{.row = count, .col = 1}, Validate::no)
                                         .clone();
  }
  return {make_repartitioned(rows, repartition, info.name, [&](const CanonicalRows<Native<T>>& moved) {
    return SplitMatrix<Native<T>>::behind(split->like(structure::present_matrix(moved)))
        ->schwarz(make_local, of_schwarz);
  })};
}

#define KRYLITH_INSTANTIATE(T)                                                                      \
  template MadePreconditioner<T> make_preconditioner(const PreconditionerInfo&, const Operator<T>&, \
                                                     const SolveOptions&, const factor::Limits&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace detail

std::vector<std::string> preconditioner_names() {
  std::vector<std::string> names{"auto"};
  for (const auto& preconditioner : detail::all_preconditioners()) names.emplace_back(preconditioner.name);
  return names;
}

}  // namespace krylith
