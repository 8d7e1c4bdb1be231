#include "preconditioners/structure/analysis.hpp"

#include <fmt/format.h>

#include "algebra/forest.hpp"
#include "algebra/steps.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "preconditioners/preconditioner.hpp"
#include "preconditioners/split/split_rows.hpp"
#include "preconditioners/structure/constraints.hpp"
#include "preconditioners/structure/gradient.hpp"
#include "preconditioners/structure/vertices.hpp"

namespace krylith {
namespace detail::structure {
namespace {

/// `nodes` are A's, and `as_given` those of the caller's matrix.
MatrixStructure analyse_values(const Matrix<double>& A, Nodes nodes, const NodeFinding& as_given) {
  const std::optional<int> pressure = as_given.pressure;
  const RowRoles roles = classify_rows(A);
  const Asymmetry asymmetry = sample_asymmetry(A, nodes);
  MatrixStructure found{.unknowns_a_node = nodes.kinds,
                        .is_stacked = as_given.nodes.are_stacked,
                        .pressure = pressure,
                        .fixed_unknowns = roles.counts.fixed + roles.counts.fixing,
                        .is_symmetric_once_reduced = asymmetry.may_be_scaled(),
                        .has_scaled_rows = asymmetry.may_be_scaled() && asymmetry.unmirrored > 0,
                        .advection = asymmetry.advection(),
                        .has_opposed_advection = asymmetry.has_opposed_advection(),
                        .has_higher_order_nodes = has_higher_order_nodes(A, nodes),
                        .has_hubs = A.has_hubs};
  if (const std::optional<Indices> flags = pressure ? std::nullopt : find_constraints(A, roles, asymmetry)) {
    found.constraints =
        A.ghosts.sum(reduce(A.executor(), A.rows(), SumLengths{flags->data()}).value) - roles.counts.fixing;
    found.is_flow = found.constraints > 0 && are_divergence(A, *flags);
  }
  // An edge has no natural sign, so its couplings have either. That spares other matrices the slower test.
  const bool has_mixed_signs = asymmetry.contrary_part > 0.25 * asymmetry.symmetric_part;
  found.has_edge_elements = has_mixed_signs && nodes.kinds == 1 && found.is_symmetric_once_reduced &&
                            found.constraints == 0 && !found.has_higher_order_nodes && !A.ghosts.is_split() &&
                            has_edge_elements(A);
  return found;
}

/// Given both parts of a complex matrix, whose real part alone may be symmetric or diagonal.
void correct_by_both_parts(const Matrix<double>& A, MatrixStructure& found) {
  const RowCounts counts = classify_rows(A).counts;
  const Asymmetry asymmetry = sample_asymmetry(A);
  found.fixed_unknowns = counts.fixed + counts.fixing;
  found.is_symmetric_once_reduced &= asymmetry.may_be_scaled();
  found.has_scaled_rows = found.is_symmetric_once_reduced && asymmetry.unmirrored > 0;
}

std::int64_t count_independent_blocks(const Matrix<double>& A) {
  Forest forest(A.executor(), A.rows());
  forest.join(A.pattern, A.values);
  std::vector<std::int32_t> sizes(A.rows());
  for (const std::int32_t root : forest.roots().to_vector()) ++sizes[root];
  return std::max<std::int64_t>(std::ranges::count_if(sizes, [](std::int32_t size) { return size > 1; }), 1);
}

template <Scalar T>
MatrixStructure analyse_matrix(const Operator<T>& A, bool with_blocks) {
  require_square(impl(A), "an analysis of structure");
  return with_host_memory("analysing a matrix", [&] {
    const auto rows = with_blocks ? CanonicalRows<Native<T>>(A, "structure_of") : rows_here(A, "structure_of");
    const Matrix<double> values = real_matrix(rows);
    const NodeFinding as_given = find_nodes(values);
    // A rank samples the entries within its own rows, and with a large halo those are few.
    const auto* split = SplitRows<Native<T>>::behind(A);
    const auto repartition = split != nullptr ? split->repartition(as_given.nodes) : nullptr;
    const Nodes nodes = repartition ? Nodes{as_given.nodes.count, as_given.nodes.kinds} : as_given.nodes;
    const auto prepared = [&](const Matrix<double>& given) {
      return repartition ? repartition->moved_matrix(given.values, given.has_hubs) : given;
    };
    MatrixStructure found =
        values.ghosts.sum(values.nnz()) == 0 ? MatrixStructure{} : analyse_values(prepared(values), nodes, as_given);
    if (is_complex<T>) correct_by_both_parts(prepared(real_matrix(rows, 1)), found);
    if (with_blocks) found.independent_blocks = count_independent_blocks(signed_magnitudes(rows));
    return found;
  });
}

}  // namespace

template <Scalar T>
MatrixStructure analyse(const Operator<T>& A) {
  return analyse_matrix(A, /*with_blocks=*/false);
}

}  // namespace detail::structure

template <Scalar T>
MatrixStructure structure_of(const Operator<T>& A) {
  return detail::structure::analyse_matrix(A, /*with_blocks=*/true);
}

std::vector<std::string> MatrixStructure::describe() const {
  const auto counted = [](std::int64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  std::vector<std::string> findings;
  const auto add_if = [&](bool holds, std::string finding) {
    if (holds) findings.push_back(std::move(finding));
  };
  add_if(unknowns_a_node > 1,
         fmt::format("{} unknowns a node, numbered {}", unknowns_a_node, is_stacked ? "kind by kind" : "node by node"));
  add_if(pressure.has_value(),
         fmt::format("a pressure, as unknown {} of each node, counting from 0", pressure.value_or(0)));
  add_if(constraints > 0,
         fmt::format("a saddle point with {}{}", counted(constraints, "constraint"), is_flow ? ", as in a flow" : ""));
  add_if(has_higher_order_nodes, "higher-order elements");
  add_if(has_edge_elements, "edge elements");
  add_if(has_hubs, "a graph with hubs");
  add_if(advection > 0.01, fmt::format("{} advection", advection > 0.3 ? "strong" : "some"));
  add_if(fixed_unknowns > 0, counted(fixed_unknowns, "fixed unknown"));
  add_if(has_scaled_rows, "symmetric but for a scaling of the rows");
  add_if(independent_blocks > 1, counted(independent_blocks, "independent block"));
  return findings;
}

#define KRYLITH_INSTANTIATE(T)                                             \
  template MatrixStructure detail::structure::analyse(const Operator<T>&); \
  template MatrixStructure structure_of(const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
