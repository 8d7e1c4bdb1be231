#pragma once

#include "core/ranks/routes.hpp"
#include "core/ranks/steps.hpp"

namespace krylith::detail {

/// The other ranks' items that this rank refers to. Here they are numbered after its own, in their order. Copies of the
/// handle share them.
///
/// By default it stands for one process, where there are none and each call is trivial. So a set-up is written once.
class Ghosts {
 public:
  Ghosts() = default;

  /// `numbers` are sorted.
  Ghosts(Partition owners, std::vector<std::int64_t> numbers, const Executor& exec);

  /// Those of the items, in any order and with repeats, that this rank doesn't own. With them come the other unknowns
  /// of their nodes, of which the ranks must own whole ones.
  static Ghosts among(const Partition& owners, std::vector<std::int64_t> items, const Executor& exec,
                      int block_size = 1);

  bool is_split() const { return shared_ != nullptr; }
  std::int64_t size() const { return is_split() ? std::ssize(numbers()) : 0; }

  /// The number of this rank's first item.
  std::int64_t first() const { return is_split() ? owners().first() : 0; }

  /// Of the items. In one process there are `own` of them.
  RowDistribution distribution(std::int64_t own) const {
    return is_split() ? owners().distribution() : RowDistribution{.all_rows = own};
  }

  /// For loops on the executor.
  GlobalNumbers global_numbers() const;

  // These need it to be split.
  Ranks& ranks() const { return owners().ranks(); }
  const Partition& owners() const { return shared_->owners; }
  const std::vector<std::int64_t>& numbers() const { return shared_->numbers; }
  const Routes& routes() const { return shared_->routes; }
  std::int64_t global_number(std::int64_t j) const {
    return GlobalNumbers{first(), owners().count(), numbers().data()}(j);
  }
  std::int32_t local_number(std::int64_t item) const {
    return static_cast<std::int32_t>(owners().owns(item) ? item - first()
                                                         : owners().count() + shared_->place_of(numbers(), item));
  }

  // All ranks make the rest of the calls together.

  /// The same with one item for each node. They must be whole.
  Ghosts of_nodes(int block_size) const;

  std::int64_t sum(std::int64_t own) const;
  bool any(bool holds) const { return sum(holds ? 1 : 0) > 0; }

  /// The sum over the ranks before this one, and over all.
  std::pair<std::int64_t, std::int64_t> before_and_total(std::int64_t own) const;

  /// Of a loop's sums, by their own addition.
  template <class Sums>
  Sums total(const Sums& own) const {
    if (!is_split()) return own;
    Sums all{};
    for (const Sums& sums : all_gathered(ranks(), std::vector{own})) all += sums;
    return all;
  }

  /// Fills in the ghosts, which follow this rank's own items. Each item is `width` elements.
  template <class X>
  void fill(Array<X>& items, std::int64_t width = 1) const {
    if (is_split()) routes().fetch(items, items.data() + owners().count() * width, width);
  }

  /// This rank's items followed by the ghosts: a copy, unless there are none.
  template <class X>
  Array<X> extended(const Array<X>& own, std::int64_t width = 1) const {
    if (!is_split()) return own;
    const Executor& exec = own.executor();
    const std::int64_t count = owners().count() * width;
    if (size() == 0) {
      routes().fetch(own, static_cast<X*>(nullptr), width);
      return own.slice(0, count);
    }
    auto all = Array<X>::uninitialized(exec, count + size() * width);
    copy_bytes(exec, own.data(), exec, all.data(), count * sizeof(X));
    fill(all, width);
    return all;
  }

  /// The reverse of `fill`: calls merge(element, another rank's copy of it), on the host.
  template <class X, class Merge>
  void merge_back(Array<X>& items, const Merge& merge, std::int64_t width = 1) const {
    if (!is_split()) return;
    const Executor& exec = items.executor();
    Array<X> on_host = exec.is_gpu() ? items.to(Executor::cpu()) : items;
    X* const own = on_host.data();
    const std::vector<X> copies = routes().send_back(own + owners().count() * width, width);
    for (auto copy = copies.begin(); const std::int32_t place : routes().wanted()) {
      for (std::int64_t k = 0; k < width; ++k) merge(own[place * width + k], *copy++);
    }
    if (exec.is_gpu()) copy_bytes(on_host.executor(), own, exec, items.data(), items.size() * sizeof(X));
  }

 private:
  struct Shared {
    Routes routes;
    PlaceFinder place_of;
    Array<std::int64_t> numbers_on_executor;
    Partition owners;
    std::vector<std::int64_t> numbers;
  };

  std::shared_ptr<const Shared> shared_;
};

}  // namespace krylith::detail
