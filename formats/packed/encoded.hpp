#pragma once

#include "core/backend.hpp"
#include "formats/packed/packed_impl.hpp"
#include "formats/packed/remainder_matrix.hpp"

namespace krylith::detail::packed {

/// A matrix as regular entries in a layout, plus a remainder.
template <class T>
class Encoded final : public PackedImpl<T> {
 public:
  Encoded(const Sparse<Public<T>>& A, CanonicalPattern source, Encoding encoding, Room room)
      : PackedImpl<T>(A),
        source_(std::move(source)),
        encoding_(std::move(encoding)),
        slots_(A.executor(), encoding_.regular.layout, room),
        remainder_(encoding_.remainder, A.executor().is_gpu() ? 1 : columns_a_pass) {}

  std::int64_t bytes() const override { return slots_.bytes() + encoding_.regular.index_bytes() + remainder_.bytes(); }

  bool lost_its_mirror() const { return mirror_of(slots_.layout()) != mirror_of(encoding_.regular.layout); }

  std::optional<Diagonals<T>> as_diagonals() const override {
    const auto* layout = std::get_if<DiagonalLayout>(&slots_.layout());
    if (layout == nullptr || remainder_.nnz() > 0) return std::nullopt;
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
    for (std::int64_t first = 0; first < product.columns; first += columns_a_pass) {
      const BlockProduct<T> some = product.some_columns(first, columns_a_pass);
      remainder_.with_sums(some.x, some.columns, nullptr,
                           [&](const RemainderSums<T>& sums) { return finish_on_host(some, sums, {}); });
    }
  }

 private:
  bool is_vectorised(std::int64_t x_stride) const { return x_stride == 1 && !is_reference(this->executor()); }

  int multiply_column(const Product<T>& product, const FusedDots<T>& dots) const {
    const auto block = BlockProduct<T>::of(product);
    return remainder_.with_sums(block.x, 1, product.control, [&](const RemainderSums<T>& sums) {
      if constexpr (has_cuda) {
        const Executor& exec = this->executor();
        if (exec.is_gpu()) return multiply_on_gpu(exec, slots_.layout(), slots_.values(), sums, product, dots);
      }
      return finish_on_host(block, sums, dots);
    });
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
    remainder_.store(from);
  }

  AnyCsrPattern stored_pattern() const override { return source_.pattern(); }

  Array<Public<T>> stored_values() const override {
    auto values = Array<Public<T>>::uninitialized(this->executor(), source_.pattern().nnz());
    T* const to = as_native(values.data());
    slots_.load(source_.rows(), to);
    remainder_.load(to);
    return values;
  }

  std::string encoding() const override { return name_of(slots_.layout(), slots_.values().storage); }
  std::string reason() const override { return reason_for(encoding_); }

  CanonicalPattern source_;
  Encoding encoding_;
  SlotValues<T> slots_;
  RemainderMatrix<T> remainder_;
};

}  // namespace krylith::detail::packed
