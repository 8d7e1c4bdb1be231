#pragma once

#include <complex>
#include <concepts>
#include <cstdint>

namespace krylith {

/// What a matrix or a vector may hold.
template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, std::complex<float>> ||
                 std::same_as<T, std::complex<double>>;

/// What a sparse matrix may be indexed with.
template <class I>
concept Index = std::same_as<I, std::int32_t> || std::same_as<I, std::int64_t>;

namespace detail {

template <class R>
struct Complex;

template <class T>
struct ScalarTraits {
  using Real = T;
  using Public = T;
  using Native = T;
};

template <class R>
struct ScalarTraits<std::complex<R>> {
  using Real = R;
  using Public = std::complex<R>;
  using Native = Complex<R>;
};

template <class R>
struct ScalarTraits<Complex<R>> : ScalarTraits<std::complex<R>> {};

/// The type that kernels compute with in place of T. It has T's layout.
template <class T>
using Native = ScalarTraits<T>::Native;

/// How the library reaches inside its own handles.
struct Access;

}  // namespace detail

/// float or double: the type of a T's magnitude.
template <class T>
using Real = detail::ScalarTraits<T>::Real;

template <class T>
inline constexpr bool is_complex = !std::same_as<T, Real<T>>;

}  // namespace krylith
