#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gallery/element.hpp"
#include "gallery/generators.hpp"

namespace krylith::detail {

enum class NodesAt : std::uint8_t { vertices, edges, both };

/// One quantity, with `components` interleaved unknowns at each node that a boundary condition hasn't eliminated.
struct MeshField {
  template <class IsFree>
  MeshField(const CubeMesh& mesh, NodesAt at, int components_, const IsFree& is_free)
      : components(components_), numbers(mesh.sites(), -1) {
    static constexpr std::array<LocalNode, 10> all{
        {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}}};
    local_nodes = {all.begin() + (at == NodesAt::edges ? 4 : 0), all.begin() + (at == NodesAt::vertices ? 4 : 10)};
    for (Site site{}; site[2] <= mesh.last(); ++site[2]) {
      for (site[1] = 0; site[1] <= mesh.last(); ++site[1]) {
        for (site[0] = 0; site[0] <= mesh.last(); ++site[0]) {
          if (at == (is_vertex(site) ? NodesAt::edges : NodesAt::vertices) || !is_free(site)) continue;
          numbers[mesh.number(site)] = static_cast<std::int32_t>(sites.size());
          sites.push_back(site);
        }
      }
    }
  }

  std::int64_t unknowns() const { return components * std::ssize(sites); }

  int components;
  std::span<const LocalNode> local_nodes;
  std::vector<std::int32_t> numbers;  ///< each site's node, or -1
  std::vector<Site> sites;            ///< each node's site
};

/// A test or trial function of an element.
struct Shape : LocalNode {
  int field;
};

/// Assembles a node's rows from the elements around it. That visits an element once for each of its nodes, but it needs
/// no triplets and no locks, and a rank pays only for its own rows. The fields' unknowns follow one another.
template <int Fields>
class Assembler {
 public:
  Assembler(const CubeMesh& mesh, std::array<MeshField, Fields> fields) : mesh_(mesh), fields_(std::move(fields)) {}

  /// `form(element, test, trial)` gives an array of one value, or of 3 x 3 by rows.
  /// With `negligible`, entries no larger than that are left out. Otherwise blocks are stored whole.
  template <class Form>
  HostMatrix assemble(const Executor& host, Part part, const Form& form, std::optional<double> negligible = {}) const {
    using Block = std::invoke_result_t<Form, FiniteElement, Shape, Shape>;
    using Value = typename Block::value_type;
    const auto integrate = [&](const Tetrahedron& tetrahedron) {
      return [&form, element = FiniteElement(mesh_, tetrahedron)](Shape a, Shape b) { return form(element, a, b); };
    };
    const auto pattern_only = [](const Tetrahedron&) { return [](Shape, Shape) { return Block{}; }; };
    const auto is_kept = [&](Value value) { return !negligible || std::abs(value) > *negligible; };

    std::int64_t all_nodes = 0;
    for (const MeshField& field : fields_) all_nodes += std::ssize(field.sites);
    const RowRange nodes = part.of(all_nodes);
    const RowRange rows{locate(nodes.first).row, locate(nodes.end).row, locate(all_nodes).row};

    std::vector<std::int32_t> lengths(rows.count());
    cpu::for_each_uneven(host, nodes.count(), [&](std::int64_t k) {
      const Node node = locate(nodes.first + k);
      const auto count = [&](int i, std::int64_t, Value value) {
        lengths[node.row + i - rows.first] += is_kept(value);
      };
      negligible ? gather<Block>(node, integrate, count) : gather<Block>(node, pattern_only, count);
    });

    HostMatrix A = HostMatrix::with_row_lengths(host, rows, [&](std::int64_t i) { return lengths[i - rows.first]; });
    if constexpr (is_complex<Value>) A.imaginary_parts = Array<double>::uninitialized(host, A.values.size());
    cpu::for_each_uneven(host, nodes.count(), [&](std::int64_t k) {
      const Node node = locate(nodes.first + k);
      std::int64_t entry = A.row_offsets.data()[node.row - rows.first];
      gather<Block>(node, integrate, [&](int, std::int64_t column, Value value) {
        if (!is_kept(value)) return;
        if constexpr (is_complex<Value>) A.imaginary_parts->data()[entry] = value.imag();
        A.values.data()[entry] = std::real(value);
        A.columns.data()[entry++] = static_cast<std::int32_t>(column);
      });
    });
    return A;
  }

 private:
  struct Node {
    int field;
    std::int64_t index;  ///< within the field
    std::int64_t row;    ///< its first
  };

  Node locate(std::int64_t number) const {
    Node node{0, number, 0};
    for (; node.field + 1 < Fields && node.index >= std::ssize(fields_[node.field].sites); ++node.field) {
      node.index -= std::ssize(fields_[node.field].sites);
      node.row += fields_[node.field].unknowns();
    }
    node.row += fields_[node.field].components * node.index;
    return node;
  }

  /// Calls `emit(component, column, value)` for the entries of a node's rows, in the order of CSR.
  template <class Block, class Integrate, class Emit>
  void gather(const Node& node, const Integrate& integrate, const Emit& emit) const {
    // A node's neighbours lie within two sites along each axis. Their slots in that window are in the columns' order.
    struct Neighbour {
      std::int64_t first_column;
      Block block;
    };
    std::array<Neighbour, std::size_t{128} * Fields> window;
    std::array<std::uint64_t, std::size_t{2} * Fields> used{};

    const Site centre = fields_[node.field].sites[node.index];
    mesh_.for_each_around(centre, [&](const Tetrahedron& tetrahedron, LocalNode test) {
      const auto form = integrate(tetrahedron);
      std::int64_t first_column = 0;
      for (int f = 0; f < Fields; first_column += fields_[f++].unknowns()) {
        for (const LocalNode trial : fields_[f].local_nodes) {
          const Site site = tetrahedron.site(trial);
          const std::int64_t number = fields_[f].numbers[mesh_.number(site)];
          if (number < 0) continue;
          const int slot = 128 * f + 62 + 25 * (site[2] - centre[2]) + 5 * (site[1] - centre[1]) + site[0] - centre[0];
          const std::uint64_t bit = std::uint64_t{1} << (slot % 64);
          if ((used[slot / 64] & bit) == 0) window[slot] = {first_column + fields_[f].components * number, {}};
          used[slot / 64] |= bit;
          const Block block = form({test, node.field}, {trial, f});
          for (std::size_t k = 0; k < block.size(); ++k) window[slot].block[k] += block[k];
        }
      }
    });

    const auto components = [&](int f) { return std::tuple_size_v<Block> == 1 ? 1 : fields_[f].components; };
    for (int i = 0; i < components(node.field); ++i) {
      for (int word = 0; word < 2 * Fields; ++word) {
        for (std::uint64_t bits = used[word]; bits != 0; bits &= bits - 1) {
          const Neighbour& other = window[64 * word + std::countr_zero(bits)];
          for (int j = 0; j < components(word / 2); ++j) emit(i, other.first_column + j, other.block[3 * i + j]);
        }
      }
    }
  }

  CubeMesh mesh_;
  std::array<MeshField, Fields> fields_;
};

}  // namespace krylith::detail
