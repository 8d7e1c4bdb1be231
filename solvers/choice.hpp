#pragma once

#include <string>
#include <string_view>

#include "krylith/operator.hpp"

namespace krylith::detail {

struct MethodChoice {
  std::string name;
  std::string reason;
};

/// The method that suits A under the preconditioner M.
template <Scalar T>
MethodChoice choose_method(const Operator<T>& A, const Operator<T>& M);

/// The preconditioner of that name, or for "auto" the one that suits A.
template <Scalar T>
Operator<T> make_preconditioner(const Operator<T>& A, std::string_view name);

}  // namespace krylith::detail
