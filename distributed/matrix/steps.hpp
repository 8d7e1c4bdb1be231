#pragma once

#include <cstdint>

#include "core/operator/product.hpp"
#include "core/ranks/steps.hpp"
#include "formats/inspection.hpp"
#include "formats/weigh_rows.hpp"

// The loop bodies of a split matrix.

namespace krylith::detail::distributed {

/// Over rows: splits their values between the own block and the halo.
template <class T>
struct SplitValues {
  CsrView<T, std::int32_t> all;
  const std::int32_t* own_offsets;
  T* own;
  T* halo;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    T* next_own = own + own_offsets[i];
    T* next_halo = halo + (all.offsets[i] - own_offsets[i]);
    for_each_in_row(all, i, [&](std::int32_t j, T value) { *(j < all.rows ? next_own++ : next_halo++) = value; });
  }
};

/// Over the halo's rows: completes a product that the own block has begun.
template <class T, class Y = T>
struct AddHalo {
  CsrView<T, std::int32_t> halo;
  const std::int32_t* rows;
  const T* ghosts;
  Product<T, Y> product;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
    if (product.unwanted()) return;
    Y sum = Y{0};
    for_each_in_row(halo, k,
                    [&](std::int32_t j, T value) { sum += static_cast<Y>(value) * static_cast<Y>(ghosts[j]); });
    product.y[rows[k]] += product.alpha * sum;
  }
};

/// The same, over the halo's rows or the parts of the block's dots, whichever are more. It sums the dots of the whole.
template <class T>
struct AddHaloWithDots {
  using Sums = Dots<T>;
  AddHalo<T> add;
  const T* w;
  const Dots<T>* parts;
  int part_count;

  KRYLITH_PORTABLE void operator()(std::int64_t k, Sums& sums) const {
    if (add.product.unwanted()) return;
    if (k < part_count) sums += parts[k];
    if (k >= add.halo.rows) return;
    const std::int32_t i = add.rows[k];
    const T before = add.product.y[i];
    add(k);
    const T after = add.product.y[i];
    sums += {inner(w[i], after) - inner(w[i], before), squared(after) - squared(before)};
  }
};

/// Over rows.
template <class T>
struct SumDots {
  using Sums = Dots<T>;
  const T* w;
  const T* y;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const { sums.add(w[i], y[i]); }
};

template <class T>
using ProbeSplitRows = ProbeRows<T, CsrView<T, std::int32_t>, GlobalNumbers>;

template <class T>
using WeighSplitRows = WeighRows<T, CsrView<T, std::int32_t>, GlobalNumbers>;

}  // namespace krylith::detail::distributed
