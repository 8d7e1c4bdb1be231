#pragma once

#include <cmath>
#include <complex>

namespace krylith::cli {

template <class T>
bool is_finite(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

}  // namespace krylith::cli
