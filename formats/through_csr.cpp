#include "core/instantiate.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/sparse_impl.hpp"
#include "krylith/csr.hpp"

namespace krylith::detail {
namespace {

template <class T>
class ThroughCsr final : public SparseImpl<T> {
 public:
  using Values = SparseImpl<T>::Values;

  template <class I>
  ThroughCsr(Structure structure, const Values& values, const CsrPattern<I>& pattern, bool conjugated)
      : SparseImpl<T>(std::move(structure), values),
        pattern_(pattern),
        conjugated_(conjugated),
        gathers_(conjugated || pattern.sources),
        csr_(csr_around(pattern, gathers_ ? Values::uninitialized(values.executor(), pattern.nnz()) : values)) {}

  AnyCsrPattern pattern() const override { return pattern_; }

  void multiply(const Product<T>& product) const override { csr()->multiply(product); }
  void multiply_block(const BlockProduct<T>& product) const override { csr()->multiply_block(product); }
  const OperatorImpl<T>* for_columns(std::int64_t /*columns*/) const override { return this; }
  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    // A kernel may decline, and the gather would then be done twice.
    return gathers_ ? 0 : csr()->multiply_with_dots(product, dots);
  }
  bool multiply_precisely(const Product<T, Precise<T>>& product) const override {
    return csr()->multiply_precisely(product);
  }
  void copy_diagonal(T* diagonal) const override { csr()->copy_diagonal(diagonal); }
  Profile profile() const override { return csr()->profile(); }
  RowStatistics weigh_rows(double* weights) const override { return csr()->weigh_rows(weights); }

 private:
  /// Keeps other threads from gathering until the end of the expression that uses it.
  struct Lease {
    std::unique_lock<std::mutex> lock;
    const SparseImpl<T>* matrix;

    const SparseImpl<T>* operator->() const { return matrix; }
  };

  Lease csr() const {
    if (!gathers_) return {{}, &sparse_impl(csr_)};
    Lease lease{std::unique_lock(mutex_), &sparse_impl(csr_)};
    Values copy = csr_.values();
    std::visit([&](const auto& typed) { gather_into(this->values(), typed.sources, copy, conjugated_); }, pattern_);
    return lease;
  }

  AnyCsrPattern pattern_;
  bool conjugated_;
  bool gathers_;
  Sparse<Public<T>> csr_;
  mutable std::mutex mutex_;
};

}  // namespace

template <Scalar T>
SparsePtr<Native<T>> make_through_csr(Structure structure, const Array<T>& values, const AnyCsrPattern& pattern,
                                      bool conjugated) {
  return std::visit(
      [&](const auto& typed) {
        return std::make_shared<ThroughCsr<Native<T>>>(std::move(structure), values, typed, conjugated);
      },
      pattern);
}

#define KRYLITH_INSTANTIATE(T) \
  template SparsePtr<Native<T>> make_through_csr(Structure, const Array<T>&, const AnyCsrPattern&, bool);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
