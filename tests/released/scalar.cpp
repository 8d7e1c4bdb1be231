#include <krylith/scalar.hpp>

#include <complex>
#include <concepts>
#include <cstdint>

namespace kl = krylith;

static_assert(kl::Scalar<float> && kl::Scalar<double> && kl::Scalar<std::complex<float>> &&
              kl::Scalar<std::complex<double>>);
static_assert(kl::Index<std::int32_t> && kl::Index<std::int64_t>);
static_assert(std::same_as<kl::Real<std::complex<float>>, float> && std::same_as<kl::Real<double>, double>);

int main() { return kl::is_complex<std::complex<double>> && !kl::is_complex<double> ? 0 : 1; }
