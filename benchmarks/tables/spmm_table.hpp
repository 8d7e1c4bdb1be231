#pragma once

#include "platform.hpp"
#include "problem.hpp"
#include "table.hpp"

namespace bench {

/// Times CSR by 8 and by 32 columns, in both orders, beside the baseline's best algorithm for each.
class SpmmTable {
 public:
  explicit SpmmTable(const Platform& platform);

  void add(const Problem& problem);
  bool finish() const { return table_.finish(); }

 private:
  const Platform& platform_;
  Table table_;
};

}  // namespace bench
