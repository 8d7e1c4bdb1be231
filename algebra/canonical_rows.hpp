#pragma once

#include <string_view>

#include "core/loops/loops.hpp"
#include "core/ranks/ghosts.hpp"
#include "formats/conversion/canonical.hpp"
#include "formats/sparse_impl.hpp"

namespace krylith::detail {

/// Over entries: a copy in another precision, times a factor.
template <class T, class To>
struct TakeValues {
  SortedValues<T> from;
  To* to;
  double factor;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const {
    to[k] = static_cast<To>(factor * wide(from[static_cast<std::int32_t>(k)]));
  }
};

/// Refreshes the matrix that holds A's entries, but not a packed copy in front of it.
template <class T>
void refresh_entries(const OperatorImpl<T>& A) {
  if (const auto* matrix = dynamic_cast<const SparseImpl<T>*>(A.entries()))
    const_cast<SparseImpl<T>*>(matrix)->refresh();
}

/// The caller's matrix, in any format, as rows that are sorted and have no repeats. It shares whatever is so already.
template <class T>
class CanonicalRows {
 public:
  /// Throws, in the name of `user`, if A is no matrix or too large. With `ghosts`, it is one rank's rows.
  CanonicalRows(const Operator<Public<T>>& A, std::string_view user, Ghosts ghosts = {});

  /// Whether A is a matrix, and small enough.
  static bool takes(const OperatorImpl<T>& A);

  /// Recomputes the values, if the matrix is one of the algebra's results.
  void refresh() { refresh_entries(impl(owner_)); }

  const Executor& executor() const { return source_.executor(); }
  const SparseImpl<T>& matrix() const { return matrix_; }
  const CsrPattern32& pattern() const { return source_.pattern(); }
  const Ghosts& ghosts() const { return ghosts_; }
  SortedRows rows() const { return source_.rows(); }

  /// They follow the matrix's own.
  SortedValues<T> values() const { return source_.values(as_native(matrix_.values().data())); }

  /// The present values side by side: the matrix's own array if it can be, or else a copy.
  Array<Public<T>> values_in_order() const { return source_.values_in_order(matrix_.values()); }

  /// The same for others that are stored as the matrix's are.
  Array<Public<T>> in_order(const Array<Public<T>>& stored) const { return source_.values_in_order(stored); }

  template <class To>
  void copy_values(To* to, double factor = 1) const {
    for_each(executor(), pattern().nnz(), TakeValues<T, To>{values(), to, factor});
  }

 private:
  Operator<Public<T>> owner_;
  const SparseImpl<T>& matrix_;
  CanonicalPattern source_;
  Ghosts ghosts_;
};

}  // namespace krylith::detail
