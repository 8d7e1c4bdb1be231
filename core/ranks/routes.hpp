#pragma once

#include "core/ranks/partition.hpp"
#include "krylith/array.hpp"

namespace krylith::detail {

/// A stretch of a list that goes to one rank, or comes from it.
struct Segment {
  int peer;
  std::int64_t first;
  std::int64_t count;
};

/// Each item of the list is `width` elements.
template <class X>
std::vector<Message> messages_along(const std::vector<Segment>& segments, const X* list, std::int64_t width = 1) {
  std::vector<Message> messages;
  messages.reserve(segments.size());
  for (const auto& [peer, first, count] : segments)
    messages.push_back({peer, const_cast<X*>(list + first * width), count * width * sizeof(X)});
  return messages;
}

/// Who sends what to whom, so that each rank has copies of some of the ranks' items: its ghosts. They arrive rank after
/// rank.
class Routes {
 public:
  /// Each rank names the items that it wants, in order.
  Routes(const Partition& items, const std::vector<std::int64_t>& ghosts);

  /// Each rank names where each of its items goes.
  static Routes towards(Ranks& ranks, const std::vector<int>& destinations);

  /// For items that consist of parts, as rows do of entries. `sent` and `received` are the offsets of the parts along
  /// `wanted` and along the ghosts, and `places` holds the places of those that are sent.
  Routes of_parts(std::span<const std::int32_t> sent, std::span<const std::int32_t> received,
                  std::vector<std::int32_t> places) const;

  Ranks& ranks() const { return *ranks_; }
  std::int64_t ghost_count() const { return incoming_.empty() ? 0 : incoming_.back().first + incoming_.back().count; }

  /// The places of this rank's items that others want, rank after rank.
  const std::vector<std::int32_t>& wanted() const { return wanted_; }

  /// Along `wanted`, and along the ghosts.
  const std::vector<Segment>& outgoing() const { return outgoing_; }
  const std::vector<Segment>& incoming() const { return incoming_; }

  /// On the host: given a value for each of `wanted`, returns one for each ghost.
  template <class X>
  std::vector<X> send(const std::vector<X>& sent) const {
    std::vector<X> ghosts(ghost_count());
    ranks_->exchange(messages_along(outgoing_, sent.data()), messages_along(incoming_, ghosts.data()), nullptr);
    return ghosts;
  }

  /// What of_own(place) gives for each ghost, on the rank that owns it.
  template <class OfOwn, class X = std::remove_cvref_t<std::invoke_result_t<OfOwn, std::int32_t>>>
  std::vector<X> fetch(const OfOwn& of_own) const {
    std::vector<X> sent(wanted_.size());
    std::ranges::transform(wanted_, sent.begin(), of_own);
    return send(sent);
  }

  /// The same from an array on any executor into that executor's memory, with `width` elements an item.
  template <class X>
  void fetch(const Array<X>& own, X* ghosts, std::int64_t width = 1) const {
    fetch_bytes(own.executor(), own.data(), ghosts, width * sizeof(X));
  }

  /// The reverse, on the host: given values for the ghosts, returns those that the other ranks have for `wanted`.
  template <class X>
  std::vector<X> send_back(const X* ghosts, std::int64_t width = 1) const {
    std::vector<X> received(wanted_.size() * width);
    ranks_->exchange(messages_along(incoming_, ghosts, width), messages_along(outgoing_, received.data(), width),
                     nullptr);
    return received;
  }

 private:
  explicit Routes(Ranks& ranks) : ranks_(ranks.shared_from_this()) {}

  void fetch_bytes(const Executor& exec, const void* own, void* ghosts, std::int64_t size) const;

  std::shared_ptr<Ranks> ranks_;
  std::vector<std::int32_t> wanted_;
  std::vector<Segment> outgoing_;
  std::vector<Segment> incoming_;
};

}  // namespace krylith::detail
