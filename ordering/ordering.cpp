#include "ordering/ordering.hpp"

#include <Eigen/OrderingMethods>
#include <array>
#include <future>
#include <memory>
#include <thread>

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
  auto pattern =
      std::make_unique<Eigen::SparseMatrix<float, Eigen::ColMajor, std::int64_t>>(graph.rows(), graph.rows());
  pattern->resizeNonZeros(graph.nnz());
  std::ranges::copy(graph.offsets, pattern->outerIndexPtr());
  std::ranges::copy(graph.columns, pattern->innerIndexPtr());
  std::fill_n(pattern->valuePtr(), graph.nnz(), 1);
  std::packaged_task find([pattern = std::move(pattern)] {
    Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, std::int64_t> permutation;
    Eigen::AMDOrdering<std::int64_t>()(pattern->selfadjointView<Eigen::Lower>(), permutation);
    return Permutation(permutation.indices().data(), permutation.indices().data() + pattern->rows());
  });
  std::future<Permutation> found = find.get_future();
  if (graph.nnz() < 500'000) {
    find();
  } else {
    // Eigen can't be interrupted, so a long ordering has a thread of its own, which can be left to finish for nothing.
    std::thread(std::move(find)).detach();
    while (found.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) interruption_point();
  }
  return found.get();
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

}  // namespace krylith
