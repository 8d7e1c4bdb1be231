#include "formats/through_csr.hpp"

#include "core/instantiate.hpp"

namespace krylith::detail {
namespace {

template <class T>
class ThroughCsr final : public SparseImpl<T> {
 public:
  ThroughCsr(Structure structure, const Array<Public<T>>& values, const AnyCsrPattern& pattern, bool conjugated)
      : SparseImpl<T>(std::move(structure), values),
        conjugated_(conjugated),
        csr_(pattern, conjugated ? nullptr : &values) {}

  AnyCsrPattern pattern() const override { return csr_.pattern(); }

  void multiply(const Product<T>& product) const override { csr()->multiply(product); }
  void multiply_block(const BlockProduct<T>& product) const override { csr()->multiply_block(product); }
  const OperatorImpl<T>* for_columns(std::int64_t /*columns*/) const override { return this; }
  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    // A kernel may decline, and the gather would then be done twice.
    return csr_.shares_values() ? csr()->multiply_with_dots(product, dots) : 0;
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
    if (csr_.shares_values()) return {{}, &csr_.matrix()};
    Lease lease{std::unique_lock(mutex_), &csr_.matrix()};
    csr_.gather(this->values(), conjugated_);
    return lease;
  }

  bool conjugated_;
  mutable GatheredCsr<Public<T>> csr_;
  mutable std::mutex mutex_;
};

}  // namespace

template <Scalar T>
SparsePtr<Native<T>> make_through_csr(Structure structure, const Array<T>& values, const AnyCsrPattern& pattern,
                                      bool conjugated) {
  return std::make_shared<ThroughCsr<Native<T>>>(std::move(structure), values, pattern, conjugated);
}

#define KRYLITH_INSTANTIATE(T) \
  template SparsePtr<Native<T>> make_through_csr(Structure, const Array<T>&, const AnyCsrPattern&, bool);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
