#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <random>
#include <stdexcept>
#include <thread>
#include <utility>

#include "core/interruption.hpp"
#include "ordering/dissection/separator.hpp"
#include "support/typed_test.hpp"
#include "tests/ordering/fill.hpp"

namespace krylith::test {
namespace {

namespace nd = detail::dissection;
using detail::CsrPattern32;
using detail::factor::Permutation;

struct EdgeList {
  int size;
  std::vector<std::pair<int, int>> edges = {};

  CsrPattern32 pattern(const Executor& exec = Executor::cpu(2)) const {
    std::vector<std::vector<std::int32_t>> rows(size);
    for (const auto& [i, j] : edges) {
      rows[i].push_back(j);
      rows[j].push_back(i);
    }
    detail::GrowingPattern result;
    for (std::vector<std::int32_t>& row : rows) {
      std::ranges::sort(row);
      std::ranges::unique_copy(row, std::back_inserter(result.columns));
      result.end_row();
    }
    return result.finish(exec, size);
  }
};

EdgeList grid_graph(int width, int depth, int height = 1) {
  EdgeList graph{width * depth * height};
  for (int i = 0; i < graph.size; ++i) {
    if (i % width > 0) graph.edges.emplace_back(i, i - 1);
    if (i / width % depth > 0) graph.edges.emplace_back(i, i - width);
    if (i >= width * depth) graph.edges.emplace_back(i, i - width * depth);
  }
  return graph;
}

/// Each vertex but the first is joined to parent(i).
template <class Parent>
EdgeList tree_graph(int size, const Parent& parent) {
  EdgeList graph{size};
  for (int i = 1; i < size; ++i) graph.edges.emplace_back(i, parent(i));
  return graph;
}

EdgeList random_graph(int size, int edges, unsigned seed) {
  std::mt19937 random(seed);
  EdgeList graph{size};
  for (int k = 0; k < edges; ++k) {
    const auto i = static_cast<int>(random() % size);
    graph.edges.emplace_back(i, random() % (i + 1));  // so the first vertices are hubs
  }
  return graph;
}

Permutation dissected(const CsrPattern32& pattern, Ordering ordering = Ordering::nested_dissection) {
  Permutation order = detail::factor::order(pattern, pattern, ordering);
  Permutation sorted = order;
  std::ranges::sort(sorted);
  if (sorted != detail::factor::unpermuted(static_cast<int>(pattern.rows))) throw std::logic_error("no permutation");
  return order;
}

Fill dissected_fill(const EdgeList& graph, Ordering ordering = Ordering::nested_dissection) {
  const CsrPattern32 pattern = graph.pattern();
  return fill_of(pattern, dissected(pattern, ordering));
}

// George (1973) has 31/4 n^2 log2 n entries for a nine-point grid. Diagonal cuts halve that for a five-point one.
TEST(Dissection, FillsASquareAsTheoryPredicts) {
  const Fill fill = dissected_fill(grid_graph(128, 128));
  EXPECT_LT(fill.entries, 31. / 8 * 128 * 128 * 7);
  EXPECT_LT(fill.height, 3.2 * 128);
}

TEST(Dissection, NeedsFewerOperationsOnACubeThanAmd) {
  const EdgeList cube = grid_graph(26, 26, 26);  // whose first separator is heavy enough for a minimum cut
  EXPECT_LT(dissected_fill(cube).multiplications, 0.7 * dissected_fill(cube, Ordering::amd).multiplications);
}

TEST(Dissection, IsTheSameOnAnyNumberOfThreads) {
  for (const EdgeList& graph : {grid_graph(400, 340), random_graph(5000, 15000, 1)}) {
    const CsrPattern32 serial = graph.pattern(Executor::cpu(1));
    const Permutation expected = dissected(serial);
    for (const int threads : {2, 5}) {
      const CsrPattern32 pattern = graph.pattern(Executor::cpu(threads));
      EXPECT_EQ(dissected(pattern), expected);
      EXPECT_EQ(detail::factor::estimate(pattern).multiplications, detail::factor::estimate(serial).multiplications);
    }
  }
}

TEST(Dissection, KeepsIdenticalRowsTogetherWithOrWithoutTheirDiagonal) {
  const EdgeList nodes = grid_graph(30, 30);
  EdgeList graph{3 * nodes.size};
  const auto couple = [&](int a, int b) {
    for (int k = 0; k < 9; ++k) {
      const int i = a + k / 3 * nodes.size;
      const int j = b + k % 3 * nodes.size;
      if (i != j || i % 7 < 3) graph.edges.emplace_back(i, j);
    }
  };
  for (int a = 0; a < nodes.size; ++a) couple(a, a);
  for (const auto& [a, b] : nodes.edges) couple(a, b);
  const Permutation order = dissected(graph.pattern());
  for (int p = 0; p < graph.size; ++p) ASSERT_EQ(order[p], order[p - p % 3] + p % 3 * nodes.size);
}

TEST(Dissection, LeavesDenseRowsUntilLast) {
  const EdgeList plain = grid_graph(50, 50);
  EdgeList graph = plain;
  for (int i = 0; i < graph.size; ++i) graph.edges.emplace_back(i, 77);
  EXPECT_EQ(dissected(graph.pattern()).back(), 77);
  EXPECT_LT(dissected_fill(graph).entries, 1.1 * dissected_fill(plain).entries + graph.size);
}

TEST(Dissection, GivesAChainAShallowTree) {
  const Fill fill = dissected_fill(grid_graph(50'000, 1));
  EXPECT_LE(fill.entries, 3 * 50'000);
  EXPECT_LT(fill.height, 300);
}

TEST(Dissection, BarelyFillsStarsAndTrees) {
  constexpr int size = 20'000;
  for (const EdgeList& tree :
       {tree_graph(size, [](int /*i*/) { return 0; }), tree_graph(size, [](int i) { return (i - 1) / 500; }),
        tree_graph(size, [](int i) { return (i - 1) / 2; })}) {
    const Fill fill = dissected_fill(tree);
    EXPECT_LT(fill.entries, 2.1 * size);
    EXPECT_LT(fill.height, 100);
  }
}

TEST(Dissection, CutsBetweenIndependentBlocks) {
  EdgeList blocks = grid_graph(5, 20'000);
  std::erase_if(blocks.edges, [](const auto& edge) { return edge.first / 5 != edge.second / 5; });
  const Fill fill = dissected_fill(blocks);
  EXPECT_EQ(fill.entries, 9 * 20'000);
  EXPECT_LE(fill.height, 5);
  EXPECT_EQ(dissected_fill({10'000}).entries, 10'000);
}

TEST(Dissection, OrdersALeafInPostorder) {
  const Fill fill = dissected_fill(grid_graph(15, 15));
  std::vector<int> sizes(fill.parents.size(), 1);
  std::vector<int> firsts = detail::factor::unpermuted(15 * 15);
  for (int j = 0; j < std::ssize(sizes); ++j) {
    EXPECT_EQ(firsts[j], j + 1 - sizes[j]);
    if (fill.parents[j] < 0) continue;
    sizes[fill.parents[j]] += sizes[j];
    firsts[fill.parents[j]] = std::min(firsts[fill.parents[j]], firsts[j]);
  }
}

TEST(Dissection, TakesGraphsWithoutSmallSeparators) {
  for (const int size : {1, 2, 7, 256, 257, 400}) {
    for (const int degree : {0, 1, 3, 30, 150}) {
      const EdgeList graph = random_graph(size, size * degree, degree);
      EXPECT_LE(dissected_fill(graph).entries, 1.4 * dissected_fill(graph, Ordering::amd).entries)
          << size << " rows, degree " << degree;
      EXPECT_GE(detail::factor::estimate(graph.pattern()).entries, size);
    }
  }
  EXPECT_TRUE(dissected(EdgeList{0}.pattern()).empty());
  EXPECT_EQ(detail::factor::estimate(EdgeList{0}.pattern()).entries, 0);
}

// Two rooms with a door between them. The separator starts as a wall across the first room, a step from the door.
TEST(Dissection, AMinimumCutFindsTheNarrowestPlaceInItsBand) {
  constexpr int width = 41;
  constexpr int door = 20;
  EdgeList rooms = grid_graph(width, 10);
  std::erase_if(rooms.edges, [](const auto& edge) {
    return edge.first % width == door + 1 && edge.second % width == door && edge.first / width > 1;
  });
  const CsrPattern32 pattern = rooms.pattern();
  nd::Separator separator{nd::Buffer<nd::Side>(rooms.size), {}, {}};
  for (int v = 0; v < rooms.size; ++v) {
    separator.sides[v] = v % width == door - 1 ? nd::between : static_cast<nd::Side>(v % width >= door);
    ++separator.weights[separator.sides[v]];
    if (separator.sides[v] == nd::between) separator.vertices.push_back(v);
  }
  detail::Tasks::run(pattern.executor(), [&](detail::Tasks& tasks) {
    cut_band(tasks, nd::downloaded(detail::coarsening::compress(pattern).graph), separator);
  });
  EXPECT_EQ(separator.vertices.size(), 2U);
  for (const auto& [i, j] : rooms.edges) EXPECT_NE(separator.sides[i] + separator.sides[j], 1);
}

TEST(Dissection, IsEstimatedWithinAFactorOfThree) {
  for (const EdgeList& graph :
       {grid_graph(120, 120), grid_graph(20, 20, 20), grid_graph(8, 8, 200), random_graph(2000, 6000, 2)}) {
    const Fill fill = dissected_fill(graph);
    const auto estimate = detail::factor::estimate(graph.pattern());
    EXPECT_LT(std::abs(std::log(estimate.entries / fill.entries)), std::log(2));
    EXPECT_LT(std::abs(std::log(estimate.multiplications / fill.multiplications)), std::log(3));
  }
}

EXECUTOR_TEST(Dissection, IsTheAutomaticChoiceButForSmallGraphsOnTheCpu) {
  for (const int side : {30, 110}) {
    const CsrPattern32 graph = grid_graph(side, side).pattern(exec);
    const CsrPattern32 on_host = grid_graph(side, side).pattern();
    const Ordering expected = side == 30 && !exec.is_gpu() ? Ordering::amd : Ordering::nested_dissection;
    EXPECT_EQ(detail::factor::order(graph, on_host, Ordering::automatic),
              detail::factor::order(graph, on_host, expected));
  }
}

using Edges = std::map<std::pair<int, int>, int>;

Edges edges_of(const detail::coarsening::Graph& graph) {
  const nd::WeightedGraph on_host = nd::downloaded(graph);
  const std::vector<int> weights =
      graph.edge_weights ? graph.edge_weights->to_vector() : std::vector<int>(on_host.capacity, 1);
  Edges edges;
  for (int v = 0; v < on_host.size; ++v) {
    for (std::uint32_t k = on_host.rows[v].begin; k < on_host.rows[v].end; ++k) {
      EXPECT_TRUE(edges.emplace(std::pair(v, on_host.adjacency[k]), weights[k]).second);
    }
  }
  return edges;
}

EXECUTOR_TEST(Coarsening, GivesTheSameGraphsBySortingAsTheHostByHashing) {
  using namespace detail::coarsening;
  EdgeList stars{900};  // most of whose vertices can only be paired around their hubs
  for (int v = 30; v < 850; ++v) stars.edges.emplace_back(v, v % 30);
  for (const EdgeList& list : {grid_graph(30, 20, 3), random_graph(2000, 5000, 1), stars}) {
    Graph sorted = compress(list.pattern(exec)).graph;
    Graph hashed = compress(list.pattern()).graph;
    for (int level = 0; level < 3; ++level) {
      const Matching matching = match_heavy_edges(sorted, 20);
      const std::vector<int> parents = matching.parents.to_vector();
      EXPECT_LT(matching.firsts.size(), 0.76 * sorted.size());
      Edges expected;
      for (const auto& [ends, weight] : edges_of(sorted)) {
        if (parents[ends.first] != parents[ends.second])
          expected[{parents[ends.first], parents[ends.second]}] += weight;
      }
      sorted = contract_by_sorting(sorted, matching);
      hashed = contract_by_hashing(hashed, match_heavy_edges(hashed, 20));
      EXPECT_EQ(edges_of(sorted), expected);
      EXPECT_EQ(edges_of(hashed), expected);
      EXPECT_EQ(sorted.weights.to_vector(), hashed.weights.to_vector());
    }
  }
}

EXECUTOR_TEST(Dissection, FillsAsLittleOnEveryExecutor) {
  const EdgeList cube = grid_graph(26, 26, 26);
  const CsrPattern32 on_host = cube.pattern();
  const Permutation order = detail::factor::order(cube.pattern(exec), on_host, Ordering::nested_dissection);
  EXPECT_LT(fill_of(on_host, order).entries, 1.1 * dissected_fill(cube).entries);
}

TEST(Dissection, CanBeInterruptedAtAnyStageFromTheCallingThread) {
  for (const int threads : {1, 3}) {
    const CsrPattern32 pattern = grid_graph(300, 300).pattern(Executor::cpu(threads));
    for (const int last : {1, 4, 15, 50}) {
      int asked = 0;
      const detail::Interruptible interruptible([&, caller = std::this_thread::get_id()] {
        EXPECT_EQ(std::this_thread::get_id(), caller);
        return ++asked == last;
      });
      try {
        dissected(pattern);
        EXPECT_GT(threads, 1);  // on a busy machine, the others may have done nearly all the work
        EXPECT_LT(asked, last);
      } catch (const detail::Interrupted&) {
        EXPECT_EQ(asked, last);
      }
    }
  }
}

TEST(DissectionTasks, PassOnWhatALoopThrowsOnAnyThread) {
  const auto fail_late = [](detail::Tasks& tasks) {
    tasks.spawn(1, [&tasks] {
      tasks.for_each(1000, [](int i) {
        if (i == 900) throw std::bad_alloc();
      });
      ADD_FAILURE() << "the task went on after its loop had failed";
    });
  };
  EXPECT_THROW(detail::Tasks::run(Executor::cpu(4), fail_late), std::bad_alloc);
}

}  // namespace
}  // namespace krylith::test
