#include <krylith/error.hpp>

#include <cassert>
#include <concepts>
#include <krylith/dense.hpp>
#include <string_view>

namespace kl = krylith;

template <class... E>
concept Errors = (std::derived_from<E, kl::Error> && ...);

static_assert(std::derived_from<kl::Error, std::runtime_error>);
static_assert(Errors<kl::InvalidArgument, kl::FileError, kl::WriteError, kl::Cancelled, kl::OutOfMemory,
                     kl::DeviceError, kl::RankError>);

int main() {
  try {
    kl::Dense<double>::zeros(kl::Executor::cpu(), -1);
    return 1;
  } catch (const kl::InvalidArgument& error) {
    assert(std::string_view(error.what()).find("-1") != std::string_view::npos);
  }
}
