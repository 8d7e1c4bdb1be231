#include "direct/augmented.hpp"

namespace krylith::detail::multifrontal {

template <class W>
Augmented<W>::Augmented(const factor::HostRows<W>& A, std::int32_t cols, double damping) {
  const bool is_tall = A.rows() > cols;
  const std::int32_t shorter = std::min(A.rows(), cols);
  std::vector<double> lengths(shorter);
  for (std::int32_t i = 0; i < A.rows(); ++i) {
    A.for_each_in(i, [&](std::int32_t j, W a) {
      double& length = lengths[is_tall ? j : i];
      length = std::hypot(length, magnitude(a));
    });
  }
  for (const double length : lengths) s = std::max(s, length);
  if (s == 0) s = 1;

  // One triangle, whose entries off the diagonal the Hermitian part halves.
  factor::HostRows<W> half;
  for (std::int32_t i = 0; i < A.rows() + cols; ++i) {
    const double damped = i < shorter ? damping * (lengths[i] > 0 ? lengths[i] : s) : 0;
    half.add(i, i < shorter ? damped * (damped / s) : -s);
    if (const std::int32_t row = is_tall ? i - cols : i; row >= 0 && row < A.rows())
      A.for_each_in(row, [&](std::int32_t j, W a) { half.add(is_tall ? j : shorter + j, 2.0 * a); });
    half.end_row();
  }
  K = hermitian_part(half);
}

#define KRYLITH_INSTANTIATE(W) template struct Augmented<W>;
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::multifrontal
