#include "preconditioners/factor/preparation.hpp"

#include "preconditioners/factor/matching.hpp"
#include "preconditioners/factor/ordering.hpp"

namespace krylith::detail::factor {

Preparation::Preparation(const HostRows<double>& sizes, const FactorOptions& options)
    : scales_entries_(options.equilibration), scales_(sizes.rows()), rows_(unpermuted(sizes.rows())), columns_(rows_) {
  rescale(sizes);
  if (options.matching) {
    Matching matching = match(sizes, scales_);
    columns_ = std::move(matching.column_of_row);
    unmatched_ = matching.unmatched;
    if (scales_entries_) scales_ = std::move(matching.scales);
  }
  if (options.ordering == Ordering::natural) return;
  rows_ = order(hermitian_part(applied(sizes)), options.ordering);
  const Permutation column_of_row = columns_;
  for (std::int32_t p = 0; p < sizes.rows(); ++p) columns_[p] = column_of_row[rows_[p]];
}

void Preparation::rescale(const HostRows<double>& sizes) {
  if (scales_entries_) equilibrate(sizes, scales_);
}

template <class W>
HostRows<W> Preparation::applied(const HostRows<W>& A) const {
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

#define KRYLITH_INSTANTIATE(W) template HostRows<W> Preparation::applied(const HostRows<W>&) const;
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
