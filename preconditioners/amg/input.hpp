#pragma once

#include <optional>

#include "formats/packed/source.hpp"
#include "formats/sparse_impl.hpp"
#include "krylith/amg.hpp"
#include "preconditioners/amg/matrix.hpp"

namespace krylith::detail::multigrid {

/// Throws unless they are possible for a matrix of so many rows.
void check_options(const AmgOptions& options, std::int64_t rows);

/// In double, row by row.
std::optional<Array<double>> near_null_vectors(const AmgOptions& options, const Executor& exec, std::int64_t rows);

/// The caller's matrix, in any format, as sorted real rows in double. It shares whatever is so already.
template <class T>
class RealMatrix {
 public:
  /// A must outlive this. Throws if it is no matrix, or too large.
  explicit RealMatrix(const OperatorImpl<T>& A);

  /// With A's present values. For a complex symmetric A it is Re A + Im A or Re A - Im A, whichever adds up on the
  /// diagonal: if both parts are definite, that is within a factor of 2 of A. For a Hermitian A it is Re A.
  Matrix<double> values() const;

 private:
  const SparseImpl<T>& A_;
  packed::Source source_;
};

}  // namespace krylith::detail::multigrid
