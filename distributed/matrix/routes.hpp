#pragma once

#include "distributed/matrix/partition.hpp"

namespace krylith::detail::distributed {

/// A stretch of a list that goes to one rank, or comes from it.
struct Segment {
  int peer;
  std::int64_t first;
  std::int64_t count;
};

template <class X>
std::vector<Message> messages_along(const std::vector<Segment>& segments, const X* list) {
  std::vector<Message> messages;
  messages.reserve(segments.size());
  for (const auto& [peer, first, count] : segments)
    messages.push_back({peer, const_cast<X*>(list + first), count * sizeof(X)});
  return messages;
}

/// Who sends what to whom, so that each rank has copies of the other ranks' items that it wants: its ghosts.
class Routes {
 public:
  /// `ghosts` is sorted.
  Routes(Communicator& comm, const Partition& items, const std::vector<std::int64_t>& ghosts);

  Communicator& communicator() const { return comm_; }
  std::int64_t ghost_count() const { return ghost_count_; }

  /// The places of this rank's items that others want, rank after rank.
  const std::vector<std::int32_t>& wanted() const { return wanted_; }

  /// Along `wanted`, and along the ghosts.
  const std::vector<Segment>& outgoing() const { return outgoing_; }
  const std::vector<Segment>& incoming() const { return incoming_; }

  /// On the host: what of_own(place) gives for each ghost, on the rank that owns it.
  template <class OfOwn, class X = std::invoke_result_t<OfOwn, std::int32_t>>
  std::vector<X> fetch(const OfOwn& of_own) const {
    std::vector<X> sent(wanted_.size());
    std::ranges::transform(wanted_, sent.begin(), of_own);
    std::vector<X> ghosts(ghost_count_);
    comm_.exchange(messages_along(outgoing_, sent.data()), messages_along(incoming_, ghosts.data()));
    return ghosts;
  }

  /// The reverse: given a value for each ghost, returns those that the other ranks have for `wanted`.
  template <class X>
  std::vector<X> send_back(const std::vector<X>& ghosts) const {
    std::vector<X> received(wanted_.size());
    comm_.exchange(messages_along(incoming_, ghosts.data()), messages_along(outgoing_, received.data()));
    return received;
  }

 private:
  Communicator& comm_;
  std::int64_t ghost_count_;
  std::vector<std::int32_t> wanted_;
  std::vector<Segment> outgoing_;
  std::vector<Segment> incoming_;
};

}  // namespace krylith::detail::distributed
