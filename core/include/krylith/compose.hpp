#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "krylith/operator.hpp"

// Operators made of others: matrices, preconditioners, solvers or your own. No entries are computed. The result applies
// its parts in turn, keeps them alive, has a transpose if they do, and passes `refresh` on to them.

namespace krylith {

/// A (B x).
template <Scalar T>
Operator<T> operator*(const Operator<T>& A, const Operator<T>& B);

template <Scalar T>
Operator<T> operator*(std::type_identity_t<T> alpha, const Operator<T>& A);

/// A x + B x.
template <Scalar T>
Operator<T> operator+(const Operator<T>& A, const Operator<T>& B);

template <Scalar T>
Operator<T> operator-(const Operator<T>& A) {
  return T{-1} * A;
}

template <Scalar T>
Operator<T> operator-(const Operator<T>& A, const Operator<T>& B) {
  return A + -B;
}

/// The conjugate transpose, which for a real A is the transpose.
template <Scalar T>
Operator<T> adjoint(const Operator<T>& A);

/// Rows of blocks, such as {{A, B}, {{}, C}}, where {} is zero. Each row and each column needs at least one block.
template <Scalar T>
Operator<T> block_operator(const std::vector<std::vector<std::optional<Operator<T>>>>& blocks);

}  // namespace krylith
