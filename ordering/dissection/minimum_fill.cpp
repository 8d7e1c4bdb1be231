#include "ordering/dissection/minimum_fill.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <vector>

#include "core/cpu/vector_width.hpp"
#include "core/portable.hpp"

namespace krylith::detail::dissection {
namespace {

using Word = std::uint64_t;

/// Numbers vertices in the order in which they are first seen.
class Numbering {
 public:
  explicit Numbering(std::size_t most) : slots_(std::bit_ceil(2 * most)) {}

  int size() const { return size_; }

  int operator()(Vertex v) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t s = static_cast<std::uint64_t>(v) * 0x9e3779b97f4a7c15U >> 32U & mask;
    while (slots_[s].vertex != v) {
      if (slots_[s].vertex == no_vertex) {
        slots_[s] = {v, size_++};
      } else {
        s = (s + 1) & mask;
      }
    }
    return slots_[s].number;
  }

 private:
  struct Slot {
    Vertex vertex = no_vertex;
    int number = 0;
  };

  std::vector<Slot> slots_;
  int size_ = 0;
};

/// A leaf is so small that its elimination graph fits the first cache as a row of bits for each vertex. The columns are
/// the leaf's vertices and then the halo's, and each row has its own bit.
class EliminationGraph {
 public:
  EliminationGraph(const WeightedGraph& graph, std::span<const Vertex> leaf) : size_(static_cast<int>(leaf.size())) {
    std::size_t edges = 0;
    for (const Vertex v : leaf) {
      edges += graph.degree(v);
      __builtin_prefetch(graph.neighbours(v).data());
    }
    Numbering number(leaf.size() + edges);
    for (const Vertex v : leaf) number(v);
    const Buffer<int> columns(static_cast<std::int64_t>(edges));
    int* next = columns.data();
    for (const Vertex v : leaf) {
      for (const Vertex u : graph.neighbours(v)) *next++ = number(u);
    }

    words_ = ceil_div(number.size(), 64);
    bits_.resize(leaf.size() * words_);
    next = columns.data();
    for (int i = 0; i < size_; ++i) {
      Word* const bits = row(i);
      bits[i / 64] |= bit(i);
      for (const int* const end = next + graph.degree(leaf[i]); next < end; ++next) bits[*next >> 6] |= bit(*next);
    }
  }

  /// Calls visit(j) for the vertices of the leaf in row i.
  template <class Visit>
  void for_each_in(int i, const Visit& visit) {
    for (int first = 0; first < size_; first += 64) {
      Word word = row(i)[first / 64];
      if (size_ - first < 64) word &= bit(size_) - 1;
      for (; word != 0; word &= word - 1) visit(first + std::countr_zero(word));
    }
  }

  int length(int i) {
    int count = 0;
    for (int w = 0; w < words_; ++w) count += std::popcount(row(i)[w]);
    return count;
  }

  /// Adds the pivot's row to row i, and returns the new length.
  int add_row(int pivot, int i) {
    const Word* const source = row(pivot);
    Word* const target = row(i);
    int count = 0;
    for (int w = 0, words = words_; w < words; ++w) count += std::popcount(target[w] |= source[w]);
    return count;
  }

  std::uint8_t hash(int i) {
    Word sum = 0;
    for (int w = 0; w < words_; ++w) sum = std::rotl(sum, 7) + row(i)[w];
    return static_cast<std::uint8_t>((sum ^ sum >> 32U) * 0x9e3779b97f4a7c15U >> 56U);
  }

  void remove(int i, int column) { row(i)[column >> 6] &= ~bit(column); }

 private:
  static Word bit(int column) { return Word{1} << (column & 63); }
  Word* row(int i) { return bits_.data() + std::ptrdiff_t{i} * words_; }

