#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/operator/operator_impl.hpp"
#include "formats/conversion/pattern.hpp"
#include "krylith/csr.hpp"
#include "krylith/format.hpp"

namespace krylith::detail {

/// What a matrix knows of itself, apart from its values.
struct Structure {
  Format format;
  std::string description;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;

  /// The arrays that its kernels point into.
  std::vector<std::variant<Array<std::int32_t>, Array<std::int64_t>>> indices;

  /// For a format that fills in zeros: a bit for each value, set if it is an entry.
  std::optional<Indices> entry_bits = std::nullopt;

  /// For a format that lists the row of each entry.
  std::optional<Indices> row_indices = std::nullopt;

  std::int64_t bytes() const;

  /// The part of that which no product reads.
  std::int64_t idle_bytes() const;
};

/// What stands behind a matrix of any format.
template <class T>
class SparseImpl : public OperatorImpl<T>, public Entries<T> {
 public:
  using Values = Array<Public<T>>;

  SparseImpl(Structure structure, Values values)
      : OperatorImpl<T>(values.executor(), structure.rows, structure.cols),
        structure_(std::move(structure)),
        values_(std::move(values)) {}

  const Structure& structure() const { return structure_; }
  const Values& values() const { return values_; }
  std::int64_t bytes() const { return structure_.bytes() + values_.size() * std::int64_t{sizeof(T)}; }

  /// Every value that a product multiplies, and where it lies.
  virtual AnyCsrPattern pattern() const = 0;

  std::string_view name() const final { return to_string(structure_.format); }
  const Entries<T>* entries() const final { return this; }
  std::int64_t count() const final { return structure_.nnz; }
  const OperatorImpl<T>* in_form(Form form) const final;

 private:
  Structure structure_;
  Values values_;

  mutable std::mutex forms_mutex_;
  mutable std::array<std::array<std::shared_ptr<const SparseImpl>, 2>, 2> forms_;  ///< [transposed][conjugated]
};

template <class T>
using SparsePtr = std::shared_ptr<SparseImpl<T>>;

template <Scalar T>
const SparseImpl<Native<T>>& sparse_impl(const Sparse<T>& A) {
  return Access::impl(A);
}

/// It shares the arrays and checks nothing. The values must lie in the order of the entries.
template <class T, class I>
Csr<T, I> csr_around(const CsrPattern<I>& pattern, const Array<T>& values) {
  return Csr<T, I>::from_arrays(pattern.rows, pattern.cols, pattern.offsets, pattern.columns, values, Validate::no);
}

}  // namespace krylith::detail
