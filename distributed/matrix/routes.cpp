#include "distributed/matrix/routes.hpp"

namespace krylith::detail::distributed {
namespace {

std::vector<Segment> segments_of(const std::vector<std::int64_t>& counts) {
  std::vector<Segment> segments;
  std::int64_t first = 0;
  for (int peer = 0; peer < std::ssize(counts); first += counts[peer++]) {
    if (counts[peer] > 0) segments.push_back({peer, first, counts[peer]});
  }
  return segments;
}

}  // namespace

Routes::Routes(Communicator& comm, const Partition& items, const std::vector<std::int64_t>& ghosts)
    : comm_(comm), ghost_count_(std::ssize(ghosts)) {
  std::vector<std::int64_t> from_ranks(comm.size());
  for (int r = 0; r < comm.size(); ++r)
    from_ranks[r] = place_in(ghosts, items.starts()[r + 1]) - place_in(ghosts, items.starts()[r]);
  const std::vector<std::int64_t> for_ranks = comm.all_to_all(from_ranks);
  incoming_ = segments_of(from_ranks);
  outgoing_ = segments_of(for_ranks);

  std::vector<std::int64_t> requests(std::reduce(for_ranks.begin(), for_ranks.end()));
  comm.exchange(messages_along(incoming_, ghosts.data()), messages_along(outgoing_, requests.data()));
  wanted_.reserve(requests.size());
  for (const std::int64_t item : requests) wanted_.push_back(static_cast<std::int32_t>(item - items.first()));
}

}  // namespace krylith::detail::distributed
