#pragma once

#include <dlfcn.h>

#include <string>

#include "krylith/error.hpp"

namespace krylith::detail::cuda {

struct Library {
  std::string file;
  const char* package = nullptr;  ///< on PyPI
};

/// A function of one of CUDA's libraries, which is loaded now unless the process has it already. Null if it lacks the
/// function.
inline void* find_function(const Library& library, const char* name) {
  void* const loaded = dlopen(library.file.c_str(), RTLD_LAZY);
  if (loaded != nullptr) return dlsym(loaded, name);
  std::string message = "can't load " + library.file + ": " + dlerror();
  if (library.package != nullptr)
    message += std::string("; install the CUDA toolkit, or in Python krylith[cuda], which brings ") + library.package;
  throw DeviceError(message);
}

inline void* require_function(const Library& library, const char* name) {
  if (void* const function = find_function(library, name)) return function;
  throw DeviceError("the " + library.file + " that this process has loaded is too old: it lacks " + name);
}

}  // namespace krylith::detail::cuda

/// The function `name` of that library, found once.
#define KRYLITH_FUNCTION_IN(library, name)                                                \
  ([] {                                                                                   \
    static void* const found = ::krylith::detail::cuda::require_function(library, #name); \
    return reinterpret_cast<decltype(&name)>(found);                                      \
  }())
