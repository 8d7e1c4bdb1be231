#pragma once

#include <optional>

#include "krylith/ordering.hpp"

namespace krylith {

/// For ic0, ilu0, ilut and the direct solver. Scalings and permutations stay inside the preconditioner.
struct FactorOptions {
  bool equilibration = true;
  bool matching = true;  ///< not for ic0, which keeps symmetry
  Ordering ordering = Ordering::automatic;
  double drop_tolerance = 1e-4;
  double fill_limit = 10;

  /// For ilut, whose exchanges spoil the ordering, the default is the root of the drop tolerance, and at least 1e-6.
  /// For the direct solver it is 0.02.
  std::optional<double> pivot_threshold = std::nullopt;

  std::optional<double> memory_limit = std::nullopt;
  int block_size = 1;

  template <class Table>
  void describe(const Table& table) {
    table.add("equilibration", equilibration, "Scale rows and columns until the largest entry of each is near 1");
    table.add("matching", matching, "Permute the columns so that the diagonal has the largest product");
    table.add("ordering", ordering,
              {Ordering::automatic, Ordering::natural, Ordering::rcm, Ordering::amd, Ordering::nested_dissection,
               Ordering::multicolour},
              "The order of elimination; auto is natural or multicolour for ic0 and ilu0, amd for ilut, and mostly "
              "dissection for direct");
    table.add("drop_tolerance", drop_tolerance, {0, 1},
              "For ilut: drop entries below this share of their row's largest");
    table.add("fill_limit", fill_limit, {1}, "For ilut: keep at most about so many times A's entries");
    table.add("pivot_threshold", pivot_threshold, {0, 1},
              "For ilut and direct: exchange a pivot below this share of its row's largest entry");
    table.add("memory_limit", memory_limit, {0},
              "For direct: the most GB that the factorisation may take on A's device, if less than is free");
    table.add("block_size", block_size, {1, 32},
              "For ic0 and ilu0: keep all fill within the blocks of so many rows that have an entry");
  }

  bool operator==(const FactorOptions&) const = default;
};

}  // namespace krylith
