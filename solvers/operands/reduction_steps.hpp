#pragma once

#include "preconditioners/structure/constraints.hpp"

namespace krylith::detail {

/// How an unknown is found, if not by the method.
template <class T>
struct Elimination {
  std::int32_t row;    ///< the equation that gives it, or -1 if it is free
  bool is_multiplier;  ///< of a constraint, and so known only after all the others
  T pivot;             ///< its entry in that equation

  constexpr bool is_free() const { return row < 0; }
};

/// Over unknowns. A constraint with one entry fixes an unknown, whose own equation then gives the multiplier.
template <class T>
struct PlanEliminations {
  SortedRows A;
  SortedValues<T> values;
  const structure::RowRole* roles;
  bool has_constraints;
  Elimination<T>* eliminations;

  KRYLITH_PORTABLE std::int32_t constraint_on(std::int64_t j) const {
    for (std::int32_t k = A.offsets[j]; has_constraints && roles[j].fixes < 0 && k < A.offsets[j + 1]; ++k) {
      if (roles[A.columns[k]].fixes == j && values[k] != T{0}) return A.columns[k];
    }
    return -1;
  }

  KRYLITH_PORTABLE void operator()(std::int64_t j) const {
    const std::int32_t fixes = roles[j].fixes;
    const bool is_multiplier = fixes >= 0 && fixes != j && constraint_on(fixes) == j;
    const std::int32_t row = is_multiplier || fixes == j ? fixes : constraint_on(j);
    eliminations[j] = {row, is_multiplier, row < 0 ? T{0} : values[A.find(row, j)]};
  }
};

struct FreeDiagonal {
  double count = 0;
  double sizes = 0;
  double scaled_sizes = 0;

  constexpr void operator+=(const FreeDiagonal& other) {
    count += other.count;
    sizes += other.sizes;
    scaled_sizes += other.scaled_sizes;
  }
};

/// Over rows.
template <class T>
struct MeasureFreeDiagonal {
  using Sums = FreeDiagonal;
  SortedRows A;
  SortedValues<T> values;
  const Elimination<T>* eliminations;
  const double* scales;

  KRYLITH_PORTABLE void operator()(std::int64_t i, Sums& sums) const {
    const double size = magnitude(values[A.find(i, i)]);
    if (eliminations[i].is_free()) sums += {1, size, scales[i] * size};
  }
};

/// Over rows: each scale times a common factor, with the sign that makes its diagonal positive.
struct NormaliseScales {
  const structure::RowRole* roles;
  double factor;
  double* scales;

  constexpr void operator()(std::int64_t i) const { scales[i] *= roles[i].sign < 0 ? -factor : factor; }
};

/// Over the entries of the reduced matrix.
template <class T>
struct ReduceEntries {
  SortedRows A;
  SortedValues<T> values;
  const std::int32_t* columns;
  const Elimination<T>* eliminations;
  const double* scales;
  double filler;  ///< the diagonal of a row that is eliminated
  T* reduced;

  KRYLITH_PORTABLE void operator()(std::int32_t i, std::int32_t k) const {
    const std::int32_t j = columns[k];
    const Elimination<T> of_j = eliminations[j];
    // A multiplier in any other equation than its own stays, and shows as an asymmetry.
    const bool stays = of_j.is_multiplier ? of_j.row != i && i != j : of_j.is_free() && eliminations[i].is_free();
    const T value = values[columns == A.columns ? k : A.find(i, j)];
    reduced[k] = stays ? static_cast<T>(scales[i] * wide(value)) : T{static_cast<Real<T>>(i == j ? filler : 0)};
  }
};

/// Over unknowns: the fixed ones from the right-hand side b, and zeros for the multipliers, or for all the others.
template <class T>
struct SetFixedUnknowns {
  const Elimination<T>* eliminations;
  const T* b;
  bool keeps_free;
  T* x;

  KRYLITH_PORTABLE void operator()(std::int64_t j) const {
    const Elimination<T> own = eliminations[j];
    if (!own.is_free() || !keeps_free) x[j] = own.is_free() || own.is_multiplier ? T{0} : b[own.row] / own.pivot;
  }
};

/// Over rows, given the product of A with the fixed unknowns.
template <class T>
struct ReduceRightHandSide {
  const Elimination<T>* eliminations;
  const double* scales;
  const T* product;
  T* b;

  KRYLITH_PORTABLE void operator()(std::int64_t i) const {
    b[i] = eliminations[i].is_free() ? static_cast<T>(scales[i] * wide(b[i] - product[i])) : T{0};
  }
};

/// Over unknowns, given the product of A with all the others.
template <class T>
struct SetMultipliers {
  const Elimination<T>* eliminations;
  const T* b;
  const T* product;
  T* x;

  KRYLITH_PORTABLE void operator()(std::int64_t j) const {
    const Elimination<T> own = eliminations[j];
    if (own.is_multiplier) x[j] = (b[own.row] - product[own.row]) / own.pivot;
  }
};

}  // namespace krylith::detail
