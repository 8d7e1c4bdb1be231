#pragma once

#include "platform.hpp"
#include "problem.hpp"
#include "table.hpp"

namespace bench {

/// Times A A, pattern and values, beside the baseline's best algorithm, and then its refresh.
class SpgemmTable {
 public:
  explicit SpgemmTable(const Platform& platform);

  void add(const Problem& problem);
  bool finish() const { return table_.finish(); }

 private:
  const Platform& platform_;
  Table table_;
};

}  // namespace bench
