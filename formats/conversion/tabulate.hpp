#pragma once

#include "core/loops/loops.hpp"
#include "krylith/array.hpp"

namespace krylith::detail {

template <class Function>
struct Tabulate {
  Function function;
  std::int32_t* table;

  KRYLITH_PORTABLE void operator()(std::int64_t k) const { table[k] = function(static_cast<std::int32_t>(k)); }
};

/// function(0), function(1) and so on. KRYLITH_COMPILE_FOR_EACH(Tabulate<Function>) compiles it for the GPU.
template <class Function>
Array<std::int32_t> tabulated(const Executor& exec, std::int64_t size, const Function& function) {
  auto table = Array<std::int32_t>::uninitialized(exec, size);
  for_each(exec, size, Tabulate<Function>{function, table.data()});
  return table;
}

/// Of a list.
struct AtLeast {
  const std::int32_t* list;
  std::int32_t bound;

  constexpr bool operator()(std::int32_t k) const { return list[k] >= bound; }
};

}  // namespace krylith::detail
