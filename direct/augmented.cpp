#include "direct/augmented.hpp"

#include <cmath>

namespace krylith::detail::factor {

template <class W>
HostRows<W> augmented(const HostRows<W>& A, std::int32_t cols, double damping) {
  std::vector<double> lengths(cols);
  for (std::int32_t i = 0; i < A.rows(); ++i)
    A.for_each_in(i, [&](std::int32_t j, W a) { lengths[j] = std::hypot(lengths[j], magnitude(a)); });
  double longest = 0;
  for (const double length : lengths) longest = std::max(longest, length);
  if (longest == 0) longest = 1;

  HostRows<W> lower;
  for (std::int32_t j = 0; j < cols; ++j) {
    const double damped = damping * (A.rows() > cols && lengths[j] > 0 ? lengths[j] : longest);
    lower.add(j, damped * (damped / longest));
    lower.end_row();
  }
  for (std::int32_t i = 0; i < A.rows(); ++i) {
    A.for_each_in(i, [&](std::int32_t j, W a) { lower.add(j, 2.0 * a); });  // the Hermitian part halves it
    lower.add(cols + i, -longest);
    lower.end_row();
  }
  return hermitian_part(lower);
}

#define KRYLITH_INSTANTIATE(W) template HostRows<W> augmented(const HostRows<W>&, std::int32_t, double);
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
