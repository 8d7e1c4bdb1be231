#pragma once

#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/memory/host_capacity.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {

/// Runs `work`, and reports a standard container's failure to allocate as "out of host memory while <activity><file>".
template <class Work>
decltype(auto) with_host_memory(std::string_view activity, std::string_view file, const Work& work) {
  const auto error = [&] {
    return OutOfMemory(std::string("out of host memory while ").append(activity).append(file) +
                       remark_on_memory_limit());
  };
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw error();
  } catch (const std::length_error&) {
    throw error();
  }
}

template <class Work>
decltype(auto) with_host_memory(std::string_view activity, const Work& work) {
  return with_host_memory(activity, "", work);
}

}  // namespace krylith::detail
