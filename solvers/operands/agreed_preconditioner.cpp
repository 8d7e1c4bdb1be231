#include "solvers/operands/agreed_preconditioner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"
#include "preconditioners/preconditioner.hpp"
#include "preconditioners/simple/invert_diagonal.hpp"

namespace krylith::detail {
namespace {

/// One rank speaks for the rest, or a thousand would say nearly the same.
std::vector<std::string> joint_warnings(const RowDistribution& distribution, const std::vector<std::string>& own) {
  std::vector<std::string> warnings;
  for (std::size_t k = 0; distribution.any(k < own.size()); ++k) {
    const std::vector<std::string> texts = distribution.ranks->collect(
        k < own.size() ? fmt::format("rank {}, whose first row is row {} of the whole: {}", distribution.ranks->rank(),
                                     distribution.first_row, own[k])
                       : "");
    const auto first = std::ranges::find_if_not(texts, &std::string::empty);
    const auto others = std::ssize(texts) - std::ranges::count(texts, "") - 1;
    warnings.push_back(*first + (others > 0 ? fmt::format(" (other ranks that warn: {})", others) : ""));
  }
  return warnings;
}

/// Each rank's M sees only its own part of this.
template <class T>
double spread_of_diagonal(const OperatorImpl<T>& A) {
  auto diagonal = Array<T>::uninitialized(A.executor(), A.rows());
  A.entries()->copy_diagonal(diagonal.data());
  const DiagonalSpread own = reduce(A.executor(), A.rows(), InvertDiagonal<T>{diagonal.data()}).spread;
  const auto [sizes, inverses, count] =
      A.distribution().total(std::array{own.sizes, own.inverses, static_cast<double>(own.count)});
  return DiagonalSpread{sizes, inverses, static_cast<std::int64_t>(count)}.condition();
}

/// It fuses no dots, since one rank's M might do so and another's not.
template <class T>
class AgreedPreconditioner final : public Preconditioner<T> {
 public:
  AgreedPreconditioner(const Operator<Public<T>>& A, const Operator<Public<T>>& M, const RowDistribution& distribution)
      : Preconditioner<T>(impl(M)),
        A_(A),
        M_(M),
        distribution_(distribution),
        name_(distribution.ranks->collect(M.name()).front()),
        is_scaling_(distribution.all(impl(M).as_scaling() || M.rows() == 0)),
        calls_user_(distribution.any(impl(M).calls_user())),
        is_costly_(distribution.any(impl(M).is_costly())) {
    agree_on_findings();
  }

  std::string_view name() const override { return name_; }
  void multiply(const Product<T>& product) const override { impl(M_).multiply(product); }

  std::optional<Scaling<T>> as_scaling() const override {
    return is_scaling_ ? std::optional(impl(M_).as_scaling().value_or(Scaling<T>{})) : std::nullopt;
  }
  bool calls_user() const override { return calls_user_; }
  bool is_costly() const override { return is_costly_; }
  double magnification() const override { return magnification_; }
  double hidden_condition() const override { return hidden_condition_; }
  std::vector<std::string> warnings() const override { return warnings_; }

  void refresh() override {
    M_.refresh();
    agree_on_findings();
  }

 private:
  void agree_on_findings() {
    magnification_ = distribution_.ranks->largest(impl(M_).magnification());
    hidden_condition_ = distribution_.ranks->largest(impl(M_).hidden_condition());
    if (name_ != "none" && !calls_user_) hidden_condition_ = std::max(hidden_condition_, spread_of_diagonal(impl(A_)));
    warnings_ = joint_warnings(distribution_, impl(M_).warnings());
  }

  Operator<Public<T>> A_;
  Operator<Public<T>> M_;
  RowDistribution distribution_;
  std::string name_;
  bool is_scaling_;
  bool calls_user_;
  bool is_costly_;
  double magnification_ = 0;
  double hidden_condition_ = 1;
  std::vector<std::string> warnings_;
};

}  // namespace

template <Scalar T>
Operator<T> agreed_preconditioner(const Operator<T>& A, const Operator<T>& M) {
  const RowDistribution distribution = impl(A).distribution();
  return distribution.is_split()
             ? Access::make<Operator<T>>(std::make_shared<AgreedPreconditioner<Native<T>>>(A, M, distribution))
             : M;
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> agreed_preconditioner(const Operator<T>&, const Operator<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail
