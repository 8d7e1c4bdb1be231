#pragma once

#include "core/backend.hpp"
#include "core/ranks/halo.hpp"
#include "formats/csr_impl.hpp"
#include "formats/packed/packed_impl.hpp"
#include "krylith/error.hpp"
#include "preconditioners/amg/columns.hpp"
#include "preconditioners/amg/matrix.hpp"
#include "preconditioners/simple/relaxation.hpp"
#include "preconditioners/split/rows.hpp"

namespace krylith::detail::multigrid {

// What the cycle does with row i of a product, beside Relax.

template <class V>
struct StoreResidual {
  const V* b;
  V* residual;

  KRYLITH_PORTABLE void operator()(std::int64_t i, V product) const { residual[i] = b[i] - product; }
};

/// A level's right-hand side, and its smoother's first step, from zero.
template <class V, class X = V>
struct FirstStep {
  const V* w;
  V weight;
  X* b;
  X* x;

  KRYLITH_PORTABLE void operator()(std::int64_t i, X b_i) const {
    b[i] = b_i;
    x[i] = weight * (w[i] * b_i);
  }
};

template <class V>
struct Correct {
  V* x;

  KRYLITH_PORTABLE void operator()(std::int64_t i, V correction) const { x[i] += correction; }
};

// These call use(i, (A x)_i) for each row, in the product's own kernel. cuda/amg_cycle.cu lists the uses.

template <class V, class Use>
void multiply_on_gpu(const Executor& exec, const Rows<float>& A, int lanes, const V* x, const Use& use,
                     const Control* control);

template <class V, class Use>
void multiply_on_gpu(const Executor& exec, const packed::Diagonals<float>& A, const V* x, const Use& use,
                     const Control* control);

template <class V, class Use>
void multiply_on_gpu(const Executor& exec, const tiles::TiledMatrix<float>& A, const V* x, const Use& use,
                     const Control* control);

/// Only these uses are compiled for packed matrices, since P and R are never packed. Several columns gain more from
/// CSR.
template <class V, class Use>
concept follows_square_product =
    std::floating_point<V> && (std::same_as<Use, Relax<V>> || std::same_as<Use, StoreResidual<V>>);

/// A matrix of the cycle: floats in CSR, perhaps with a packed copy. The vectors may be wider. Over ranks they
/// need room for its ghosts, which a product fills in.
class CycleMatrix {
 public:
  explicit CycleMatrix(const Matrix<float>& A) : csr_(A.csr()), ghosts_(A.ghosts) {}

  std::int64_t rows() const { return csr_.rows(); }
  std::int64_t cols() const { return csr_.cols(); }
  bool is_split() const { return ghosts_.is_split(); }
  Array<float> values() { return csr_.values(); }
  std::int64_t value_bytes() const {
    return csr_.nnz() * std::int64_t{sizeof(float)} + (packed_ ? packed_->bytes() : 0);
  }

  /// On the CPU, a packed product takes vectors of the matrix's own type.
  template <class V>
  static bool can_use_packed(const Executor& exec) {
    return exec.is_gpu() || (std::is_same_v<V, float> && !is_reference(exec));
  }

  // Each of these tries only once.

  void pack_if_on_diagonals() {
    if (!std::exchange(has_tried_diagonals_, true)) packed_ = pack_diagonals(csr_);
  }

  void pack() {
    if (packed_ || std::exchange(has_tried_packing_, true)) return;
    const PackedPtr<float> packed = pack_for_many_products(csr_);
    if (packed && (!csr_.executor().is_gpu() || packed->as_diagonals() || packed->as_tiles())) packed_ = packed;
  }

  void unpack() {
    packed_.reset();
    if (transposed_) transposed_->unpack();
  }

  /// After its values have changed.
  void refresh() {
    try {
      if (packed_) packed_->refresh();
    } catch (const OutOfMemory&) {
      unpack();
    }
    transposed_.reset();
  }

  /// A copy, made at its first use, and packed if this is.
  const CycleMatrix& transposed() {
    if (!transposed_)
      transposed_ = std::make_unique<CycleMatrix>(structure::transposed(
          Matrix<float>{{rows(), cols(), csr_.row_offsets(), csr_.columns()}, csr_.values(), false, ghosts_}));
    if (packed_) has_tried_packing_ ? transposed_->pack() : transposed_->pack_if_on_diagonals();
    return *transposed_;
  }

  /// Enqueues use(i, (A x)_i) for each row. A product that can't do so itself goes through `spare`.
  template <class V, class Use>
  void multiply(V* x, const Use& use, V* spare, const Control* control) const {
    if constexpr (std::floating_point<V>) {
      if (is_split()) halo<V>().extend(x, ghosts_.owners().count());
    }
    if (rows() > 0) multiply_here<V>(x, use, spare, control);
  }

 private:
  template <class V>
  Halo<V>& halo() const {
    auto& made = std::get<std::optional<Halo<V>>>(halos_);
    return made ? *made : made.emplace(csr_.executor(), ghosts_.routes());
  }

  template <class V, class Use>
  void multiply_here(const V* x, const Use& use, V* spare, const Control* control) const {
    const Executor& exec = csr_.executor();
    const auto& csr = static_cast<const CsrImpl<float, std::int32_t>&>(sparse_impl(csr_));
    if constexpr (has_cuda) {
      if constexpr (follows_square_product<V, Use>) {
        if (exec.is_gpu() && packed_) {
          if (const auto tiled = packed_->as_tiles()) return multiply_on_gpu(exec, *tiled, x, use, control);
          return multiply_on_gpu(exec, *packed_->as_diagonals(), x, use, control);
        }
      }
      const bool is_uneven = csr.choice().kernel == Kernel::merge;
      if (exec.is_gpu() && !(is_uneven && std::is_same_v<V, float>))
        return multiply_on_gpu(exec, csr.view(), is_uneven ? max_lanes : csr.choice().lanes, x, use, control);
    }
    if constexpr (std::is_same_v<V, float>) {
      const OperatorImpl<float>& A = packed_ ? static_cast<const OperatorImpl<float>&>(*packed_) : csr;
      A.multiply({.x = {x}, .y = {spare}, .control = control});
      for_each(exec, rows(), UseProduct<V, Use>{spare, use});
    } else {
      cpu::for_each(exec, rows(), [A = csr.view(), x, use](std::int64_t i) {
        V sum{0};
        for_each_in_row(A, i, [&](std::int32_t j, float a) { sum += a * x[j]; });
        use(i, sum);
      });
    }
  }

  Csr<float> csr_;
  Ghosts ghosts_;
  mutable std::tuple<std::optional<Halo<float>>, std::optional<Halo<double>>> halos_;
  PackedPtr<float> packed_;
  bool has_tried_diagonals_ = false;
  bool has_tried_packing_ = false;
  std::unique_ptr<CycleMatrix> transposed_;
};

}  // namespace krylith::detail::multigrid
