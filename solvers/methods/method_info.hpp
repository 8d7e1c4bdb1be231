#pragma once

#include <string_view>

namespace krylith::detail {

/// What a method needs and does, for the code that chooses it, drives it and explains its failures.
struct MethodInfo {
  std::string_view name;

  /// Such a method is never given A with its rows scaled. It sums its residual's equilibrated norm instead, by
  /// Row::balanced_square.
  bool needs_hermitian = false;

  bool needs_symmetric = false;  ///< A^T = A, without a conjugate; the same holds for such a method

  bool error_always_falls = false;  ///< at every iteration, even when the residual doesn't
  bool is_least_squares = false;
  int products = 1;  ///< with A or its adjoint, in an iteration

  /// What to try if it fails.
  std::string_view advice = "gmres or a stronger preconditioner";

  constexpr bool keeps_rows() const { return needs_hermitian || needs_symmetric; }

  /// How far an iteration raises the degree of its polynomial, which in least squares is one in A^H A.
  constexpr int degree() const { return is_least_squares ? 1 : products; }
};

/// Those that the library's own code asks for.
namespace methods {
extern const MethodInfo* const cg;
extern const MethodInfo* const cocg;
extern const MethodInfo* const bicgstab;
extern const MethodInfo* const gmres;
extern const MethodInfo* const fgmres;
extern const MethodInfo* const minres;
extern const MethodInfo* const idr;
extern const MethodInfo* const lsmr;
extern const MethodInfo* const direct;  ///< complete factors, refined by fgmres or lsmr
}  // namespace methods

/// Null for "auto", and for any other name that isn't a method's.
const MethodInfo* method_named(std::string_view name);

inline std::string_view name_of(const MethodInfo* method) { return method != nullptr ? method->name : "auto"; }

}  // namespace krylith::detail
