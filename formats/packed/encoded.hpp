#pragma once

#include <mutex>

#include "core/backend.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/packed/packed_impl.hpp"
#include "formats/packed/product.hpp"
#include "formats/packed/slot_values.hpp"

namespace krylith::detail::packed {

/// A matrix as regular entries in a layout, plus the remainder as a small CSR matrix, whose kernels cope with any rows.
template <class T>
class Encoded final : public PackedImpl<T> {
 public:
  Encoded(const Sparse<Public<T>>& A, CanonicalPattern source, Encoding encoding, Room room)
      : PackedImpl<T>(A),
        source_(std::move(source)),
        encoding_(std::move(encoding)),
        slots_(A.executor(), encoding_.regular.layout, room),
        remainder_(csr_around(encoding_.remainder.pattern,
                              Array<Public<T>>::uninitialized(A.executor(), encoding_.remainder.pattern.nnz()))),
        remainder_sums_(Array<T>::uninitialized(A.executor(), remainder_.rows())) {}

  std::int64_t bytes() const override {
    const std::int64_t remainder_rows = remainder_.rows() * std::int64_t{sizeof(std::int32_t)} +
                                        encoding_.remainder.marks.size() * std::int64_t{sizeof(RemainderMarks)};
    return slots_.bytes() + encoding_.regular.index_bytes() + remainder_.bytes() + remainder_rows;
  }

  bool lost_its_mirror() const { return mirror_of(slots_.layout()) != mirror_of(encoding_.regular.layout); }

  std::optional<Diagonals<T>> as_diagonals() const override {
    const auto* layout = std::get_if<DiagonalLayout>(&slots_.layout());
    if (layout == nullptr || remainder_.rows() > 0) return std::nullopt;
    return Diagonals<T>{*layout, slots_.values()};
  }

  void multiply(const Product<T>& product) const override { multiply_column(product, {}); }

  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    const bool fuses =
        this->executor().is_gpu() || (is_vectorised(product.x.stride) && dots.capacity >= cpu::max_chunks);
    return fuses ? multiply_column(product, dots) : 0;
  }

  void multiply_block(const BlockProduct<T>& product) const override {
    if (this->executor().is_gpu()) return OperatorImpl<T>::multiply_block(product);
    auto remainder_sums = Array<T>::uninitialized(this->executor(), remainder_.rows() * product.columns);
    const Block<T> sums{remainder_sums.data(), {.row = 1, .col = remainder_.rows()}};
    if (remainder_.rows() > 0) sparse_impl(remainder_).multiply_block({product.x, sums, product.columns, 1, 0});
    finish_on_host(product, as_remainder(remainder_sums), {});
  }

 private:
  bool is_vectorised(std::int64_t x_stride) const { return x_stride == 1 && !is_reference(this->executor()); }

  RemainderSums<T> as_remainder(const Array<T>& sums) const {
    return {remainder_.rows(), encoding_.remainder.rows.data(), encoding_.remainder.marks.data(), sums.data()};
  }

  int multiply_column(const Product<T>& product, const FusedDots<T>& dots) const {
    std::unique_lock lock(remainder_sums_mutex_, std::defer_lock);
    if (remainder_.rows() > 0) {
      lock.lock();
      sparse_impl(remainder_).multiply({.x = product.x, .y = {remainder_sums_.data()}, .control = product.control});
    }
    const RemainderSums<T> remainder = as_remainder(remainder_sums_);
    if constexpr (has_cuda) {
      const Executor& exec = this->executor();
      if (exec.is_gpu()) return multiply_on_gpu(exec, slots_.layout(), slots_.values(), remainder, product, dots);
    }
    const BlockProduct<T> block{{product.x.data, {.row = product.x.stride}},
                                {product.y.data, {.row = product.y.stride}},
                                1,
                                product.alpha,
                                product.beta};
    return finish_on_host(block, remainder, dots);
  }

  /// Multiplies by the regular entries, and adds the sums of the remainder.
  int finish_on_host(const BlockProduct<T>& product, const RemainderSums<T>& remainder,
                     const FusedDots<T>& dots) const {
    const Executor& exec = this->executor();
    if (is_vectorised(product.x.strides.row)) {
      return multiply_on_cpu(exec, slots_.layout(), slots_.values(), remainder, product, dots);
    }
    const auto multiply_rows = [&](const auto& layout) {
      slots_.values().visit([&](const auto& values) {
        cpu::for_each(exec, layout.rows, [=](std::int64_t i) { multiply_row(layout, values, product, i); });
      });
    };
    std::visit(multiply_rows, slots_.layout());
    cpu::for_each(exec, remainder.count, [=](std::int64_t r) {
      for (std::int64_t c = 0; c < product.columns; ++c) remainder.add_to(product, r, c);
    });
    return 0;
  }

  void store_values() override {
    const SortedValues<T> from = source_.values(as_native(this->original().values().data()));
    slots_.store(source_.rows(), from);
    for_each(
        this->executor(), remainder_.nnz(),
        StoreRemainder<T>{from, encoding_.remainder.pattern.sources->data(), as_native(remainder_.values().data())});
  }

  AnyCsrPattern stored_pattern() const override { return source_.pattern(); }

  Array<Public<T>> stored_values() const override {
    auto values = Array<Public<T>>::uninitialized(this->executor(), source_.pattern().nnz());
    T* const to = as_native(values.data());
    slots_.load(source_.rows(), to);
    for_each(this->executor(), remainder_.nnz(),
             Scatter<T>{as_native(remainder_.values().data()), encoding_.remainder.pattern.sources->data(), to});
    return values;
  }

  std::string encoding() const override { return name_of(slots_.layout(), slots_.values().storage); }
  std::string reason() const override { return reason_for(encoding_); }

  CanonicalPattern source_;
  Encoding encoding_;
  SlotValues<T> slots_;
  Csr<Public<T>> remainder_;
  mutable Array<T> remainder_sums_;
  mutable std::mutex remainder_sums_mutex_;
};

}  // namespace krylith::detail::packed
