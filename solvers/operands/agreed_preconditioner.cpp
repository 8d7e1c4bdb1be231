#include "solvers/operands/preconditioner_adapters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"
#include "preconditioners/preconditioner.hpp"
#include "preconditioners/simple/diagonal_spread.hpp"
#include "solvers/setup/preconditioners.hpp"

namespace krylith::detail {
namespace {

/// One rank speaks for the rest, or a thousand would say nearly the same.
std::vector<std::string> joint_warnings(const RowDistribution& distribution, const std::vector<std::string>& own,
                                        bool is_of_the_whole) {
  std::vector<std::string> warnings;
  for (std::size_t k = 0; distribution.any(k < own.size()); ++k) {
    const std::vector<std::string> plain = distribution.ranks->collect(k < own.size() ? own[k] : "");
    if (is_of_the_whole && !plain.front().empty()) {
      warnings.push_back(plain.front());
      continue;
    }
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
        is_scaling_(distribution.all(impl(M).as_scaling() || M.rows() == 0)) {
    agree_on_traits();
  }

  std::string_view name() const override { return name_; }
  void multiply(const Product<T>& product) const override { impl(M_).multiply(product); }
  void multiply_adjoint(const Product<T>& product) const override { impl(M_).multiply_adjoint(product); }

  std::optional<Scaling<T>> as_scaling() const override {
    return is_scaling_ ? std::optional(impl(M_).as_scaling().value_or(Scaling<T>{})) : std::nullopt;
  }
  OperatorTraits traits() const override { return traits_; }

  void refresh() override {
    M_.refresh();
    agree_on_traits();
  }

 private:
  void agree_on_traits() {
    const OperatorTraits own = impl(M_).traits();
    const PreconditionerInfo* const info = preconditioner_named(name_);
    const bool is_of_the_whole =
        info != nullptr && info->basis == PreconditionerInfo::Basis::all_rows && impl(M_).distribution().is_split();
    traits_ = {.calls_user = distribution_.any(own.calls_user),
               .is_variable = distribution_.any(own.is_variable),
               .is_costly = distribution_.any(own.is_costly),
               .magnification = distribution_.ranks->largest(own.magnification),
               .hidden_condition = distribution_.ranks->largest(own.hidden_condition),
               .warnings = joint_warnings(distribution_, own.warnings, is_of_the_whole)};
    if (info != preconditioners::none && !traits_.calls_user && impl(A_).entries() != nullptr)
      traits_.hidden_condition = std::max(traits_.hidden_condition, spread_of_diagonal(impl(A_)));
  }

  Operator<Public<T>> A_;
  Operator<Public<T>> M_;
  RowDistribution distribution_;
  std::string name_;
  bool is_scaling_;
  OperatorTraits traits_;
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
