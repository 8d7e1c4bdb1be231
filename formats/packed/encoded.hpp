#pragma once

#include <mutex>

#include "core/backend.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/packed/packed_impl.hpp"
#include "formats/packed/product.hpp"
#include "formats/packed/slot_values.hpp"
#include "formats/packed/wording.hpp"

namespace krylith::detail::packed {

/// A matrix as regular entries in a layout, plus odd ones as a small CSR matrix, whose kernels cope with any rows.
template <class T>
class Encoded final : public PackedImpl<T> {
 public:
  Encoded(const Sparse<Public<T>>& A, CanonicalPattern source, Encoding encoding, Room room)
      : PackedImpl<T>(A),
        source_(std::move(source)),
        encoding_(std::move(encoding)),
        slots_(A.executor(), encoding_.regular.layout, room),
        odd_(csr_around(encoding_.odd.pattern,
                        Array<Public<T>>::uninitialized(A.executor(), encoding_.odd.pattern.nnz()))),
        odd_sums_(Array<T>::uninitialized(A.executor(), odd_.rows())) {}

  std::int64_t bytes() const override {
    const std::int64_t odd_rows =
        odd_.rows() * std::int64_t{sizeof(std::int32_t)} + encoding_.odd.marks.size() * std::int64_t{sizeof(OddMarks)};
    return slots_.bytes() + encoding_.regular.index_bytes() + odd_.bytes() + odd_rows;
  }

  bool lost_its_mirror() const { return mirror_of(slots_.layout()) != mirror_of(encoding_.regular.layout); }

  std::optional<Diagonals<T>> as_diagonals() const override {
    const auto* layout = std::get_if<DiagonalLayout>(&slots_.layout());
    if (layout == nullptr || odd_.rows() > 0) return std::nullopt;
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
    auto odd_sums = Array<T>::uninitialized(this->executor(), odd_.rows() * product.columns);
    const Block<T> sums{odd_sums.data(), {.row = 1, .col = odd_.rows()}};
    if (odd_.rows() > 0) sparse_impl(odd_).multiply_block({product.x, sums, product.columns, 1, 0});
    finish_on_host(product, as_odd_sums(odd_sums), {});
  }

 private:
  bool is_vectorised(std::int64_t x_stride) const { return x_stride == 1 && !is_reference(this->executor()); }

  OddSums<T> as_odd_sums(const Array<T>& sums) const {
    return {odd_.rows(), encoding_.odd.rows.data(), encoding_.odd.marks.data(), sums.data()};
  }

  int multiply_column(const Product<T>& product, const FusedDots<T>& dots) const {
    std::unique_lock lock(odd_sums_mutex_, std::defer_lock);
    if (odd_.rows() > 0) {
      lock.lock();
      sparse_impl(odd_).multiply({.x = product.x, .y = {odd_sums_.data()}, .control = product.control});
    }
    const OddSums<T> odd = as_odd_sums(odd_sums_);
    if constexpr (has_cuda) {
      const Executor& exec = this->executor();
      if (exec.is_gpu()) return multiply_on_gpu(exec, slots_.layout(), slots_.values(), odd, product, dots);
    }
    const BlockProduct<T> block{{product.x.data, {.row = product.x.stride}},
                                {product.y.data, {.row = product.y.stride}},
                                1,
                                product.alpha,
                                product.beta};
    return finish_on_host(block, odd, dots);
  }

  /// Multiplies by the regular entries, and adds the sums of the odd ones.
  int finish_on_host(const BlockProduct<T>& product, const OddSums<T>& odd, const FusedDots<T>& dots) const {
    const Executor& exec = this->executor();
    if (is_vectorised(product.x.strides.row)) {
      return multiply_on_cpu(exec, slots_.layout(), slots_.values(), odd, product, dots);
    }
    const auto multiply_rows = [&]<class Layout>(const Layout& layout) {
      slots_.values().visit([&]<class Values>(const Values& values) {
        cpu::for_each(exec, layout.rows, MultiplyRows<T, Layout, Values>{layout, values, product});
      });
    };
    std::visit(multiply_rows, slots_.layout());
    cpu::for_each(exec, odd.count, AddOddSums<T>{odd, product});
    return 0;
  }

  void store_values() override {
    const SortedValues<T> from = source_.values(as_native(this->original().values().data()));
    slots_.store(source_.rows(), from);
    for_each(this->executor(), odd_.nnz(),
             StoreOdd<T>{from, encoding_.odd.pattern.sources->data(), as_native(odd_.values().data())});
  }

  AnyCsrPattern stored_pattern() const override { return source_.pattern(); }

  Array<Public<T>> stored_values() const override {
    auto values = Array<Public<T>>::uninitialized(this->executor(), source_.pattern().nnz());
    T* const to = as_native(values.data());
    slots_.load(source_.rows(), to);
    for_each(this->executor(), odd_.nnz(),
             Scatter<T>{as_native(odd_.values().data()), encoding_.odd.pattern.sources->data(), to});
    return values;
  }

  std::string encoding() const override { return name_of(slots_.layout(), slots_.values().storage); }
  std::string reason() const override { return reason_for(encoding_); }

  CanonicalPattern source_;
  Encoding encoding_;
  SlotValues<T> slots_;
  Csr<Public<T>> odd_;
  mutable Array<T> odd_sums_;
  mutable std::mutex odd_sums_mutex_;
};

}  // namespace krylith::detail::packed
