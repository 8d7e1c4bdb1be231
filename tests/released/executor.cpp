#include <krylith/executor.hpp>

#include <cassert>

namespace kl = krylith;

int main() {
  const auto cpu = kl::Executor::cpu(3);
  assert(cpu.name() == "cpu" && cpu.threads() == 3 && cpu.device() == -1 && cpu.stream() == nullptr);
  assert(kl::Executor::reference().name() == "reference" && kl::Executor::reference() != cpu);

  const auto best = kl::Executor::best();
  assert(best.is_gpu() == (kl::Executor::gpu_count() > 0));
  assert(best == (best.is_gpu() ? kl::Executor::cuda(0, nullptr) : kl::Executor::cpu()));
  best.synchronize();
}
