#include "preconditioners/incomplete/analysis.hpp"

#include <algorithm>
#include <cmath>

#include "ordering/matching.hpp"
#include "ordering/ordering.hpp"

namespace krylith::detail::factor {

Analysis::Analysis(const HostRows<double>& sizes, const FactorOptions& options)
    : options_(options), scales_(sizes.rows()), rows_(unpermuted(sizes.rows())), columns_(rows_) {
  if (options.equilibration) equilibrate(sizes, scales_);
  if (options.matching) {
    Matching matching = match(sizes, scales_);
    columns_ = std::move(matching.column_of_row);
    unmatched_ = matching.unmatched;
    if (options.equilibration) scales_ = std::move(matching.scales);
    first_quality_ = quality_of_matching(sizes);
  }
  if (options.ordering != Ordering::natural) {
    rows_ = order(hermitian_part(transformed(sizes)), options.ordering);
    const Permutation column_of_row = columns_;
    for (std::int32_t p = 0; p < sizes.rows(); ++p) columns_[p] = column_of_row[rows_[p]];
  }
}

void Analysis::update(const HostRows<double>& sizes) {
  if (!options_.matching) scales_ = Scales(sizes.rows());  // only the matching's scales are worth starting from
  if (options_.equilibration) equilibrate(sizes, scales_);
  if (!options_.matching) return;
  const bool still_suits = unmatched_.count == 0 && quality_of_matching(sizes) > 0.9 * first_quality_;
  if (!still_suits) *this = Analysis(sizes, options_);
}

double Analysis::quality_of_matching(const HostRows<double>& sizes) const {
  double logarithms = 0;
  for (std::int32_t p = 0; p < sizes.rows(); ++p) {
    double matched = 0;
    double largest = 0;
    sizes.for_each_in(rows_[p], [&](std::int32_t j, double size) {
      const double scaled = scales_.applied(rows_[p], j, size);
      largest = std::max(largest, scaled);
      if (j == columns_[p]) matched = scaled;
    });
    if (matched == 0) return 0;
    logarithms += std::log(matched / largest);
  }
  return std::exp(logarithms / std::max(sizes.rows(), 1));
}

template <class W>
HostRows<W> Analysis::transformed(const HostRows<W>& A) const {
  const Permutation place = inverse(columns_);
  HostRows<W> B;
  B.columns.reserve(A.nnz());
  B.values.reserve(A.nnz());
  std::vector<Entry<W>> row;
  for (std::int32_t p = 0; p < A.rows(); ++p) {
    row.clear();
    A.for_each_in(rows_[p], [&](std::int32_t j, W a) { row.push_back({place[j], scales_.applied(rows_[p], j, a)}); });
    if (std::ranges::find(row, p, &Entry<W>::column) == row.end()) row.push_back({p, 0});
    std::ranges::sort(row, {}, &Entry<W>::column);
    B.add_row(row);
  }
  return B;
}

#define KRYLITH_INSTANTIATE(W) template HostRows<W> Analysis::transformed(const HostRows<W>&) const;
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
