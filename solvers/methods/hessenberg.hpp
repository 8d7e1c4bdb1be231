#pragma once

#include <cstdint>

#include "core/numbers/number.hpp"

namespace krylith::detail {

/// GMRES's small least-squares problem, min |beta e_0 - H y|, kept triangular by Givens rotations as H grows.
/// It is a view of scalars on the executor: one record a column, of its right-hand side, its rotation, its entries and
/// its direction.
template <class W>
class Hessenberg {
 public:
  static constexpr std::int64_t scalars_for(std::int64_t columns) { return columns * (columns + 1) + 3 * columns; }

  constexpr explicit Hessenberg(W* scalars) : scalars_(scalars) {}

  /// Entries 0 to j of column j.
  constexpr W* column(int j) const { return record(j) + 3; }

  /// The vector whose product gave column j, by its coordinates 0 to j in the basis.
  constexpr W* direction(int j) const { return column(j) + j + 1; }

  /// The rotated right-hand side, and after `solve` the solution. With j columns, |g(j)| is the least residual.
  constexpr W& g(int j) const { return record(j)[0]; }

  /// Takes in column j, whose entry below the diagonal is `below`. Returns false if, to within `tolerance`, it depends
  /// on the columns before it.
  KRYLITH_PORTABLE bool append(int j, double below, double tolerance) const {
    W* h = column(j);
    W last = h[0];
    double above = 0;
    for (int k = 0; k < j; ++k) {
      const W next = h[k + 1];
      const W rotated = conj(cosine(k)) * last + real(sine(k)) * next;
      last = cosine(k) * next - real(sine(k)) * last;
      h[k] = rotated;
      above += squared(rotated);
    }
    const double diagonal = std::hypot(magnitude(last), below);
    if (diagonal <= tolerance * std::sqrt(above)) return false;

    h[j] = diagonal;
    cosine(j) = last / diagonal;
    sine(j) = below / diagonal;
    g(j + 1) = -real(sine(j)) * g(j);
    g(j) = conj(cosine(j)) * g(j);
    return true;
  }

  /// Finds the best combination of the directions, and leaves it in g.
  KRYLITH_PORTABLE void solve(int columns) const {
    for (int j = columns - 1; j >= 0; --j) {
      W sum = g(j);
      for (int k = j + 1; k < columns; ++k) sum -= column(k)[j] * g(k);
      g(j) = sum / real(column(j)[j]);
    }
  }

  /// Replaces that combination by its coordinates in the basis.
  KRYLITH_PORTABLE void express_in_basis(int columns) const {
    for (int j = 0; j < columns; ++j) {
      W sum = 0;
      for (int k = j; k < columns; ++k) sum += direction(k)[j] * g(k);
      g(j) = sum;
    }
  }

 private:
  constexpr W* record(int j) const { return scalars_ + scalars_for(j); }
  constexpr W& cosine(int j) const { return record(j)[1]; }
  constexpr W& sine(int j) const { return record(j)[2]; }

  W* scalars_;
};

}  // namespace krylith::detail
