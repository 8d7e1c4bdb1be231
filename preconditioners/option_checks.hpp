#pragma once

#include <fmt/format.h>

#include "krylith/amg.hpp"
#include "krylith/block_jacobi.hpp"
#include "krylith/error.hpp"
#include "krylith/factor_options.hpp"

namespace krylith::detail {

inline void require_within(std::string_view name, double value, double least, double most) {
  if (value >= least && value <= most) return;
  throw InvalidArgument(fmt::format("{} is {}, but must be {} to {}", name, value, least, most));
}

// Each throws unless the options are possible.

void check_options(const AmgOptions& options, const Executor& exec, std::int64_t rows);
void check_options(const BlockJacobiOptions& options);
void check_options(const FactorOptions& options);

}  // namespace krylith::detail
