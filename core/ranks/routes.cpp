#include "core/ranks/routes.hpp"

#include "core/loops/loops.hpp"
#include "core/ranks/steps.hpp"

namespace krylith::detail {
namespace {

std::vector<Segment> segments_of(const std::vector<std::int64_t>& counts) {
  std::vector<Segment> segments;
  std::int64_t first = 0;
  for (int peer = 0; peer < std::ssize(counts); first += counts[peer++]) {
    if (counts[peer] > 0) segments.push_back({peer, first, counts[peer]});
  }
  return segments;
}

std::vector<Segment> parts_along(const std::vector<Segment>& segments, std::span<const std::int32_t> offsets) {
  std::vector<Segment> parts;
  for (const auto& [peer, first, count] : segments) {
    if (offsets[first + count] > offsets[first])
      parts.push_back({peer, offsets[first], offsets[first + count] - offsets[first]});
  }
  return parts;
}

}  // namespace

Routes::Routes(const Partition& items, const std::vector<std::int64_t>& ghosts) : Routes(items.ranks()) {
  std::vector<std::int64_t> from_ranks(ranks_->size());
  for (int r = 0; r < ranks_->size(); ++r)
    from_ranks[r] = place_in(ghosts, items.starts()[r + 1]) - place_in(ghosts, items.starts()[r]);
  const std::vector<std::int64_t> for_ranks = ranks_->all_to_all(from_ranks);
  incoming_ = segments_of(from_ranks);
  outgoing_ = segments_of(for_ranks);
  wanted_.resize(std::reduce(for_ranks.begin(), for_ranks.end()));
  std::ranges::transform(send_back(ghosts.data()), wanted_.begin(),
                         [&](std::int64_t item) { return static_cast<std::int32_t>(item - items.first()); });
}

Routes Routes::towards(Ranks& ranks, const std::vector<int>& destinations) {
  Routes routes(ranks);
  std::vector<std::int64_t> counts(ranks.size());
  for (const int rank : destinations) ++counts[rank];
  routes.outgoing_ = segments_of(counts);
  routes.incoming_ = segments_of(ranks.all_to_all(counts));
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), std::int64_t{0});
  routes.wanted_.resize(destinations.size());
  for (std::int32_t place = 0; const int rank : destinations) routes.wanted_[counts[rank]++] = place++;
  return routes;
}

Routes Routes::of_parts(std::span<const std::int32_t> sent, std::span<const std::int32_t> received,
                        std::vector<std::int32_t> places) const {
  Routes routes(*ranks_);
  routes.wanted_ = std::move(places);
  routes.outgoing_ = parts_along(outgoing_, sent);
  routes.incoming_ = parts_along(incoming_, received);
  return routes;
}

// A set-up's exchanges are few, so on a GPU they always go through the host.
void Routes::fetch_bytes(const Executor& exec, const void* own, void* ghosts, std::int64_t size) const {
  const Executor host = Executor::cpu();
  auto places = Array<std::int32_t>::view(host, wanted_.data(), std::ssize(wanted_), Validate::no);
  if (exec.is_gpu()) places = places.to(exec);
  auto sent = Array<std::byte>::uninitialized(exec, places.size() * size);
  for_each(exec, places.size(),
           GatherBytes{static_cast<const std::byte*>(own), size, std::as_const(places).data(), sent.data()});
  const auto exchange = [&](const std::byte* from, const void* to) {
    ranks_->exchange(messages_along(outgoing_, from, size),
                     messages_along(incoming_, static_cast<const std::byte*>(to), size), nullptr);
  };
  if (!exec.is_gpu()) return exchange(sent.data(), ghosts);
  const auto received = Array<std::byte>::uninitialized(host, ghost_count() * size);
  exchange(sent.to(host).data(), received.data());
  copy_bytes(host, received.data(), exec, ghosts, received.size());
}

}  // namespace krylith::detail
