#include "krylith/null_space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <any>
#include <cmath>
#include <string_view>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/packed/packed_impl.hpp"
#include "krylith/error.hpp"
#include "solvers/operands/equilibration_steps.hpp"
#include "solvers/operands/projector.hpp"

namespace krylith {

struct NullSpace::Impl {
  std::any basis;  ///< a Dense, or nothing for the constants
  std::string_view scalar;
};

std::string_view to_string(const NullSpace& space) {
  return space.empty() ? "none" : space.impl_->basis.has_value() ? "given" : "constant";
}

namespace detail {
namespace {

template <class T>
Dense<T> copy_of_basis(const NullSpace& space, const Operator<T>& A) {
  const auto& given = Access::impl(space);
  if (!given.basis.has_value())
    return Dense<T>::filled(A.executor(), A.rows(), impl(A).distribution().all_rows > 0 ? 1 : 0, T{1});
  const auto* basis = std::any_cast<Dense<T>>(&given.basis);
  if (basis == nullptr) {
    throw InvalidArgument(fmt::format("null_space holds {} but A holds {}; they need the same scalar type",
                                      given.scalar, scalar_name<T>()));
  }
  check_same_executor("null_space", basis->executor(), "A", A.executor());
  if (basis->rows() != A.cols()) {
    throw InvalidArgument(fmt::format("null_space is {} x {} but A is {} x {}; it needs {} rows", basis->rows(),
                                      basis->cols(), A.rows(), A.cols(), A.cols()));
  }
  return basis->clone();
}

}  // namespace

template <Scalar T>
Projector<T>::Projector(const NullSpace& space, const Operator<T>& A)
    : distribution_(impl(A).distribution()),
      basis_(copy_of_basis(space, A)),
      probe_(Dense<T>::uninitialized(A.executor(), A.rows())),
      b_(Dense<T>::uninitialized(A.executor(), A.rows(), 0)) {
  distribution_.require_same({{"the number of columns of null_space", std::to_string(basis_.cols())}});
  for_each(A.executor(), A.rows(), FillAtRandom<Native<T>>{distribution_.first_row, as_native(probe_.data())});
  if (distribution_.all_rows > 0) scale(1 / length_of(probe_), probe_);
  orthonormalise();
}

template <Scalar T>
Real<T> Projector<T>::length_of(const Dense<T>& x) const {
  if (!distribution_.is_split()) return krylith::norm(x);
  SafeNorm own;
  own.add(krylith::norm(x));
  return static_cast<Real<T>>(distribution_.total(own).value());
}

template <Scalar T>
void Projector<T>::orthonormalise() {
  for (std::int64_t k = 0; k < basis_.cols(); ++k) {
    const auto refusal = [&](std::string_view fault) {
      return InvalidArgument(fmt::format("column {} of null_space, counting from 0, {}", k, fault));
    };
    const Dense<T> q = basis_.column(k);
    const Real<T> length = length_of(q);
    if (!std::isfinite(length)) throw refusal("has an infinity or a NaN, or a norm that overflows; it must be finite");
    if (!std::isnormal(length)) throw refusal("is zero, or too near it to be normalised; drop it");
    scale(1 / length, q);
    remove(q, k);
    // Rounding turns what is left by an angle of about epsilon / left.
    const Real<T> left = length_of(q);
    if (left < std::sqrt(epsilon<T>)) throw refusal("depends on the columns before it; drop it");
    scale(1 / left, q);
  }
}

template <Scalar T>
double Projector<T>::remove(const Dense<T>& x, std::int64_t count) const {
  double removed = 0;
  // The first pass leaves a rounding error the size of x as it was, which can dwarf the rest of it.
  for (int pass = 0; pass < 2; ++pass) {
    for (std::int64_t k = 0; k < count; ++k) {
      const auto part =
          to_public(static_cast<Native<T>>(distribution_.total(wide(to_native(dot(basis_.column(k), x))))));
      axpy(-part, basis_.column(k), x);
      removed = std::hypot(removed, std::abs(part));
    }
  }
  return removed;
}

template <Scalar T>
void Projector<T>::reserve(std::int64_t columns) {
  if (columns <= b_.cols()) return;
  with_host_memory("setting up a solver", [&] { removed_fractions_.resize(columns); });
  b_ = Dense<T>::uninitialized(b_.executor(), b_.rows(), columns);
}

template <Scalar T>
std::optional<std::string> Projector<T>::check_against(const Operator<T>& A) {
  // A packed copy may have older values than those that x is judged by.
  const PackedImpl<Native<T>>* packed = PackedImpl<Native<T>>::behind(impl(A));
  const Operator<T>& current = packed != nullptr ? packed->matrix() : A;
  const auto gain = [&](const Dense<T>& x) -> double {
    current.apply(x, b_.column(0));
    return length_of(b_.column(0));
  };
  const double usual = gain(probe_);
  std::int64_t worst = 0;
  double largest = 0;
  for (std::int64_t k = 0; k < basis_.cols(); ++k) {
    if (const double found = gain(basis_.column(k)); found > largest) {
      largest = found;
      worst = k;
    }
  }
  // An A that isn't finite is for the solve to report.
  if (!std::isfinite(usual) || largest <= std::pow(epsilon<T>, 0.75) * usual) return std::nullopt;

  const std::string finding =
      fmt::format("|Av| is {:.2g} times what it is for a random v of the same length{}", largest / usual,
                  basis_.cols() > 1 ? fmt::format(", in column {} counting from 0", worst) : "");
  // Below this, the cause may be no more than entries that were written with few digits.
  if (constexpr double plainly_wrong = 1e-4; largest > plainly_wrong * usual) {
    throw InvalidArgument(fmt::format(
        "A doesn't take null_space to zero: {}; correct the basis, or give none if A isn't singular", finding));
  }
  return fmt::format("A takes null_space only nearly to zero: {}; if A isn't singular, x doesn't solve Ax = b",
                     finding);
}

template <Scalar T>
Dense<T> Projector<T>::consistent_part(const Dense<T>& b) {
  for (std::int64_t j = 0; j < b.cols(); ++j) {
    const Dense<T> part = b_.column(j);
    copy(b.column(j), part);
    const double whole = length_of(part);
    if (!std::isfinite(whole)) {
      throw InvalidArgument(fmt::format("b has an infinity or a NaN, or a norm that overflows{}; it must be finite",
                                        j == 0 ? "" : fmt::format(", in column {}", j)));
    }
    const double removed = remove(part, basis_.cols());
    removed_fractions_[j] = whole == 0 ? 0 : std::min(removed / whole, 1.0);
    // Only rounding is left of a b that lies in the space.
    if (length_of(part) <= 4 * epsilon<T> * whole) fill(part, 0);
  }
  return first_columns(b_, b.cols());
}

template <Scalar T>
void Projector<T>::project(T* x) const {
  remove(Dense<T>::view(basis_.executor(), x, basis_.rows(), 1, {}, Validate::no), basis_.cols());
}

}  // namespace detail

template <Scalar T>
NullSpace::NullSpace(const Dense<T>& basis)
    : impl_(basis.cols() == 0 ? nullptr : std::make_shared<Impl>(Impl{basis, detail::scalar_name<T>()})) {}

NullSpace NullSpace::constant() {
  NullSpace space;
  space.impl_ = std::make_shared<Impl>();
  return space;
}

#define KRYLITH_INSTANTIATE(T)                    \
  template NullSpace::NullSpace(const Dense<T>&); \
  template class detail::Projector<T>;
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
