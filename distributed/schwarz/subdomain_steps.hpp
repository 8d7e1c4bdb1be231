#pragma once

#include <cstdint>

#include "core/numbers/number.hpp"

// The loop bodies of a Subdomain.

namespace krylith::detail::distributed {

/// Over entries.
template <class T>
struct TakeSubdomainValues {
  const T* own;
  std::int64_t own_count;
  const T* ghosts;
  const std::int32_t* sources;
  T* values;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
    values[k] = sources[k] < own_count ? own[sources[k]] : ghosts[sources[k] - own_count];
  }
};

/// Some ghosts, the rank's own rows, and the other ghosts.
template <class T>
struct SubdomainRows {
  std::int64_t below;
  std::int64_t own_count;
  const Real<T>* weights;
  T* ghosts;

  constexpr bool is_own(std::int64_t i) const { return i >= below && i < below + own_count; }
  constexpr T& ghost(std::int64_t i) const { return ghosts[i < below ? i : i - own_count]; }
};

template <class T>
struct RestrictToSubdomain {
  SubdomainRows<T> rows;
  const T* x;
  T* input;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    input[i] = rows.weights[i] * (rows.is_own(i) ? x[i - rows.below] : rows.ghost(i));
  }
};

template <class T>
struct ProlongFromSubdomain {
  SubdomainRows<T> rows;
  const T* output;
  T* y;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    if (rows.is_own(i)) {
      y[i - rows.below] += rows.weights[i] * output[i];
    } else {
      rows.ghost(i) = rows.weights[i] * output[i];
    }
  }
};

}  // namespace krylith::detail::distributed
