#pragma once

#include "core/ranks/halo.hpp"
#include "distributed/matrix/split_pattern.hpp"
#include "distributed/matrix/steps.hpp"
#include "formats/sparse_impl.hpp"
#include "solvers/operands/split_matrix.hpp"

namespace krylith::detail::distributed {

/// A rank's rows of a square matrix, as its own block and a halo part. A product is the block's, while the ghosts of x
/// travel, and then the halo's.
template <class T>
class SplitCsr final : public SplitMatrix<T>, public std::enable_shared_from_this<SplitCsr<T>> {
 public:
  using Handle = SplitMatrix<T>::Handle;
  using Values = Array<Public<T>>;

  SplitCsr(const Partition& rows, SplitPattern pattern, Values values);
  ~SplitCsr() override;

  Ranks& ranks() const { return ghosts_.ranks(); }
  const Partition& partition() const { return ghosts_.owners(); }
  const Routes& routes() const { return ghosts_.routes(); }
  const SplitPattern& pattern() const { return pattern_; }

  /// The caller's, in the order of `pattern().all`.
  const Values& values() const { return values_; }

  std::string_view name() const override { return "csr"; }
  RowDistribution distribution() const override { return partition().distribution(); }
  void multiply(const Product<T>& product) const override { multiply_by(impl(own_), product); }
  const OperatorImpl<T>* for_apply() const override;
  void multiply_adjoint(const Product<T>& product) const override;
  bool multiply_precisely(const Product<T, Precise<T>>& product) const override;
  void refresh() override;

  std::int64_t count() const override { return all_entries_; }
  void copy_diagonal(T* diagonal) const override;
  Profile profile() const override;
  RowStatistics weigh_rows(double* weights) const override;

  Handle own_rows() const override { return csr_around(pattern_.all, values_); }
  const Ghosts& ghosts() const override { return ghosts_; }
  Handle like(const structure::Matrix<Public<T>>& rows) const override;
  Dense<Public<T>> with_ghosts(Column<const T> x) const override;
  std::unique_ptr<MethodMatrix<T>> for_method(const SolveOptions& options, const OperatorImpl<T>& M) const override;

  /// Defined in schwarz/schwarz.cpp.
  Handle schwarz(const SplitMatrix<T>::MakeLocal& make_local, const SolveOptions& options) const override;

 private:
  int lanes() const { return lanes_to_inspect(all_view(), /*has_hubs=*/false); }
  class ForApply;
  class ForMethod;

  CsrView<T, std::int32_t> all_view() const { return pattern_.all.view(as_native(values_.data())); }
  void copy_with_ghosts(Column<const T> x, Dense<Public<T>>& all) const;

  /// `block` stands for the own block.
  void multiply_by(const OperatorImpl<T>& block, const Product<T>& product) const;
  void multiply_by(const OperatorImpl<T>& block, const Product<T>& product, const FusedDots<T>& dots) const;

  template <class Y>
  AddHalo<T, Y> halo_product(const Product<T, Y>& product) const;

  SplitPattern pattern_;
  Ghosts ghosts_;
  std::int64_t all_entries_;
  Values values_;
  Values split_values_;  ///< the own block's, then the halo's. Without a halo they are the caller's
  Csr<Public<T>> own_;
  mutable Halo<T> halo_;
  mutable std::unique_ptr<ForApply> for_apply_;  ///< made at the first need
};

}  // namespace krylith::detail::distributed
