#pragma once

#include "core/loops/shared_words.hpp"
#include "core/numbers/sums.hpp"
#include "formats/conversion/canonical.hpp"

namespace krylith::detail {

/// The connected components of a graph, found by hooking and pointer jumping (Shiloach and Vishkin, 1982). Each edge
/// (i, j) has a ratio, and each vertex gets a factor, such that factor_j = ratio factor_i along a spanning forest.
class Forest {
 public:
  /// With no edges yet.
  Forest(const Executor& exec, std::int64_t vertices);

  /// Adds an edge for each entry whose ratio isn't zero. One direction is enough.
  void join(const CsrPattern32& graph, const Array<double>& ratios);

  /// The lowest vertex of each one's component. Its factor is 1.
  const Indices& roots() const { return roots_; }
  const Array<double>& factors() const { return factors_; }

 private:
  Indices roots_;
  Array<double> factors_;
};

/// A lower root in the high half, and in the low half the entry that leads to it.
using Hook = unsigned long long;  // NOLINT(google-runtime-int): CUDA's atomics take no other
inline constexpr Hook no_hook = ~Hook{0};

/// Over entries.
struct OfferHooks {
  const std::int32_t* columns;
  const double* ratios;
  const std::int32_t* roots;
  Hook* hooks;

  KRYLITH_PORTABLE void operator()(std::int32_t i, std::int32_t k) const {
    if (ratios[k] == 0) return;
    const std::int32_t own = roots[i];
    const std::int32_t other = roots[columns[k]];
    const Hook hook = static_cast<Hook>(std::min(own, other)) << 32U | static_cast<Hook>(k);
    Hook& best = hooks[std::max(own, other)];
    if (own != other && hook < load_shared(best)) lower_shared(best, hook);
  }
};

/// Each vertex's parent, and its factor over the parent's.
struct Links {
  std::int32_t* parents;
  double* factors;
};

/// Over vertices. It counts the roots that have found a parent.
struct TakeHooks {
  using Sums = Total;
  SortedRows graph;
  const double* ratios;
  const Hook* hooks;
  Links from;
  Links to;

  KRYLITH_PORTABLE void operator()(std::int64_t v, Sums& sums) const {
    to.parents[v] = from.parents[v];
    to.factors[v] = from.factors[v];
    if (hooks[v] == no_hook) return;
    const auto k = static_cast<std::int32_t>(hooks[v]);
    const auto i = lower_bound<std::int64_t>(graph.offsets + 1, 0, graph.rows, k + 1);
    const double of_column_root = ratios[k] * from.factors[i] / from.factors[graph.columns[k]];
    to.parents[v] = static_cast<std::int32_t>(hooks[v] >> 32U);
    to.factors[v] = from.parents[i] == v ? 1 / of_column_root : of_column_root;
    ++sums.value;
  }
};

/// Over vertices: each goes several ancestors up. It counts those that may not have reached a root.
struct JumpToAncestors {
  using Sums = Total;
  Links from;
  Links to;

  KRYLITH_PORTABLE void operator()(std::int64_t v, Sums& sums) const {
    std::int32_t ancestor = from.parents[v];
    double factor = from.factors[v];
    for (int step = 0; step < 8 && from.parents[ancestor] != ancestor; ++step) {
      factor *= from.factors[ancestor];
      ancestor = from.parents[ancestor];
    }
    to.parents[v] = ancestor;
    to.factors[v] = factor;
    sums.value += from.parents[ancestor] != ancestor ? 1 : 0;
  }
};

}  // namespace krylith::detail
