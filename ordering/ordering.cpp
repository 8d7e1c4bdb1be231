#include "ordering/ordering.hpp"

#include <fmt/format.h>

#include <Eigen/SparseCore>
#include <array>
#include <limits>
#include <span>

#include "algebra/canonical_rows.hpp"
#include "algebra/sum.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "ordering/dissection/dissection.hpp"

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

std::span<const std::int32_t> columns_in(const CsrPattern32& graph, std::int32_t i) {
  const std::int32_t* const offsets = graph.offsets.data();
  return {graph.columns.data() + offsets[i], graph.columns.data() + offsets[i + 1]};
}

/// Appends the component of `start` to `order`, level by level and with each node's neighbours by rising degree. Its
/// nodes get the mark, which they must not have yet.
void walk_from(const CsrPattern32& graph, std::int32_t start, int mark, std::vector<int>& marks, Permutation& order) {
  const auto degree = [&](std::int32_t i) { return std::pair(columns_in(graph, i).size(), i); };
  marks[start] = mark;
  order.push_back(start);
  for (std::size_t next = order.size() - 1; next < order.size(); ++next) {
    if (next % 65536 == 0) interruption_point();
    const std::int64_t known = std::ssize(order);
    for (const std::int32_t j : columns_in(graph, order[next])) {
      if (std::exchange(marks[j], mark) != mark) order.push_back(j);
    }
    std::ranges::sort(order.begin() + known, order.end(), {}, degree);
  }
}

/// Cuthill and McKee (1969), reversed. Each walk starts where the one before ended, which leads to the graph's rim.
Permutation reverse_cuthill_mckee(const CsrPattern32& graph) {
  constexpr int walks = 3;
  Permutation order;
  std::vector<int> marks(graph.rows);
  for (std::int32_t i = 0; i < graph.rows; ++i) {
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
Permutation approximate_minimum_degree(const CsrPattern32& graph) {
  if (graph.rows == 0) return {};
  // The upper triangle by rows, with a whole diagonal: Eigen takes a row without one for dense.
  Eigen::SparseMatrix<float, Eigen::ColMajor, AmdIndex> pattern(graph.rows, graph.rows);
  pattern.reserve(graph.nnz() / 2 + graph.rows);
  for (std::int32_t i = 0; i < graph.rows; ++i) {
    pattern.startVec(i);
    pattern.insertBack(i, i) = 1;
    for (const std::int32_t j : columns_in(graph, i)) {
      if (j > i) pattern.insertBack(j, i) = 1;
    }
  }
  pattern.finalize();
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, AmdIndex> permutation;
  Eigen::AMDOrdering<AmdIndex>()(pattern.selfadjointView<Eigen::Lower>(), permutation);
  return {permutation.indices().data(), permutation.indices().data() + graph.rows};
}

/// On one core AMD takes half of dissection's time, and on small graphs its fill is as low. On larger ones it fills
/// more, and can't use a second thread. Its tree is too deep for a GPU.
Ordering best_for_complete_factors(const CsrPattern32& graph) {
  constexpr std::int64_t most_rows_for_amd = 10'000;
  return graph.executor().is_gpu() || graph.rows > most_rows_for_amd ? Ordering::nested_dissection : Ordering::amd;
}

/// It views the graph's columns.
CsrPattern32 pattern_of(const Graph& graph, const Executor& host) {
  if (graph.nnz() > std::numeric_limits<std::int32_t>::max())
    throw InvalidArgument(fmt::format("an ordering takes fewer than 2^31 entries, but A + A^T has {}", graph.nnz()));
  return {graph.rows(), graph.rows(), Indices::from_vector(host, {graph.offsets.begin(), graph.offsets.end()}),
          Indices::view(host, graph.columns.data(), graph.nnz(), Validate::no)};
}

template <Scalar T>
Array<std::int32_t> order_matrix(const Sparse<T>& A, Ordering ordering, std::string_view user) {
  if (A.rows() != A.cols())
    throw InvalidArgument(fmt::format("{} needs a square matrix, but A is {} x {}", user, A.rows(), A.cols()));
  return with_host_memory("ordering a matrix", [&] {
    const CsrPattern32 pattern = CanonicalRows<Native<T>>(A, user).pattern();
    const CsrPattern32 graph = symmetrised(pattern, user);
    return Indices::from_vector(A.executor(), order(graph, on_host(graph), ordering));
  });
}

}  // namespace

Permutation order(const CsrPattern32& graph, const CsrPattern32& on_host, Ordering ordering) {
  switch (ordering == Ordering::automatic ? best_for_complete_factors(graph) : ordering) {
    case Ordering::rcm:
      return reverse_cuthill_mckee(on_host);
    case Ordering::amd:
      return approximate_minimum_degree(on_host);
    case Ordering::nested_dissection:
      return dissection::nested_dissection(graph, on_host);
    case Ordering::multicolour:
      throw InvalidArgument("the multicolour ordering is only for ic0 and ilu0; leave the ordering at auto");
    default:
      return unpermuted(static_cast<std::int32_t>(graph.rows));
  }
}

FactorEstimate estimate(const CsrPattern32& graph) { return dissection::estimate_factors(graph); }

Permutation order(const Graph& graph, Ordering ordering) {
  const CsrPattern32 pattern = pattern_of(graph, Executor::cpu(1));
  return order(pattern, pattern, ordering);
}

}  // namespace detail::factor

std::string_view to_string(Ordering ordering) {
  constexpr std::array names{"auto", "natural", "rcm", "amd", "nested_dissection", "multicolour"};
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

template <Scalar T>
Array<std::int32_t> nested_dissection_ordering(const Sparse<T>& A) {
  return detail::factor::order_matrix(A, Ordering::nested_dissection, "nested_dissection_ordering");
}

#define KRYLITH_INSTANTIATE(T)                                 \
  template Array<std::int32_t> rcm_ordering(const Sparse<T>&); \
  template Array<std::int32_t> amd_ordering(const Sparse<T>&); \
  template Array<std::int32_t> nested_dissection_ordering(const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
