#pragma once

#include <functional>
#include <string>

#include "platform.hpp"
#include "table.hpp"

namespace bench {

/// Times `ours` and each of the baseline's `algorithms`, and adds three cells to `row`: our time, their best, and its
/// name. check() says what is wrong with y, if anything.
void race(Row& row, const kl::Operator<double>& ours, const std::vector<Algorithm>& algorithms, const Vector& x,
          Vector& y, const std::function<std::string()>& check);

}  // namespace bench
