#include "distributed/schwarz/overlap.hpp"

#include <limits>

#include "distributed/matrix/steps.hpp"
#include "krylith/error.hpp"

namespace krylith::detail::distributed {
namespace {

/// Each further layer saves fewer iterations. On a graph that isn't a mesh, the second can be most of the matrix.
bool is_worth_having(int layers, double ghosts_a_row) {
  return layers == 1 || (layers <= 3 && ghosts_a_row <= 1) || (layers <= 8 && ghosts_a_row <= 0.2);
}

/// Another rank's row. Everything in it counts over all ranks.
struct GhostRow {
  std::int64_t number;
  std::int64_t first_entry;
  std::vector<std::int64_t> columns;
};

class Builder {
 public:
  Builder(Ranks& comm, const Partition& rows, const SplitPattern& split)
      : comm_(comm),
        rows_(rows),
        entries_(comm, split.all.nnz()),
        split_(split),
        offsets_(on_host(split.all.offsets)),
        columns_(on_host(split.all.columns)) {}

  void grow(std::optional<int> layers, int block_size) {
    std::vector<std::int64_t> reached = split_.ghosts;
    for (int count = 1; !layers || count <= *layers; ++count) {
      const std::vector<std::int64_t> layer = new_among(reached, block_size);
      const double ghosts = RowDistribution{&comm_}.total(static_cast<double>(numbers_.size() + layer.size()));
      if (!layers && !is_worth_having(count, ghosts / static_cast<double>(rows_.total() + 1))) return;
      reached = add_layer(layer);
    }
  }

  Overlap finish() const {
    const std::int64_t below = place_in(numbers_, rows_.first());
    const std::int64_t order = rows_.count() + std::ssize(ghosts_);
    GrowingPattern pattern;
    std::vector<std::int32_t> sources;
    std::vector<std::int64_t> ghost_entries;
    pattern.columns.reserve(columns_.size());
    sources.reserve(columns_.size());

    const auto add_entry = [&](std::int64_t column, std::int64_t source) {
      const std::int64_t place = rows_.owns(column) ? below + column - rows_.first() : place_of_ghost(column);
      if (place < 0) return false;
      pattern.add(place);
      sources.push_back(static_cast<std::int32_t>(source));
      return true;
    };
    const auto add_ghosts = [&](std::span<const GhostRow> ghosts) {
      for (const GhostRow& row : ghosts) {
        for (std::int64_t k = 0; k < std::ssize(row.columns); ++k) {
          if (add_entry(row.columns[k], entries_.count() + std::ssize(ghost_entries)))
            ghost_entries.push_back(row.first_entry + k);
        }
        pattern.end_row();
      }
    };
    add_ghosts(std::span(ghosts_).first(below));
    for (std::int64_t i = 0; i < rows_.count(); ++i) {
      for (std::int64_t k = offsets_.data()[i]; k < offsets_.data()[i + 1]; ++k) add_entry(column_of(k), k);
      pattern.end_row();
    }
    add_ghosts(std::span(ghosts_).subspan(below));
    if (order + entries_.count() + std::ssize(ghost_entries) > std::numeric_limits<std::int32_t>::max())
      throw InvalidArgument("a subdomain has 2^31 rows and entries or more; use more ranks, or less overlap");

    const Executor& exec = split_.all.executor();
    return {Routes(rows_, numbers_), Routes(entries_, ghost_entries), below, pattern.finish(exec, order),
            Indices::from_vector(exec, std::move(sources))};
  }

 private:
  std::int64_t column_of(std::int64_t entry) const {
    return GlobalNumbers{rows_.first(), rows_.count(), split_.ghosts.data()}(columns_.data()[entry]);
  }

  /// In the subdomain, or -1.
  std::int64_t place_of_ghost(std::int64_t number) const {
    const std::int64_t place = place_in(numbers_, number);
    if (place == std::ssize(numbers_) || numbers_[place] != number) return -1;
    return number < rows_.first() ? place : place + rows_.count();
  }

  std::vector<std::int64_t> new_among(std::vector<std::int64_t> reached, int block_size) const {
    for (std::int64_t& number : reached) number -= number % block_size;
    sort_without_repeats(reached);
    std::vector<std::int64_t> layer;
    for (const std::int64_t node : reached) {
      for (std::int64_t number = node; number < std::min(node + block_size, rows_.total()); ++number) {
        if (!rows_.owns(number) && place_of_ghost(number) < 0) layer.push_back(number);
      }
    }
    return layer;
  }

  /// Fetches these rows, and returns their columns.
  std::vector<std::int64_t> add_layer(const std::vector<std::int64_t>& layer) {
    const auto extents = Routes(rows_, layer).fetch([&](std::int32_t i) {
      return std::array{entries_.first() + offsets_.data()[i], entries_.first() + offsets_.data()[i + 1]};
    });
    std::vector<std::int64_t> entries;
    for (const auto& [first, end] : extents) {
      for (std::int64_t k = first; k < end; ++k) entries.push_back(k);
    }
    std::vector<std::int64_t> columns = Routes(entries_, entries).fetch([&](std::int32_t k) { return column_of(k); });

    auto next = columns.begin();
    for (std::size_t i = 0; i < layer.size(); ++i) {
      const auto [first, end] = extents[i];
      ghosts_.push_back({layer[i], first, {next, next + (end - first)}});
      next += end - first;
    }
    std::ranges::sort(ghosts_, {}, &GhostRow::number);
    numbers_.insert(numbers_.end(), layer.begin(), layer.end());
    std::ranges::sort(numbers_);
    return columns;
  }

  Ranks& comm_;
  const Partition& rows_;
  Partition entries_;
  const SplitPattern& split_;
  const Indices offsets_;
  const Indices columns_;

  std::vector<GhostRow> ghosts_;       ///< in order
  std::vector<std::int64_t> numbers_;  ///< theirs
};

}  // namespace

Overlap Overlap::of(Ranks& comm, const Partition& rows, const SplitPattern& split, std::optional<int> layers,
                    int block_size) {
  Builder builder(comm, rows, split);
  builder.grow(layers, block_size);
  return builder.finish();
}

}  // namespace krylith::detail::distributed
