#include "core/ranks/ghosts.hpp"

namespace krylith::detail {

Ghosts::Ghosts(Partition owners, std::vector<std::int64_t> numbers, const Executor& exec)
    : shared_(std::make_shared<const Shared>(Shared{Routes(owners, numbers), PlaceFinder(numbers),
                                                    Array<std::int64_t>::from_vector(exec, numbers), std::move(owners),
                                                    std::move(numbers)})) {}

Ghosts Ghosts::among(const Partition& owners, std::vector<std::int64_t> items, const Executor& exec, int block_size) {
  std::erase_if(items, [&](std::int64_t item) { return owners.owns(item); });
  sort_without_repeats(items);
  std::vector<std::int64_t> nodes = std::move(items);
  for (std::int64_t& node : nodes) node /= block_size;
  sort_without_repeats(nodes);
  std::vector<std::int64_t> numbers(nodes.size() * block_size);
  for (std::int64_t k = 0; k < std::ssize(numbers); ++k)
    numbers[k] = nodes[k / block_size] * block_size + k % block_size;
  return {owners, std::move(numbers), exec};
}

GlobalNumbers Ghosts::global_numbers() const {
  return is_split() ? GlobalNumbers{first(), owners().count(), shared_->numbers_on_executor.data()} : GlobalNumbers{};
}

Ghosts Ghosts::of_nodes(int block_size) const {
  if (!is_split() || block_size == 1) return *this;
  std::vector<std::int64_t> nodes(size() / block_size);
  for (std::size_t k = 0; k < nodes.size(); ++k) nodes[k] = numbers()[k * block_size] / block_size;
  return {Partition(ranks(), owners().count() / block_size), std::move(nodes), shared_->numbers_on_executor.executor()};
}

std::int64_t Ghosts::sum(std::int64_t own) const {
  return is_split() ? static_cast<std::int64_t>(owners().distribution().total(static_cast<double>(own))) : own;
}

std::pair<std::int64_t, std::int64_t> Ghosts::before_and_total(std::int64_t own) const {
  if (!is_split()) return {0, own};
  const Partition partition(ranks(), own);
  return {partition.first(), partition.total()};
}

}  // namespace krylith::detail