  int size_;
  int words_ = 0;
  std::vector<Word> bits_;
};

constexpr std::int32_t index_mask = largest_leaf - 1;
static_assert(std::has_single_bit(unsigned{largest_leaf}));

/// Orders as the fill from vertex i does, and has i in its low bits. Of its `degree` neighbours, `clique` are known to
/// be adjacent already. Vertices with equal rows, `twins` with itself, leave together and share the fill.
std::int32_t fill_key(int i, int degree, int clique, int twins) {
  const auto fill = static_cast<float>(degree - clique) * static_cast<float>(degree + clique - 2 * twins + 1);
  return (std::bit_cast<std::int32_t>(fill * fill / static_cast<float>(twins)) & ~index_mask) | i;
}

/// Writes the pivots in their order. Each pivot's row is left as it was at its turn.
void eliminate(EliminationGraph& graph, int size, int* pivots) {
  struct Neighbour {
    int index;
    int length;
    std::uint8_t hash;
  };
  constexpr std::int32_t eliminated = std::numeric_limits<std::int32_t>::max();
  std::vector<std::int32_t> keys(size);
  std::vector<Neighbour> neighbours(size);
  std::array<int, 256> twins{};  // by hash alone, since a miscount only changes a score
  for (int i = 0; i < size; ++i) keys[i] = fill_key(i, graph.length(i) - 1, 0, 1);

  for (int done = 0; done < size;) {
    std::int32_t least = eliminated;
    for (const std::int32_t key : keys) least = std::min(least, key);
    const int pivot = least & index_mask;
    const int first = done;
    pivots[done++] = pivot;
    keys[pivot] = eliminated;

    // A neighbour whose row becomes the pivot's own causes no more fill, and leaves with it.
    const int pivot_length = graph.length(pivot);
    int count = 0;
    graph.for_each_in(pivot, [&](int i) {
      if (i == pivot) return;
      if (const int length = graph.add_row(pivot, i); length > pivot_length) {
        neighbours[count++] = {i, length, graph.hash(i)};
      } else {
        pivots[done++] = i;
        keys[i] = eliminated;
      }
    });

    const std::span remaining(neighbours.data(), count);
    const int gone = done - first;
    for (const Neighbour& neighbour : remaining) ++twins[neighbour.hash];
    for (const auto& [i, length, hash] : remaining) {
      for (int p = first; p < done; ++p) graph.remove(i, pivots[p]);
      keys[i] = fill_key(i, length - gone - 1, pivot_length - gone - 1, twins[hash]);
    }
    for (const Neighbour& neighbour : remaining) twins[neighbour.hash] = 0;
  }
}

}  // namespace

void order_by_minimum_fill(const WeightedGraph& graph, std::span<Vertex> leaf) {
  const auto size = static_cast<int>(leaf.size());
  if (size < 2) return;
  EliminationGraph elimination(graph, leaf);
  std::vector<int> pivots(size);
  cpu::vectorised<float>([&] { eliminate(elimination, size, pivots.data()); });

  // The elimination tree, by steps. Step `size` stands for the halo, and is the root.
  std::vector<int> steps(size);
  for (int step = 0; step < size; ++step) steps[pivots[step]] = step;
  std::vector<int> parents(size);
  std::vector<int> subtree_sizes(size + 1, 1);
  for (int step = 0; step < size; ++step) {
    int parent = size;
    elimination.for_each_in(pivots[step], [&](int i) { parent = std::min(parent, steps[i] > step ? steps[i] : size); });
    parents[step] = parent;
    subtree_sizes[parent] += subtree_sizes[step];
  }

  // Each subtree takes the last free places before its parent.
  const std::vector<Vertex> vertices(leaf.begin(), leaf.end());
  std::vector<int> free_ends(size + 1, size);
  for (int step = size - 1; step >= 0; --step) {
    free_ends[step] = free_ends[parents[step]] - 1;
    free_ends[parents[step]] -= subtree_sizes[step];
    leaf[free_ends[step]] = vertices[pivots[step]];
  }
}

}  // namespace krylith::detail::dissection
