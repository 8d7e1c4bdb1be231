#include <queue>

#include "preconditioners/incomplete/elimination.hpp"

namespace krylith::detail::factor {
namespace {

/// Saad's ILUTP (1994): rows are eliminated in order, and columns exchanged. Until the end, U's entries name B's
/// columns, since their positions may still change.
template <class W>
class ThresholdLu {
 public:
  ThresholdLu(const HostRows<W>& B, const FactorOptions& options)
      : B_(B),
        options_(options),
        pivot_threshold_(options.pivot_threshold.value_or(std::max(std::sqrt(options.drop_tolerance), 1e-6))),
        position_(unpermuted(B.rows())),
        w_(B.rows()),
        seen_in_(B.rows(), -1) {
    factors_.columns = position_;
  }

  Factors<W> run(const Monitor& monitor) && {
    for (std::int32_t i = 0; i < B_.rows(); ++i) {
      if (i % 64 == 0) monitor({static_cast<double>(entries()), static_cast<double>(multiplications_)});
      const double size = row_size(B_, i);
      eliminate(i, size);
      const W pivot = take_pivot(i, size);
      store(i, pivot);
    }
    for (std::int32_t& j : factors_.U.columns) j = position_[j];
    return std::move(factors_);
  }

 private:
  std::int64_t entries() const { return factors_.L.nnz() + factors_.U.nnz() + factors_.U.rows(); }

  /// Leaves the multipliers in `lower_`, and the rest of the row in `upper_`, whose first entry is on the diagonal.
  void eliminate(std::int32_t i, double size) {
    lower_.clear();
    upper_.clear();
    W* const w = w_.data();
    std::int32_t* const seen_in = seen_in_.data();
    const auto add_multiple = [&](const HostRows<W>& rows, std::int32_t k, W factor) {
      rows.for_each_in(k, [=, this](std::int32_t j, W value) {
        if (seen_in[j] != i) [[unlikely]]
          enter(i, j);
        w[j] += factor * value;
      });
    };
    enter(i, factors_.columns[i]);
    add_multiple(B_, i, 1);
    while (!waiting_.empty()) {
      const std::int32_t k = waiting_.top();
      waiting_.pop();
      const W l = w[factors_.columns[k]] * factors_.inverse_pivots[k];
      if (size_of(l) * largest_in_U_[k] <= options_.drop_tolerance * size) continue;
      lower_.push_back({k, l});
      add_multiple(factors_.U, k, -l);
      multiplications_ += factors_.U.end(k) - factors_.U.begin(k);
    }
    for (Entry<W>& entry : upper_) entry.value = w[entry.column];
  }

  void enter(std::int32_t i, std::int32_t j) {
    seen_in_[j] = i;
    w_[j] = 0;
    if (position_[j] < i) return waiting_.push(position_[j]);
    upper_.push_back({j, 0});
  }

  /// Removes it from `upper_`, and brings its column to position i.
  W take_pivot(std::int32_t i, double size) {
    auto chosen = std::ranges::max_element(upper_, {}, [](const Entry<W>& entry) { return size_of(entry.value); });
    const double largest = size_of(chosen->value);
    const double noise = 1e-14 * size;
    if (largest <= noise || size_of(upper_[0].value) >= pivot_threshold_ * largest) chosen = upper_.begin();
    const auto [column, pivot] = std::exchange(*chosen, upper_.back());
    upper_.pop_back();

    const std::int32_t from = position_[column];
    std::swap(factors_.columns[i], factors_.columns[from]);
    position_[factors_.columns[from]] = from;
    position_[column] = i;

    const bool is_lost = !(size_of(pivot) > noise);
    if (is_lost) factors_.replaced.add(i);
    largest_in_U_.push_back(is_lost ? std::max(size, largest) : largest);
    return is_lost ? size : pivot;
  }

  void store(std::int32_t i, W pivot) {
    const double negligible = options_.drop_tolerance * largest_in_U_[i];
    std::erase_if(upper_, [&](const Entry<W>& entry) { return size_of(entry.value) <= negligible; });

    // What a row doesn't use of the limit is left to later ones, where the fill gathers.
    const double left = options_.fill_limit * static_cast<double>(B_.end(i)) - static_cast<double>(entries() + 1);
    const double room = std::min(left, 1e10) / std::min(B_.rows() - i, 16);
    const auto length = static_cast<double>(B_.end(i) - B_.begin(i));
    const auto share = static_cast<std::int64_t>(std::max(room, std::min(left, length)));
    keep_largest(lower_, std::max(share / 2, share - std::ssize(upper_)),
                 [&](const Entry<W>& entry) { return size_of(entry.value) * largest_in_U_[entry.column]; });
    keep_largest(upper_, share - std::ssize(lower_), [](const Entry<W>& entry) { return size_of(entry.value); });

    factors_.L.add_row(lower_);
    factors_.U.add_row(upper_);
    factors_.inverse_pivots.push_back(W{1} / pivot);
  }

  template <class Size>
  static void keep_largest(std::vector<Entry<W>>& entries, std::int64_t count, const Size& size) {
    if (count >= std::ssize(entries)) return;
    const auto end = entries.begin() + std::max<std::int64_t>(count, 0);
    std::ranges::nth_element(entries, end, std::greater{}, size);
    entries.erase(end, entries.end());
  }

  const HostRows<W>& B_;
  const FactorOptions& options_;
  double pivot_threshold_;
  Factors<W> factors_;
  std::int64_t multiplications_ = 0;
  Permutation position_;
  std::vector<double> largest_in_U_;  ///< of each row, with its pivot

  // The row that is being eliminated.
  std::vector<W> w_;
  std::vector<std::int32_t> seen_in_;
  std::priority_queue<std::int32_t, std::vector<std::int32_t>, std::greater<>> waiting_;
  std::vector<Entry<W>> lower_;
  std::vector<Entry<W>> upper_;
};

}  // namespace

template <class W>
Factors<W> threshold_lu(const HostRows<W>& B, const FactorOptions& options, const Monitor& monitor) {
  return ThresholdLu<W>(B, options).run(monitor);
}

#define KRYLITH_INSTANTIATE(W) \
  template Factors<W> threshold_lu(const HostRows<W>&, const FactorOptions&, const Monitor&);
KRYLITH_FOR_WIDE(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::factor
