#include "krylith/survey.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/assembly.hpp"
#include "formats/conversion/pattern.hpp"
#include "formats/host_csr.hpp"
#include "krylith/detail/parallel_for.hpp"

namespace krylith {
namespace detail {
namespace {

/// Cells are square, unless one side is over four times the other.
std::int64_t cells_along(std::int64_t side, std::int64_t other_side) {
  const double share = static_cast<double>(side) / static_cast<double>(std::max<std::int64_t>({side, other_side, 1}));
  return std::min<std::int64_t>(side, std::llround(256 * std::max(share, 0.25)));
}

/// Where cell k of `cells` begins along a side of this length.
std::int64_t cell_start(std::int64_t k, std::int64_t cells, std::int64_t length) {
  return length / cells * k + (length % cells * k + cells - 1) / cells;
}

/// What some rows show. Extended precision has the range for the square of any double.
struct Tally {
  Survey found{.smallest_magnitude = std::numeric_limits<double>::infinity(),
               .symmetric = true,
               .hermitian = true,
               .symmetric_pattern = true};
  long double squares = 0;
  long double differences = 0;
  long double sums = 0;
  std::map<std::int64_t, std::int64_t> lengths;

  void add_row(const HostCsr& A, std::int64_t i) {
    const std::int64_t begin = A.offsets[i];
    const std::int64_t end = A.offsets[i + 1];
    std::complex<double> diagonal = 0;
    double others = 0;
    for (std::int64_t k = begin; k < end; ++k) {
      const std::int64_t j = A.columns[k];
      const std::complex<double> a = A.values[k];
      const double size = a.imag() == 0 ? std::abs(a.real()) : std::abs(a);
      if (i == j) diagonal = a;
      if (i != j) others += size;
      found.bandwidth = std::max(found.bandwidth, std::abs(i - j));
      found.stored_zeros += size == 0 ? 1 : 0;
      if (size == 0) continue;
      found.smallest_magnitude = std::min(found.smallest_magnitude, size);
      found.largest_magnitude = std::max(found.largest_magnitude, size);
      squares += square(a);
      if (A.rows != A.cols) continue;
      prefetch_mirrors(A, k);
      compare(a, value_at(A, j, i));
    }
    ++lengths[end - begin];
    if (i >= A.cols) return;
    found.zero_diagonal += diagonal == 0.0 ? 1 : 0;
    found.positive_diagonal += diagonal.real() > 0 ? 1 : 0;
    found.negative_diagonal += diagonal.real() < 0 ? 1 : 0;
    found.dominant_rows += diagonal != 0.0 && std::abs(diagonal) >= others * (1 - 1e-14) ? 1 : 0;
  }

  void add(const Tally& other) {
    for (const auto count : {&Survey::stored_zeros, &Survey::zero_diagonal, &Survey::positive_diagonal,
                             &Survey::negative_diagonal, &Survey::dominant_rows})
      found.*count += other.found.*count;
    for (const auto holds : {&Survey::symmetric, &Survey::hermitian, &Survey::symmetric_pattern})
      found.*holds = found.*holds && other.found.*holds;
    found.smallest_magnitude = std::min(found.smallest_magnitude, other.found.smallest_magnitude);
    found.largest_magnitude = std::max(found.largest_magnitude, other.found.largest_magnitude);
    found.bandwidth = std::max(found.bandwidth, other.found.bandwidth);
    squares += other.squares;
    differences += other.differences;
    sums += other.sums;
    for (const auto& [length, rows] : other.lengths) lengths[length] += rows;
  }

 private:
  static long double square(std::complex<long double> a) { return a.real() * a.real() + a.imag() * a.imag(); }

  /// Each mirror may be two misses of the cache, the second waiting for the first. GCC drops a call that only
  /// prefetches.
  [[gnu::always_inline]] static void prefetch_mirrors(const HostCsr& A, std::int64_t k) {
    constexpr std::int64_t ahead = 8;
    if (k + 2 * ahead >= A.columns.size()) return;
    A.offsets.prefetch(A.columns[k + 2 * ahead]);
    A.columns.prefetch(A.offsets[A.columns[k + ahead]]);
  }

