#pragma once

#include <complex>
#include <string>
#include <string_view>
#include <variant>

#include "krylith/error.hpp"

// Python learns a scalar type at run time, and the library at compile time.

namespace krylith::python {

template <template <class> class Handle>
using OfAnyScalar =
    std::variant<Handle<float>, Handle<double>, Handle<std::complex<float>>, Handle<std::complex<double>>>;

/// Calls `work` with a value of the type that NumPy has this name for.
template <class Work>
auto with_scalar(std::string_view dtype, const Work& work) {
  if (dtype == "float32") return work(float{});
  if (dtype == "float64") return work(double{});
  if (dtype == "complex64") return work(std::complex<float>{});
  if (dtype == "complex128") return work(std::complex<double>{});
  throw InvalidArgument("dtype is " + std::string(dtype) + ", but must be float32, float64, complex64 or complex128");
}

template <class Work>
auto with_types(std::string_view dtype, std::string_view index_dtype, const Work& work) {
  return with_scalar(dtype, [&](auto scalar) {
    if (index_dtype == "int32") return work(scalar, std::int32_t{});
    if (index_dtype == "int64") return work(scalar, std::int64_t{});
    throw InvalidArgument("index_dtype is " + std::string(index_dtype) + ", but must be int32 or int64");
  });
}

}  // namespace krylith::python
