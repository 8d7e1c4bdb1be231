#include "distributed/matrix/split_csr.hpp"

#include <fmt/format.h>

#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"
#include "solvers/operands/packing.hpp"

namespace krylith::detail::distributed {

/// The caller's own values times x and its ghosts. Copying x costs less than splitting the values again.
template <class T>
class SplitCsr<T>::ForApply final : public OperatorImpl<T> {
 public:
  explicit ForApply(const SplitCsr& A)
      : OperatorImpl<T>(A.executor(), A.rows(), A.cols()),
        A_(A),
        rows_(A.own_rows()),
        x_(Dense<Public<T>>::uninitialized(A.executor(), rows_.cols())) {}

  std::string_view name() const override { return A_.name(); }
  RowDistribution distribution() const override { return A_.distribution(); }

  void multiply(const Product<T>& product) const override {
    A_.copy_with_ghosts(product.x, x_);
    impl(rows_).multiply({input(x_).column(0), product.y, product.alpha, product.beta});
  }

  /// The adjoint of this rank's rows times x: first for its own columns, and then for the ghosts.
  T* adjoint_terms(Column<const T> x) const {
    if (x_.rows() > 0) impl(rows_).multiply_adjoint({x, output(x_).column(0)});
    return as_native(x_.data());
  }

 private:
  const SplitCsr& A_;
  Handle rows_;
  mutable Dense<Public<T>> x_;
};

/// The matrix with its own block packed, if that pays.
template <class T>
class SplitCsr<T>::ForMethod final : public MethodMatrix<T> {
 public:
  ForMethod(const SplitCsr& A, const SolveOptions& options, const OperatorImpl<T>& M)
      : MethodMatrix<T>(A.executor(), A.rows(), A.cols()),
        A_(A),
        packing_(Packing<T>::of(A.own_, options, M)),
        fuses_dots_(M.as_scaling().has_value()) {}

  std::string_view name() const override { return ranks_.packed > 0 ? "packed" : A_.name(); }
  RowDistribution distribution() const override { return A_.distribution(); }
  void multiply(const Product<T>& product) const override { A_.multiply_by(block(), product); }

  int multiply_with_dots(const Product<T>& product, const FusedDots<T>& dots) const override {
    if (fuses_dots_) A_.multiply_by(block(), product, dots);
    return fuses_dots_ ? 1 : 0;
  }

  OperatorTraits traits() const override {
    if (ranks_.short_of_memory == 0) return {};
    return {.warnings = {fmt::format("on {} of the ranks {}", ranks_.short_of_memory, no_room_to_pack)}};
  }

  void follow_values() override {
    if (packing_) packing_->follow_values();
    const bool is_packed = packing_ && &packing_->current() != &impl(A_.own_);
    ranks_ = distribution().total(RankCounts{is_packed ? 1.0 : 0.0, packing_ && !is_packed ? 1.0 : 0.0});
  }

  bool release() override { return packing_ && packing_->release(); }

 private:
  struct RankCounts {
    double packed = 0;
    double short_of_memory = 0;
  };

  const OperatorImpl<T>& block() const { return packing_ ? packing_->current() : impl(A_.own_); }

