#include "preconditioners/split/repartition.hpp"

#include <numeric>

#include "algebra/host_rows.hpp"
#include "preconditioners/split/rows.hpp"

namespace krylith::detail::structure {
namespace {

/// In ghosts a row. Below it, moving the rows would cost more than their halo does.
constexpr double large_halo = 0.3;

Routes routes_to(Ranks& ranks, const std::vector<Placement>& placements) {
  std::vector<int> destinations(placements.size());
  std::ranges::transform(placements, destinations.begin(), &Placement::rank);
  return Routes::towards(ranks, destinations);
}

/// The places of the rows that arrive along the routes, in their new order.
std::vector<std::int32_t> order_of_arrivals(const Routes& routes, std::int64_t first_row,
                                            const std::vector<Placement>& placements, Nodes nodes) {
  const std::vector<std::int64_t> keys = routes.fetch(
      [&](std::int32_t i) { return std::int64_t{placements[i].cell} << 32 | nodes.place_of(first_row + i); });
  std::vector<std::pair<std::int64_t, std::int32_t>> arrivals(keys.size());
  for (std::int32_t k = 0; k < std::ssize(keys); ++k) arrivals[k] = {keys[k], k};
  std::ranges::sort(arrivals);
  std::vector<std::int32_t> order(keys.size());
  std::ranges::transform(arrivals, order.begin(), [](const auto& arrival) { return arrival.second; });
  return order;
}

/// The first unknown of each row's node.
std::vector<std::int32_t> leaders_of(const Partition& rows, Nodes nodes) {
  std::vector<std::int32_t> leaders(rows.count());
  for (auto row = static_cast<std::int32_t>(rows.first()); std::int32_t& leader : leaders)
    leader = nodes.row(nodes.node_of(row++), 0);
  return leaders;
}

void follow_leaders(std::vector<Placement>& placements, const Partition& rows, Nodes nodes) {
  const Executor host = Executor::cpu(1);
  const auto [leaders, ghosts] = localised(Indices::from_vector(host, leaders_of(rows, nodes)), rows);
  const Array<Placement> known = ghosts.extended(Array<Placement>::from_vector(host, placements));
  for (std::int64_t i = 0; i < rows.count(); ++i) placements[i] = known.data()[leaders.data()[i]];
}

/// Without regard to the graph. Stacked kinds have all their first unknowns on the first ranks.
std::vector<Placement> in_order_of_nodes(const Partition& rows, Nodes nodes) {
  std::vector<Placement> placements;
  for (const std::int64_t leader : leaders_of(rows, nodes)) {
    const std::int64_t rank = nodes.are_stacked ? leader * rows.ranks().size() / nodes.count : rows.owner_of(leader);
    placements.push_back({static_cast<std::int32_t>(rank), 0});
  }
  return placements;
}

}  // namespace

Repartition::Repartition(const CsrPattern32& A, const Ghosts& ghosts, const std::vector<Placement>& placements,
                         Nodes nodes)
    : routes_(routes_to(ghosts.ranks(), placements)), order_(A.offsets), pattern_(A) {
  const Executor& exec = A.executor();
  std::vector<std::int32_t> order = order_of_arrivals(routes_, ghosts.first(), placements, nodes);
  const Partition rows(ghosts.ranks(), std::ssize(order));

  const std::vector<std::int32_t> places = factor::inverse(order);
  std::vector<std::int32_t> new_numbers(A.cols);
  const std::vector<std::int32_t> returned = routes_.send_back(places.data());
  for (std::size_t k = 0; const std::int32_t i : routes_.wanted())
    new_numbers[i] = static_cast<std::int32_t>(rows.starts()[placements[i].rank] + returned[k++]);
  std::ranges::copy(ghosts.routes().fetch([&](std::int32_t i) { return new_numbers[i]; }),
                    new_numbers.begin() + A.rows);

  FetchedRows fetched = FetchedRows::along(routes_, A, new_numbers);
  std::vector<std::int64_t> foreign;
  std::ranges::copy_if(fetched.columns, std::back_inserter(foreign), [&](std::int64_t j) { return !rows.owns(j); });
  ghosts_ = Ghosts::among(rows, foreign, exec);
  const CsrPattern32 arranged = fetched.arranged(order, ghosts_);
  const auto on_executor = [&](const Indices& list) { return list.executor() == exec ? list : list.to(exec); };
  pattern_ = {arranged.rows, arranged.cols, on_executor(arranged.offsets), on_executor(arranged.columns)};
  sources_ = on_executor(*arranged.sources);
  entries_ = std::move(fetched.entries);
  order_ = Indices::from_vector(exec, std::move(order));
}

std::shared_ptr<const Repartition> Repartition::if_needed(const CsrPattern32& A, const Ghosts& ghosts, Nodes nodes) {
  const Partition& rows = ghosts.owners();
  const bool has_large_halo =
      static_cast<double>(ghosts.sum(ghosts.size())) > large_halo * static_cast<double>(rows.total());
  std::optional<std::vector<Placement>> placements = has_large_halo ? partition_graph(A, ghosts) : std::nullopt;
  if (placements && nodes.kinds > 1) follow_leaders(*placements, rows, nodes);
  const auto cuts_a_node = [&](std::int64_t start) { return start % nodes.kinds != 0; };
  if (!placements && (nodes.are_stacked || std::ranges::any_of(rows.starts(), cuts_a_node)))
    placements = in_order_of_nodes(rows, nodes);
  return placements ? std::make_shared<Repartition>(A, ghosts, *placements, nodes) : nullptr;
}

std::shared_ptr<const Repartition> Repartition::onto_one_rank(const CsrPattern32& A, const Ghosts& ghosts) {
  return std::make_shared<Repartition>(A, ghosts, std::vector<Placement>(A.rows), Nodes{});
}

Array<double> Repartition::moved_vectors(const Array<double>& vectors, std::int64_t count) const {
  const Executor& exec = vectors.executor();
  auto arrived = Array<double>::uninitialized(exec, order_.size() * count);
  auto moved = Array<double>::uninitialized(exec, arrived.size());
  routes_.fetch(vectors, arrived.data(), count);
  for_each(exec, order_.size(),
           GatherBytes{reinterpret_cast<const std::byte*>(arrived.data()), count * std::int64_t{sizeof(double)},
                       order_.data(), reinterpret_cast<std::byte*>(moved.data())});
  return moved;
}

}  // namespace krylith::detail::structure
