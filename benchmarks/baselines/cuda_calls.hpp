#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>
#include <fmt/format.h>

#include <memory>
#include <source_location>
#include <type_traits>

#include "krylith/error.hpp"

namespace bench {

inline const char* explain(cudaError_t status) { return cudaGetErrorString(status); }
inline const char* explain(cublasStatus_t status) { return cublasGetStatusString(status); }
inline const char* explain(cusparseStatus_t status) { return cusparseGetErrorString(status); }

/// All three libraries say success with a zero.
template <class Status>
void check(Status status, std::source_location where = std::source_location::current()) {
  if (status != Status{}) {
    throw krylith::DeviceError(fmt::format("{}:{}: {}", where.file_name(), where.line(), explain(status)));
  }
}

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// Calls create(&handle, arguments...), and has the last owner destroy the handle.
template <class Status, class Handle, class... Parameters>
Owned<Handle> own(Status (*create)(Handle*, Parameters...), auto destroy,
                  std::type_identity_t<Parameters>... arguments) {
  Handle handle = nullptr;
  check(create(&handle, arguments...));
  return {handle, destroy};
}

}  // namespace bench