  const SplitCsr& A_;
  std::unique_ptr<Packing<T>> packing_;
  RankCounts ranks_;
  bool fuses_dots_;
};

template <class T>
SplitCsr<T>::SplitCsr(const Partition& rows, SplitPattern pattern, Values values)
    : SplitMatrix<T>(values.executor(), rows.count(), rows.count()),
      pattern_(std::move(pattern)),
      ghosts_(rows, pattern_.ghosts, values.executor()),
      all_entries_(ghosts_.sum(values.size())),
      values_(std::move(values)),
      split_values_(pattern_.ghosts.empty() ? values_ : Values::uninitialized(this->executor(), values_.size())),
      own_(csr_around(pattern_.own, split_values_.slice(0, pattern_.own.nnz()))),
      halo_(this->executor(), routes()) {
  refresh();
}

template <class T>
SplitCsr<T>::~SplitCsr() = default;

template <class T>
auto SplitCsr<T>::like(const structure::Matrix<Public<T>>& rows) const -> Handle {
  return Access::make<Handle>(
      std::make_shared<SplitCsr>(rows.ghosts.owners(), SplitPattern::of(rows.pattern, rows.ghosts), rows.values));
}

template <class T>
const OperatorImpl<T>* SplitCsr<T>::for_apply() const {
  if (pattern_.ghosts.empty()) return this;
  if (!for_apply_) for_apply_ = std::make_unique<ForApply>(*this);
  return for_apply_.get();
}

/// Each rank's rows give a term for every column that they reach, and the ghosts' terms go back to their owners.
template <class T>
void SplitCsr<T>::multiply_adjoint(const Product<T>& product) const {
  if (!for_apply_) for_apply_ = std::make_unique<ForApply>(*this);
  const Executor& exec = this->executor();
  const std::int64_t n = this->rows();
  T* const terms = for_apply_->adjoint_terms(product.x);
  copy_bytes(exec, terms + n, exec, halo_.ghosts(), pattern_.ghosts.size() * sizeof(T));
  halo_.add_back(terms);
  for_each(exec, n, Scale<T>{{}, {{terms}, product.y, product.alpha, product.beta}});
}

template <class T>
void SplitCsr<T>::refresh() {
  if (pattern_.ghosts.empty()) return;
  T* const own = as_native(split_values_.data());
  for_each(this->executor(), this->rows(),
           SplitValues<T>{all_view(), pattern_.own.offsets.data(), own, own + pattern_.own.nnz()});
}

template <class T>
template <class Y>
AddHalo<T, Y> SplitCsr<T>::halo_product(const Product<T, Y>& product) const {
  return {pattern_.halo.view(as_native(split_values_.data()) + pattern_.own.nnz()), pattern_.halo_rows.data(),
          halo_.ghosts(), product};
}

template <class T>
void SplitCsr<T>::multiply_by(const OperatorImpl<T>& block, const Product<T>& product) const {
  const auto multiply_block = [&] {
    if (this->rows() > 0) block.multiply(product);
  };
  halo_.fetch(product.x, std::cref(multiply_block));  // by value, std::function would allocate
  for_each(this->executor(), pattern_.halo.rows, halo_product(product));
}

template <class T>
void SplitCsr<T>::multiply_by(const OperatorImpl<T>& block, const Product<T>& product, const FusedDots<T>& dots) const {
  int parts = 0;
  const auto multiply_block = [&] {
    if (this->rows() > 0) parts = block.multiply_with_dots(product, dots);
    if (this->rows() == 0 || parts > 0) return;
    block.multiply(product);
    reduce_into(this->executor(), this->rows(), SumDots<T>{dots.w, product.y.data}, dots.partials);
    parts = 1;
  };
  halo_.fetch(product.x, std::cref(multiply_block));
  reduce_into(this->executor(), std::max<std::int64_t>(pattern_.halo.rows, parts),
              AddHaloWithDots<T>{halo_product(product), dots.w, dots.partials, parts}, dots.partials);
}

template <class T>
bool SplitCsr<T>::multiply_precisely(const Product<T, Precise<T>>& product) const {
  halo_.fetch(product.x, [&] {
    if (this->rows() > 0) impl(own_).multiply_precisely(product);
  });
  for_each(this->executor(), pattern_.halo.rows, halo_product(product));
  return true;
}

template <class T>
void SplitCsr<T>::copy_diagonal(T* diagonal) const {
  for_each_team(this->executor(), this->rows(), lanes(),
                CopyDiagonal<T, CsrView<T, std::int32_t>>{all_view(), diagonal});
}

template <class T>
Dense<Public<T>> SplitCsr<T>::with_ghosts(Column<const T> x) const {
  auto all = Dense<Public<T>>::uninitialized(this->executor(), pattern_.all.cols);
  copy_with_ghosts(x, all);
  return all;
}

template <class T>
void SplitCsr<T>::copy_with_ghosts(Column<const T> x, Dense<Public<T>>& all) const {
  const Executor& exec = this->executor();
  const std::int64_t n = this->rows();
  const auto copy_own = [&] { for_each(exec, n, Copy<T>{n, {x.data, {.row = x.stride}}, output(all)}); };
  halo_.fetch(x, std::cref(copy_own));
  copy_bytes(exec, halo_.ghosts(), exec, all.data() + n, pattern_.ghosts.size() * sizeof(T));
}

template <class T>
Profile SplitCsr<T>::profile() const {
  const Executor& exec = this->executor();
  auto own_diagonal = Array<T>::uninitialized(exec, this->rows());
  copy_diagonal(own_diagonal.data());
  const Dense<Public<T>> diagonal = with_ghosts({own_diagonal.data()});

  const ProbeSplitRows<T> probe{all_view(), as_native(diagonal.data()), ghosts_.global_numbers()};
  return profile_from<T>(distribution().total(reduce_teams(exec, this->rows(), lanes(), probe)), partition().total());
}

template <class T>
RowStatistics SplitCsr<T>::weigh_rows(double* weights) const {
  return distribution().total(reduce_teams(this->executor(), this->rows(), lanes(),
                                           WeighSplitRows<T>{all_view(), weights, ghosts_.global_numbers()}));
}

// Fused, |y|^2 is the block's and a correction, which cancel if x is very smooth. Only a strong M makes it so.
template <class T>
std::unique_ptr<MethodMatrix<T>> SplitCsr<T>::for_method(const SolveOptions& options, const OperatorImpl<T>& M) const {
  return std::make_unique<ForMethod>(*this, options, M);
}

#define KRYLITH_INSTANTIATE(T) template class SplitCsr<Native<T>>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::distributed
