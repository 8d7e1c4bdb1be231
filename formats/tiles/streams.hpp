#pragma once

#include <limits>

#include "formats/tiles/listing.hpp"

// A tile's list is cut into equal streams, which are then scheduled so that no two add to the same y in one step. A
// pair adds to its column's y, and a row's start adds the sum of the row before. The streams are simulated side by
// side, and bid for each y.

namespace krylith::detail::tiles {

/// A tile's items, and the part of them that a stream gets.
struct Lists {
  const Tile* tiles;
  const std::int32_t* item_offsets;  ///< of each position
  Item* items;

  constexpr std::int32_t share(const Tile& tile) const {
    return ceil_div(item_offsets[tile.first_row + tile.rows] - item_offsets[tile.first_row], streams_a_tile);
  }
  constexpr std::int32_t first_item(const Tile& tile, int stream) const {
    const std::int64_t first = item_offsets[tile.first_row] + std::int64_t{stream} * share(tile);
    return static_cast<std::int32_t>(std::min<std::int64_t>(first, item_offsets[tile.first_row + tile.rows]));
  }
};

inline constexpr std::int32_t unclaimed = std::numeric_limits<std::int32_t>::max();

/// After so many rounds of bids, a stream that has won nothing waits a step.
inline constexpr int bidding_rounds = 6;

/// One stream while it is scheduled. At each step all streams `bid` in rounds, and then `advance`. A barrier must
/// follow each call. The lowest bid wins, so the outcome doesn't depend on the order of the threads.
class Bidder {
 public:
  /// The tile's rows must be listed in the order of its columns.
  constexpr Bidder(const Lists& lists, const Tile& tile, int stream)
      : items_(lists.items),
        next_(lists.first_item(tile, stream)),
        end_(lists.first_item(tile, stream + 1)),
        choice_(next_),
        stream_(stream) {
    const std::int32_t* offsets = lists.item_offsets + tile.first_row;
    if (next_ < end_) row_ = lower_bound(offsets, 0, tile.rows, next_ + 1);
    first_row_ = row_;
  }

  constexpr bool has_work() const { return next_ < end_; }
  constexpr Stream stream() const {
    return {first_row_ & Code::last_column, static_cast<std::uint32_t>(ceil_div(steps_, steps_a_load)) & 0x7ffffU};
  }

  /// Returns whether it has made a bid. `claims` has a word for each row of the tile.
  KRYLITH_PORTABLE bool bid(std::int32_t* claims, int round) {
    if (state_ == State::bidding && has_won(claims)) state_ = State::won;
    if (state_ == State::won) return false;
    state_ = State::waiting;
    const std::int32_t earlier_rounds = round << round_shift;
    for (; is_choice(choice_); ++choice_) {
      const Code code(items_[choice_].code);
      target_ = code.starts_row() ? row_ : code.has_mirror() ? code.column() : 0;
      if (target_ == 0) {
        state_ = State::won;
        return false;
      }
      if (load_shared(claims[target_]) < earlier_rounds) continue;
      // Those with no other choice come first, and then those that have waited most.
      const int rank = (is_choice(choice_ + 1) ? most_waits + 1 : 0) + most_waits - std::min(waits_, +most_waits);
      bid_ = earlier_rounds + rank * streams_a_tile + stream_;
      lower_shared(claims[target_], bid_);
      state_ = State::bidding;
      return true;
    }
    return false;
  }

  /// Moves the item that it has won to the front of those that are left, and gives up its claim.
  KRYLITH_PORTABLE void advance(std::int32_t* claims) {
    if (!has_work()) return;
    if (state_ == State::won || (state_ == State::bidding && has_won(claims))) {
      if (target_ != 0) store_shared(claims[target_], unclaimed);
      const Item item = items_[choice_];
      if (choice_ != next_) items_[choice_] = items_[next_];
      if (choice_ != next_ || wait_ > 0) items_[next_] = {item.entry, item.code, static_cast<std::uint16_t>(wait_)};
      if (const Code code(item.code); code.starts_row()) row_ = code.column();
      ++next_;
      wait_ = 0;
    } else {
      ++wait_;
      ++waits_;
    }
    ++steps_;
    choice_ = next_;
    state_ = State::waiting;
  }

 private:
  enum class State { waiting, bidding, won };

  static constexpr int most_waits = 7;
  static constexpr int round_shift = 16;

  KRYLITH_PORTABLE bool has_won(std::int32_t* claims) const { return load_shared(claims[target_]) == bid_; }

  /// Given that the one before is. It may take the next item, or a later one of the same row.
  constexpr bool is_choice(std::int32_t k) const {
    return k < end_ && (k == next_ || !(Code(items_[k].code).starts_row() || Code(items_[next_].code).starts_row()));
  }

  Item* items_;
  std::int32_t next_;
  std::int32_t end_;
  std::int32_t choice_;
  int stream_;
  std::uint32_t first_row_ = 0;
  std::uint32_t row_ = 0;
  std::uint32_t target_ = 0;
  std::int32_t bid_ = 0;
  State state_ = State::waiting;
  int steps_ = 0;
  int wait_ = 0;
  int waits_ = 0;
};

/// Orders the items of each stream, and writes the streams and each tile's steps.
void schedule_on_gpu(const Executor& exec, std::int32_t tiles, const Lists& lists, Stream* streams,
                     std::int32_t* steps);

/// Over the streams of all tiles.
struct WriteStreams {
  Lists lists;
  SlotArrays slots;

  constexpr void operator()(std::int64_t k) const {
    const Tile tile = lists.tiles[k / streams_a_tile];
    const auto stream = static_cast<int>(k % streams_a_tile);
    const std::int32_t end = lists.first_item(tile, stream + 1);
    std::int32_t next = lists.first_item(tile, stream);
    for (int step = 0, waited = 0; step < tile.steps; ++step) {
      const Item item = next < end ? lists.items[next] : padding();
      const bool waits = waited < item.wait;
      slots.write(tile.first_slot + slot_in_tile(stream, step), waits ? padding() : item);
      waited = waits ? waited + 1 : 0;
      next += waits || next == end ? 0 : 1;
    }
  }
};

}  // namespace krylith::detail::tiles
