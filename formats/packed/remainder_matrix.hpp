#pragma once

#include <mutex>

#include "formats/conversion/moves.hpp"
#include "formats/packed/product.hpp"
#include "formats/packed/slot_values.hpp"
#include "formats/sparse_impl.hpp"

namespace krylith::detail::packed {

/// The remainder with its values, as a small CSR matrix, whose kernels cope with any rows.
template <class T>
class RemainderMatrix {
 public:
  /// With room for the sums of so many columns.
  RemainderMatrix(Remainder remainder, std::int64_t columns)
      : remainder_(std::move(remainder)),
        csr_(csr_around(remainder_.pattern, Array<Public<T>>::uninitialized(executor(), remainder_.pattern.nnz()))),
        sums_(Array<T>::uninitialized(executor(), csr_.rows() * columns)) {}

  std::int64_t nnz() const { return csr_.nnz(); }
  std::int64_t bytes() const {
    return csr_.bytes() + csr_.rows() * std::int64_t{sizeof(std::int32_t)} +
           remainder_.marks.size() * std::int64_t{sizeof(RemainderMarks)};
  }

  void store(const SortedValues<T>& from) {
    for_each(executor(), nnz(),
             StoreRemainder<T>{from, remainder_.pattern.sources->data(), as_native(csr_.values().data())});
  }

  /// The reverse.
  void load(T* to) const {
    for_each(executor(), nnz(), Scatter<T>{as_native(csr_.values().data()), remainder_.pattern.sources->data(), to});
  }

  /// Returns use(sums), given its product with the columns of x. Threads take turns.
  template <class Use>
  int with_sums(Block<const T> x, std::int64_t columns, const Control* control, const Use& use) const {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (nnz() > 0) lock.lock();
    for (std::int64_t c = 0; c < columns && nnz() > 0; ++c) {
      sparse_impl(csr_).multiply({.x = x.column(c), .y = {sums_.data() + c * csr_.rows()}, .control = control});
    }
    return use(RemainderSums<T>{csr_.rows(), remainder_.rows.data(), remainder_.marks.data(), sums_.data()});
  }

 private:
  const Executor& executor() const { return remainder_.rows.executor(); }

  Remainder remainder_;
  Csr<Public<T>> csr_;
  mutable Array<T> sums_;
  mutable std::mutex mutex_;
};

}  // namespace krylith::detail::packed
