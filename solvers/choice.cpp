#include "solvers/choice.hpp"

#include <algorithm>
#include <array>

#include "core/instantiate.hpp"
#include "core/operator_impl.hpp"
#include "krylith/amg.hpp"
#include "krylith/chebyshev.hpp"
#include "krylith/identity.hpp"
#include "krylith/jacobi.hpp"
#include "krylith/solver.hpp"
#include "solvers/methods.hpp"

namespace krylith {
namespace detail {
namespace {

template <class T>
struct NamedPreconditioner {
  std::string_view name;
  Operator<T> (*make)(const Operator<T>&);
};

template <class T>
Operator<T> choose_preconditioner(const Operator<T>& A) {
  return impl(A).entries() != nullptr ? jacobi(A) : identity(A);
}

/// The table of preconditioners.
template <class T>
constexpr auto preconditioners = std::to_array<NamedPreconditioner<T>>({
    {"auto", choose_preconditioner<T>},
    {"none", identity<T>},
    {"jacobi", jacobi<T>},
    {"chebyshev", [](const Operator<T>& A) { return chebyshev(A); }},
    {"amg", [](const Operator<T>& A) -> Operator<T> { return amg(A); }},
});

}  // namespace

template <Scalar T>
MethodChoice choose_method(const Operator<T>& A, const Operator<T>& M) {
  const auto* entries = impl(A).entries();
  if (entries == nullptr) return {"gmres", "A's entries can't be seen, so it may not be Hermitian"};
  if (!impl(M).suits_cg()) return {"gmres", "the preconditioner isn't known to be Hermitian and definite"};

  const std::string kind = is_complex<T> ? "Hermitian" : "symmetric";
  const Symmetry symmetry = entries->symmetry();
  if (!symmetry.hermitian) return {"gmres", "A is not " + kind};
  if (!symmetry.positive_diagonal) return {"gmres", "A is " + kind + ", but its diagonal isn't positive"};
  return {"cg", "A is " + kind + " with a positive diagonal"};
}

template <Scalar T>
Operator<T> make_preconditioner(const Operator<T>& A, std::string_view name) {
  return std::ranges::find(preconditioners<T>, name, &NamedPreconditioner<T>::name)->make(A);
}

#define KRYLITH_INSTANTIATE(T)                                                 \
  template MethodChoice choose_method(const Operator<T>&, const Operator<T>&); \
  template Operator<T> make_preconditioner(const Operator<T>&, std::string_view);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace detail

std::vector<std::string> solver_names() {
  std::vector<std::string> names{"auto"};
  detail::for_each_method<double>([&]<class Method>(std::type_identity<Method>) { names.emplace_back(Method::name); });
  return names;
}

std::vector<std::string> preconditioner_names() {
  std::vector<std::string> names;
  names.reserve(detail::preconditioners<double>.size());
  for (const auto& preconditioner : detail::preconditioners<double>) names.emplace_back(preconditioner.name);
  return names;
}

}  // namespace krylith
