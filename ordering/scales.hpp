#pragma once

#include "algebra/host_rows.hpp"

namespace krylith::detail::factor {

/// Entry (i, j) is multiplied by of_rows[i] and of_columns[j].
struct Scales {
  explicit Scales(std::int32_t order) : of_rows(order, 1), of_columns(order, 1) {}

  template <class W>
  W applied(std::int32_t i, std::int32_t j, W value) const {
    return of_columns[j] * (of_rows[i] * value);
  }

  std::vector<double> of_rows;
  std::vector<double> of_columns;
};

/// Changes the scales until the largest entry of each row and column is near 1 (Ruiz, 2001). Symmetry is kept.
void equilibrate(const HostRows<double>& sizes, Scales& scales);

}  // namespace krylith::detail::factor
