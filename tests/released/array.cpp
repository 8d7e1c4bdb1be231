#include <krylith/array.hpp>

#include <cassert>
#include <span>
#include <vector>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();

  auto array = kl::Array<int>::from_vector(exec, {1, 2, 3, 4});
  assert(array.size() == 4 && array.executor() == exec && !array.read_only());
  assert(array.slice(1, 2).to_vector() == std::vector({2, 3}));
  assert(kl::Array<char>::uninitialized(exec, 5).size() == 5);

  auto on_host = array.to(kl::Executor::cpu());
  const std::span<int> elements = on_host;
  elements[0] = 7;
  assert(on_host.data()[0] == 7 && array.to_vector()[0] == 1);

  const int mine[] = {5, 6};
  const auto view = kl::Array<int>::view(kl::Executor::cpu(), mine, 2, kl::Validate::no);
  assert(view.data() == mine && view.read_only());
}
