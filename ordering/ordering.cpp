#include "ordering/ordering.hpp"

#include <fmt/format.h>

#include <Eigen/SparseCore>
#include <array>

#include "algebra/canonical_rows.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"

// Eigen's AMD has no hook by which to stop it. But it flips an index for each node that it absorbs, so an overload for
// an index type that only this file uses can ask. Should Eigen stop calling it, only the interruption is lost.
using AmdIndex = long long;  // NOLINT(google-runtime-int): it must differ from std::int64_t

namespace Eigen::internal {
static AmdIndex amd_flip(AmdIndex i) {
  thread_local unsigned calls = 0;
  if (++calls % 1024 == 0) krylith::detail::interruption_point();
  return -i - 2;
}
}  // namespace Eigen::internal

#include <Eigen/OrderingMethods>

namespace krylith {
namespace detail::factor {
namespace {

/// Appends the component of `start` to `order`, level by level and with each node's neighbours by rising degree. Its
/// nodes get the mark, which they must not have yet.
void walk_from(const Graph& graph, std::int32_t start, int mark, std::vector<int>& marks, Permutation& order) {
  const auto degree = [&](std::int32_t i) { return std::pair(graph.end(i) - graph.begin(i), i); };
  marks[start] = mark;
  order.push_back(start);
  for (std::size_t next = order.size() - 1; next < order.size(); ++next) {
    if (next % 65536 == 0) interruption_point();
    const std::int64_t known = std::ssize(order);
    graph.for_each_in(order[next], [&](std::int32_t j, double /*value*/) {
      if (std::exchange(marks[j], mark) != mark) order.push_back(j);
    });
    std::ranges::sort(order.begin() + known, order.end(), {}, degree);
  }
}

/// Cuthill and McKee (1969), reversed. Each walk starts where the one before ended, which leads to the graph's rim.
Permutation reverse_cuthill_mckee(const Graph& graph) {
  constexpr int walks = 3;
  Permutation order;
  std::vector<int> marks(graph.rows());
  for (std::int32_t i = 0; i < graph.rows(); ++i) {
    if (marks[i] != 0) continue;
    const std::size_t done = order.size();
    for (int walk = 1; walk <= walks; ++walk) {
      const std::int32_t start = walk == 1 ? i : order.back();
      order.resize(done);
      walk_from(graph, start, walk, marks, order);
    }
  }
  std::ranges::reverse(order);
  return order;
}

/// Amestoy, Davis and Duff (1996), by Eigen.
Permutation approximate_minimum_degree(const Graph& graph) {
  if (graph.rows() == 0) return {};
  Eigen::SparseMatrix<float, Eigen::ColMajor, AmdIndex> pattern(graph.rows(), graph.rows());
  pattern.resizeNonZeros(graph.nnz());
  std::ranges::copy(graph.offsets, pattern.outerIndexPtr());
  std::ranges::copy(graph.columns, pattern.innerIndexPtr());
  std::fill_n(pattern.valuePtr(), graph.nnz(), 1);
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, AmdIndex> permutation;
  Eigen::AMDOrdering<AmdIndex>()(pattern.selfadjointView<Eigen::Lower>(), permutation);
  return {permutation.indices().data(), permutation.indices().data() + graph.rows()};
}

template <Scalar T>
Array<std::int32_t> order_matrix(const Sparse<T>& A, Ordering ordering, std::string_view user) {
  if (A.rows() != A.cols())
    throw InvalidArgument(fmt::format("{} needs a square matrix, but A is {} x {}", user, A.rows(), A.cols()));
  return with_host_memory("ordering a matrix", [&] {
    const CsrPattern32 pattern = CanonicalRows<Native<T>>(A, user).pattern();
    const std::vector<std::int32_t> offsets = pattern.offsets.to_vector();
    const Graph graph = hermitian_part(
        Graph{{{offsets.begin(), offsets.end()}, pattern.columns.to_vector()}, std::vector<double>(pattern.nnz())});
    return Indices::from_vector(A.executor(), order(graph, ordering));
  });
}

}  // namespace

Permutation order(const Graph& graph, Ordering ordering) {
  return ordering == Ordering::rcm ? reverse_cuthill_mckee(graph) : approximate_minimum_degree(graph);
}

}  // namespace detail::factor

std::string_view to_string(Ordering ordering) {
  constexpr std::array names{"auto", "natural", "rcm", "amd"};
  return names.at(static_cast<std::size_t>(ordering));
}

template <Scalar T>
Array<std::int32_t> rcm_ordering(const Sparse<T>& A) {
  return detail::factor::order_matrix(A, Ordering::rcm, "rcm_ordering");
}

template <Scalar T>
Array<std::int32_t> amd_ordering(const Sparse<T>& A) {
  return detail::factor::order_matrix(A, Ordering::amd, "amd_ordering");
}

#define KRYLITH_INSTANTIATE(T)                                 \
  template Array<std::int32_t> rcm_ordering(const Sparse<T>&); \
  template Array<std::int32_t> amd_ordering(const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