  static std::complex<double> value_at(const HostCsr& A, std::int64_t i, std::int64_t j) {
    const std::int64_t end = A.offsets[i + 1];
    const std::int64_t k = A.columns.lower_bound(A.offsets[i], end, j);
    return k < end && A.columns[k] == j ? A.values[k] : 0;
  }

  void compare(std::complex<double> a, std::complex<double> mirror) {
    found.symmetric = found.symmetric && a == mirror;
    found.hermitian = found.hermitian && a == std::conj(mirror);
    found.symmetric_pattern = found.symmetric_pattern && mirror != 0.0;
    const int places = mirror == 0.0 ? 2 : 1;  // a zero is never visited
    differences += places * square(std::complex<long double>(a) - std::complex<long double>(std::conj(mirror)));
    sums += places * square(std::complex<long double>(a) + std::complex<long double>(std::conj(mirror)));
  }
};

/// Its rows are sorted, with no repeats. Each band of them is one row of the picture.
Survey survey_canonical(const Executor& exec, const HostCsr& A) {
  Survey::Picture picture{cells_along(A.rows, A.cols), cells_along(A.cols, A.rows)};
  picture.counts.resize(picture.rows * picture.cols);
  std::vector<Tally> bands(picture.rows);
  const double cells_a_column =
      static_cast<double>(picture.cols) / static_cast<double>(std::max<std::int64_t>(A.cols, 1));
  parallel_for(exec, picture.rows, [&](std::int64_t band) {
    const std::int64_t begin = cell_start(band, picture.rows, A.rows);
    const std::int64_t end = cell_start(band + 1, picture.rows, A.rows);
    Tally tally;
    for (std::int64_t i = begin; i < end; ++i) tally.add_row(A, i);
    bands[band] = std::move(tally);
    for (std::int64_t k = A.offsets[begin], stop = A.offsets[end]; k < stop; ++k) {
      const auto cell = static_cast<std::int64_t>(static_cast<double>(A.columns[k]) * cells_a_column);
      ++picture.counts[band * picture.cols + std::min(cell, picture.cols - 1)];
    }
  });
  Tally all;
  for (const Tally& band : bands) all.add(band);

  Survey& found = all.found;
  found.rows = A.rows;
  found.cols = A.cols;
  found.nnz = A.values.size();
  found.frobenius_norm = static_cast<double>(std::sqrt(all.squares));
  found.smallest_magnitude = std::min(found.smallest_magnitude, found.largest_magnitude);
  if (A.rows != A.cols) found.symmetric = found.hermitian = found.symmetric_pattern = false;
  if (all.differences > 0) found.asymmetry = static_cast<double>(std::sqrt(all.differences / all.sums));
  for (const auto& [length, rows] : all.lengths) found.row_lengths.push_back({length, rows});
  found.picture = std::move(picture);
  return found;
}

template <Scalar T, Index I>
Csr<T, I> reassembled(const Csr<T, I>& A) {
  const I* offsets = A.row_offsets().data();
  Assembly<T, I> assembly(A.rows(), A.cols(), A.nnz());
  for (std::int64_t i = 0; i < A.rows(); ++i) {
    for (I k = offsets[i]; k < offsets[i + 1]; ++k) assembly.add(i, A.columns().data()[k], A.values().data()[k]);
  }
  return std::move(assembly).finish(A.executor());
}

}  // namespace
}  // namespace detail

template <Scalar T, Index I>
Survey survey(const Csr<T, I>& A) {
  using namespace detail;
  return with_host_memory("surveying a matrix", [&] {
    Csr<T, I> rows = on_host(A);
    if (!is_canonical(CsrPattern<I>{A.rows(), A.cols(), rows.row_offsets(), rows.columns()})) rows = reassembled(rows);
    return survey_canonical(rows.executor(), HostCsr(rows));
  });
}

#define KRYLITH_INSTANTIATE(T, I) template Survey survey(const Csr<T, I>&);
KRYLITH_FOR_SCALARS_AND_INDICES(KRYLITH_INSTANTIATE)

}  // namespace krylith
