#include "krylith/fsai.hpp"

#include <fmt/format.h>

#include <mutex>

#include "algebra/canonical_rows.hpp"
#include "formats/conversion/tabulate.hpp"
#include "krylith/algebra.hpp"
#include "preconditioners/incomplete/fsai_steps.hpp"
#include "preconditioners/preconditioner.hpp"
#include "preconditioners/simple/diagonal_spread.hpp"

namespace krylith {
namespace detail {
namespace {

template <class T>
CsrPattern32 choose_pattern(const CanonicalRows<T>& A) {
  const Executor& exec = A.executor();
  const std::int64_t n = A.pattern().rows;
  const Indices offsets = prefix_sums(tabulated(exec, n, FsaiRowLength{A.rows()}));
  auto columns = Indices::uninitialized(exec, last(offsets));
  auto diagonal = Array<T>::uninitialized(exec, n);
  A.matrix().copy_diagonal(diagonal.data());
  for_each(exec, n, ChooseColumns<T>{A.rows(), A.values(), diagonal.data(), offsets.data(), columns.data()});
  return {n, n, offsets, columns};
}

template <class T>
class Fsai final : public Preconditioner<T> {
 public:
  explicit Fsai(const Operator<Public<T>>& A)
      : Preconditioner<T>(impl(A)),
        A_(A, "fsai"),
        pattern_(choose_pattern(A_)),
        G_(csr_around(pattern_, Array<Public<T>>::uninitialized(A.executor(), pattern_.nnz()))),
        between_(Array<T>::uninitialized(A.executor(), A.rows())) {
    set_up();
  }

  std::string_view name() const override { return "fsai"; }
  OperatorTraits traits() const override {
    return {.suits_cg = true, .hidden_condition = spread_.condition(), .warnings = warnings()};
  }

  void multiply(const Product<T>& product) const override {
    const std::lock_guard lock(between_mutex_);
    const auto sign = static_cast<Real<T>>(spread_.usual_sign());
    sparse_impl(G_).multiply({product.x, {between_.data()}, sign, 0, product.control});
    sparse_impl(*adjoint_).multiply({{between_.data()}, product.y, product.alpha, product.beta, product.control});
  }

  void multiply_adjoint(const Product<T>& product) const override { multiply(product); }

  void refresh() override {
    A_.refresh();
    set_up();
  }

  void set_up() {
    is_hermitian_ = A_.matrix().profile().hermitian;
    spread_ = reduce(A_.executor(), this->rows(), MeasureDiagonal<T>{A_.rows(), A_.values()});
    solve_rows();
    if (adjoint_) return adjoint_->refresh();
    adjoint_ = conjugate_transposed(G_);
  }

  std::vector<std::string> warnings() const {
    if (!is_hermitian_) return {"fsai suits Hermitian matrices, and reads only the lower triangle of this A"};
    if (indefinite_.count == 0) return {};
    return {
        fmt::format("fsai suits definite matrices, but A is not definite around row {}, counting from 0, and {} "
                    "more, where it only scales",
                    indefinite_.first, indefinite_.count - 1)};
  }

 private:
  /// A GPU's threads interleave their scratch, and a CPU's keep theirs together.
  void solve_rows() {
    const Executor& exec = A_.executor();
    const std::int64_t each = SolveFsaiRows<T>::triangle(static_cast<int>(row_lengths(pattern_).longest));
    const std::int64_t batch = std::min(this->rows(), std::int64_t{1} << (exec.is_gpu() ? 16 : 14));
    auto scratch = Array<Wide<T>>::uninitialized(exec, batch * each);
    const Strides strides = exec.is_gpu() ? Strides{1, batch} : Strides{each, 1};
    indefinite_ = {};
    for (std::int64_t first = 0; first < this->rows(); first += batch) {
      indefinite_ += reduce(exec, std::min(batch, this->rows() - first),
                            SolveFsaiRows<T>{A_.rows(),
                                             A_.values(),
                                             static_cast<double>(spread_.usual_sign()),
                                             rows_of(pattern_),
                                             as_native(G_.values().data()),
                                             first,
                                             {scratch.data(), strides}});
    }
  }

  CanonicalRows<T> A_;
  CsrPattern32 pattern_;
  Csr<Public<T>> G_;
  std::optional<Csr<Public<T>>> adjoint_;  ///< of G, once that has values
  bool is_hermitian_ = true;
  DiagonalSpread spread_;
  Flagged indefinite_;
  mutable Array<T> between_;
  mutable std::mutex between_mutex_;
};

}  // namespace
}  // namespace detail

template <Scalar T>
Operator<T> fsai(const Operator<T>& A) {
  return detail::make_operator<detail::Fsai>("setting up fsai", A);
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> fsai(const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
