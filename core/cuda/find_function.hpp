#pragma once

#include <dlfcn.h>

#include <string>

#include "krylith/error.hpp"

namespace krylith::detail::cuda {

/// A function of one of CUDA's libraries, which is loaded now unless the process has it already. Null if it lacks the
/// function.
inline void* find_function(const std::string& library, const char* name) {
  void* const loaded = dlopen(library.c_str(), RTLD_LAZY);
  if (loaded == nullptr) throw DeviceError("can't load " + library + ": " + dlerror());
  return dlsym(loaded, name);
}

inline void* require_function(const std::string& library, const char* name) {
  if (void* const function = find_function(library, name)) return function;
  throw DeviceError("the " + library + " that this process has loaded is too old: it lacks " + name);
}

}  // namespace krylith::detail::cuda

/// The function `name` of that library, found once.
#define KRYLITH_FUNCTION_IN(library, name)                                                \
  ([] {                                                                                   \
    static void* const found = ::krylith::detail::cuda::require_function(library, #name); \
    return reinterpret_cast<decltype(&name)>(found);                                      \
  }())
