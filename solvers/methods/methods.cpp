#include "solvers/methods/methods.hpp"

namespace krylith {
namespace detail {
namespace {

constexpr MethodInfo direct_info{.name = "direct",
                                 .advice = "a higher rtol, or for a square A a higher pivot_threshold"};

template <class Visit>
void for_each_info(const Visit& visit) {
  for_each_method<double>([&]<class Method>(std::type_identity<Method>) { visit(Method::info); });
  visit(direct_info);
}

}  // namespace

const MethodInfo* const methods::cg = &CgMethod<double>::info;
const MethodInfo* const methods::cocg = &CocgMethod<double>::info;
const MethodInfo* const methods::bicgstab = &BicgstabMethod<double>::info;
const MethodInfo* const methods::gmres = &GmresMethod<double>::info;
const MethodInfo* const methods::fgmres = &FgmresMethod<double>::info;
const MethodInfo* const methods::minres = &MinresMethod<double>::info;
const MethodInfo* const methods::idr = &IdrMethod<double>::info;
const MethodInfo* const methods::lsmr = &LsmrMethod<double>::info;
const MethodInfo* const methods::direct = &direct_info;

const MethodInfo* method_named(std::string_view name) {
  const MethodInfo* found = nullptr;
  for_each_info([&](const MethodInfo& info) { found = info.name == name ? &info : found; });
  return found;
}

}  // namespace detail

std::vector<std::string> solver_names() {
  std::vector<std::string> names{"auto"};
  detail::for_each_info([&](const detail::MethodInfo& info) { names.emplace_back(info.name); });
  return names;
}

}  // namespace krylith
