#pragma once

#include <type_traits>

#include "solvers/methods/bicgstab.hpp"
#include "solvers/methods/cg.hpp"
#include "solvers/methods/cocg.hpp"
#include "solvers/methods/fgmres.hpp"
#include "solvers/methods/gmres.hpp"
#include "solvers/methods/idr.hpp"
#include "solvers/methods/lsmr.hpp"
#include "solvers/methods/minres.hpp"

namespace krylith::detail {

/// The table of methods. Calls visit(std::type_identity<Method>) for each.
template <class T, class Visit>
void for_each_method(const Visit& visit) {
  visit(std::type_identity<CgMethod<T>>{});
  visit(std::type_identity<BicgstabMethod<T>>{});
  visit(std::type_identity<GmresMethod<T>>{});
  visit(std::type_identity<FgmresMethod<T>>{});
  visit(std::type_identity<MinresMethod<T>>{});
  visit(std::type_identity<IdrMethod<T>>{});
  visit(std::type_identity<LsmrMethod<T>>{});
  visit(std::type_identity<CocgMethod<T>>{});
}

}  // namespace krylith::detail
