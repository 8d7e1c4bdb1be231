#pragma once

#include <cstdint>

#include "krylith/executor.hpp"

namespace bench {

/// Times XOR products on patterns of `order` rows, viewed and packed, beside the baseline's. Returns true if all are
/// right.
bool print_pattern_table(const krylith::Executor& exec, std::int64_t order);

}  // namespace bench
