#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/memory/host_capacity.hpp"
#include "formats/packed/product.hpp"
#include "formats/through_csr.hpp"
#include "formats/tiles/product.hpp"

namespace krylith::detail {

/// A copy of a matrix's values in some encoding. All that `apply` multiplies by comes from the copy. What only solvers
/// and preconditioners ask for is passed on to the matrix itself.
template <class T>
class PackedImpl : public OperatorImpl<T> {
 public:
  explicit PackedImpl(const Sparse<Public<T>>& A) : OperatorImpl<T>(A.executor(), A.rows(), A.cols()), A_(A) {}

  /// Null unless A is one.
  static const PackedImpl* behind(const OperatorImpl<T>& A) { return dynamic_cast<const PackedImpl*>(&A); }

  const Sparse<Public<T>>& matrix() const { return A_; }
  const SparseImpl<T>& original() const { return sparse_impl(A_); }
  virtual std::int64_t bytes() const = 0;
  std::string describe() const;

  // The whole matrix, if it is in that encoding with nothing held apart. It is valid until the next refresh.
  virtual std::optional<packed::Diagonals<T>> as_diagonals() const { return std::nullopt; }
  virtual std::optional<tiles::TiledMatrix<T>> as_tiles() const { return std::nullopt; }

  /// Whether the matrix still has the values that were packed. It reads them all, and waits for the executor.
  bool is_current() const { return checksum_ == checksum(); }

  std::string_view name() const final { return "packed"; }
  const OperatorImpl<T>* for_apply() const final;
  const OperatorImpl<T>* for_solve() const final {
    return is_current() ? this : static_cast<const OperatorImpl<T>*>(&original());
  }
  const OperatorImpl<T>* in_form(Form form) const final;
  const OperatorImpl<T>* for_columns(std::int64_t columns) const override {
    // Each column costs it two vectors more: for dots that it can't fuse, or for its slower reads of x.
    const std::int64_t dots = 2 * this->rows() * std::int64_t{sizeof(T)};
    return original().bytes() + columns * dots < columns * bytes() ? &original() : nullptr;
  }
  const Entries<T>* entries() const final { return &original(); }
  bool multiply_precisely(const Product<T, Precise<T>>& product) const final {
    return original().multiply_precisely(product);
  }
  void refresh() final {
    A_.refresh();
    store();
  }

  /// Packs the values that the matrix has now.
  void store();

 private:
  virtual void store_values() = 0;

  /// The entries that were stored, and their values in that order.
  virtual AnyCsrPattern stored_pattern() const = 0;
  virtual Array<Public<T>> stored_values() const = 0;

  virtual std::string encoding() const = 0;
  virtual std::string reason() const = 0;

  std::uint64_t checksum() const;
  void require_stored() const;

  /// The packed values transposed or conjugated. Each form is made, and later renewed, only when it is asked for.
  struct FormCopy {
    std::optional<GatheredCsr<Public<T>>> csr;
    bool is_current = false;
  };

  Sparse<Public<T>> A_;
  std::optional<std::uint64_t> checksum_;  ///< none while the values are half stored
  mutable std::mutex forms_mutex_;
  mutable std::array<std::array<FormCopy, 2>, 2> forms_;  ///< [transposed][conjugated]
};

template <class T>
using PackedPtr = std::shared_ptr<PackedImpl<T>>;

/// Linux would grant the memory and then kill the process. The matrix, its copy and the vectors must all fit.
template <Scalar T>
bool has_room_to_pack(const Sparse<T>& A) {
  return A.executor().is_gpu() || 4 * static_cast<double>(sparse_impl(A).bytes()) <= host_capacity();
}

/// A packed copy for a solver's own use, or null if CSR is the best there is. It takes room for values of any kind at
/// once, so that `refresh` allocates only if tiles lose their symmetry.
template <Scalar T>
PackedPtr<Native<T>> pack_for_solver(const Sparse<T>& A, bool only_diagonals);

/// The same for an operator that will make thousands of products. Null too if A is so small that it would gain little.
template <Scalar T>
PackedPtr<Native<T>> pack_for_many_products(const Sparse<T>& A);

/// A packed copy with no room to spare, or null unless the whole matrix lies on diagonals.
PackedPtr<float> pack_diagonals(const Sparse<float>& A);

}  // namespace krylith::detail
