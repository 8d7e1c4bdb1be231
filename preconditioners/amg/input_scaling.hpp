#pragma once

#include "preconditioners/amg/cycle_matrix.hpp"
#include "preconditioners/amg/magnitude.hpp"
#include "preconditioners/amg/numbering.hpp"

// Loops over rows that scale the caller's vector for the cycle, and scale the result back.

namespace krylith::detail::multigrid {

/// The input is brought near 1 by a power of two, so floats serve any scale. Where A annihilates constants, the input
/// and the output lose their means, or CG would chase the constant that rounding leaves in its residual.
struct InputScaling {
  Magnitude magnitude;
  double input_mean = 0;
  double output_mean = 0;
};

/// One real part of the input, as the cycle takes it: in its own numbering.
template <class R>
struct Input {
  Column<const R> x;
  const InputScaling* scaling;
  NumberingView numbering;

  KRYLITH_PORTABLE double operator[](std::int64_t i) const {
    return power_of_two(-scaling->magnitude.exponent) * x[numbering.row_at(i)];
  }
};

template <class Vector>
struct Average {
  using Sums = double;
  Vector x;
  double share;  ///< of each row

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& mean) const { mean += share * x[i]; }
};

template <class R, class V>
struct LoadInput {
  Input<R> input;
  FirstStep<V> first_step;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    first_step(i, static_cast<V>(input[i] - input.scaling->input_mean));
  }
};

/// The cycle's output at the caller's scale.
template <class V>
struct Output {
  const V* x;
  double scale;
  const InputScaling* scaling;
  NumberingView numbering = {};

  KRYLITH_PORTABLE double operator[](std::int64_t i) const {
    return scale * (x[numbering.place_of(i)] - scaling->output_mean) * power_of_two(scaling->magnitude.exponent);
  }
};

template <class T, class V>
struct StoreOutput {
  Output<V> output;
  Product<T> product;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const { product.store(i, static_cast<Real<T>>(output[i])); }
};

template <class T, class V>
struct StoreOutputWithDots {
  using Sums = Dots<T>;
  Output<V> output;
  T* y;
  const T* w;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    const T w_i = w[i];
    sums.add(w_i, y[i] = static_cast<T>(output[i]));
  }
};

// The same for several columns, each with its own scaling. A complex one takes two of the cycle's.

template <class T, class V>
inline constexpr int columns_a_cycle = Columns<V>::width / (is_complex<T> ? 2 : 1);

template <class T, class V>
struct LoadColumns {
  BlockProduct<T> product;
  const InputScaling* scalings;
  NumberingView numbering;
  FirstStep<V, Columns<V>> first_step;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    Columns<V> b{0};
    for_each_below<columns_a_cycle<T, V>>(static_cast<int>(product.columns), [&](int j) {
      const Wide<T> b_j = power_of_two(-scalings[j].magnitude.exponent) * wide(product.x(i, j));
      b.of[j] = static_cast<V>(real(b_j));
      if constexpr (is_complex<T>) b.of[j + columns_a_cycle<T, V>] = static_cast<V>(imag(b_j));
    });
    first_step(numbering.place_of(i), b);
  }
};

template <class V>
struct ColumnsOutput {
  const Columns<V>* x;
  double scale;
  const InputScaling* scalings;
};

template <class T, class V>
struct StoreColumns {
  ColumnsOutput<V> output;
  NumberingView numbering;
  BlockProduct<T> product;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    const Columns<V> x = output.x[numbering.place_of(i)];
    for_each_below<columns_a_cycle<T, V>>(static_cast<int>(product.columns), [&](int j) {
      Wide<T> x_j = x.of[j];
      if constexpr (is_complex<T>) x_j.im = x.of[j + columns_a_cycle<T, V>];
      product.column(j).store(
          i, static_cast<T>(power_of_two(output.scalings[j].magnitude.exponent) * (output.scale * x_j)));
    });
  }
};

}  // namespace krylith::detail::multigrid
