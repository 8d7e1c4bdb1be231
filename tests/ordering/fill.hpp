#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "ordering/ordering.hpp"

namespace krylith::test {

/// Of a Cholesky factor.
struct Fill {
  double entries = 0;                 ///< with the diagonal
  double multiplications = 0;         ///< half the sum of the squared column counts
  std::int32_t height = 0;            ///< of the elimination tree
  std::vector<std::int32_t> parents;  ///< in it, by position, and -1 for a root
};

/// Visits each entry of L: row k is what its entries in A reach on their way up the tree (Liu, 1990).
inline Fill fill_of(const detail::CsrPattern32& on_host, const detail::factor::Permutation& order) {
  const detail::factor::Permutation positions = detail::factor::inverse(order);
  const std::int32_t* const offsets = on_host.offsets.data();
  const std::int32_t* const columns = on_host.columns.data();
  Fill fill{.parents = std::vector<std::int32_t>(order.size(), -1)};
  std::vector<std::int32_t> last_rows(order.size(), -1);
  std::vector<std::int32_t> counts(order.size(), 1);
  for (std::int32_t k = 0; k < std::ssize(order); ++k) {
    for (std::int32_t entry = offsets[order[k]]; entry < offsets[order[k] + 1]; ++entry) {
      for (std::int32_t j = positions[columns[entry]]; j < k && last_rows[j] != k; j = fill.parents[j]) {
        last_rows[j] = k;
        ++counts[j];
        if (fill.parents[j] < 0) fill.parents[j] = k;
      }
    }
  }
  std::vector<std::int32_t> heights(order.size(), 1);
  for (std::size_t j = 0; j < order.size(); ++j) {
    fill.entries += counts[j];
    fill.multiplications += 0.5 * counts[j] * counts[j];
    fill.height = std::max(fill.height, heights[j]);
    if (fill.parents[j] >= 0) heights[fill.parents[j]] = std::max(heights[fill.parents[j]], heights[j] + 1);
  }
  return fill;
}

}  // namespace krylith::test
