#include <krylith/kernel.hpp>

#include <cassert>
#include <krylith/gallery.hpp>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  assert(kl::kernels().front() == kl::Kernel::automatic && kl::to_string(kl::Kernel::automatic) == "auto");
  assert(kl::to_string(kl::Kernel::cusparse) == "cusparse" && kl::to_string(kl::Kernel::merge) == "merge");
  assert(A.with_kernel(kl::Kernel::scalar).kernel() == kl::Kernel::scalar);
  assert(A.with_kernel(kl::Kernel::vector, kl::KernelOptions{.lanes = 8}).kernel() == kl::Kernel::vector);
}
