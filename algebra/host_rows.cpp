#include "algebra/host_rows.hpp"

#include <fmt/format.h>

#include <numeric>

#include "algebra/canonical_rows.hpp"
#include "core/instantiate.hpp"
#include "krylith/error.hpp"

namespace krylith::detail::factor {

template <class T>
HostRows<Wide<T>> download(const CanonicalRows<T>& A, std::string_view user) {
  auto values = Array<Wide<T>>::uninitialized(A.executor(), A.pattern().nnz());
  A.copy_values(values.data());
  const std::vector<std::int32_t> offsets = A.pattern().offsets.to_vector();
  HostRows<Wide<T>> rows{{{offsets.begin(), offsets.end()}, A.pattern().columns.to_vector()}, values.to_vector()};
  for (std::int32_t i = 0; i < rows.rows(); ++i) {
    rows.for_each_in(i, [&](std::int32_t /*j*/, Wide<T> a) {
      if (!is_finite(a)) refuse_non_finite(user, i);
    });
  }
  return rows;
}

void refuse_non_finite(std::string_view user, std::int64_t row) {
  throw InvalidArgument(
      fmt::format("{} needs a finite matrix, but row {} of A, counting from 0, has an infinity or a NaN", user, row));
}

template <class W>
HostRows<W> adjoint_of(const HostRows<W>& A) {
  HostRows<W> adjoint{{std::vector<std::int64_t>(A.offsets.size()), A.columns}, A.values};
  for (const std::int32_t j : A.columns) ++adjoint.offsets[j + 1];
  std::partial_sum(adjoint.offsets.begin(), adjoint.offsets.end(), adjoint.offsets.begin());
  std::vector<std::int64_t> next = adjoint.offsets;
  for (std::int32_t i = 0; i < A.rows(); ++i) {
    A.for_each_in(i, [&](std::int32_t j, W a) {
      adjoint.columns[next[j]] = i;
      adjoint.values[next[j]++] = conj(a);
    });
  }
  return adjoint;
}

template <class W>
HostRows<W> hermitian_part(const HostRows<W>& A) {
  const HostRows<W> adjoint = adjoint_of(A);
  HostRows<W> sum;
  std::vector<std::int64_t> place(A.rows(), -1);
  for (std::int32_t i = 0; i < A.rows(); ++i) {
    const auto add_half = [&](std::int32_t j, W a) {
      if (place[j] < sum.offsets.back()) {
        place[j] = sum.nnz();
        sum.add(j, 0);
      }
      sum.values[place[j]] += 0.5 * a;
    };
    add_half(i, 0);
    A.for_each_in(i, add_half);
    adjoint.for_each_in(i, add_half);
    sum.end_row();
  }
  return adjoint_of(sum);
}

#define KRYLITH_INSTANTIATE(W)                         \
  template HostRows<W> adjoint_of(const HostRows<W>&); \
  template HostRows<W> hermitian_part(const HostRows<W>&);
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

#define KRYLITH_INSTANTIATE_DOWNLOAD(T) \
  template HostRows<Wide<Native<T>>> download(const CanonicalRows<Native<T>>&, std::string_view);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE_DOWNLOAD)

}  // namespace krylith::detail::factor
