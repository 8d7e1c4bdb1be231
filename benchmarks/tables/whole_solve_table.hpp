#pragma once

#include "platform.hpp"
#include "problem.hpp"
#include "table.hpp"

namespace bench {

/// Times Jacobi CG from a matrix to its answer, set-up included: the baseline's, then Krylith's.
class WholeSolveTable {
 public:
  explicit WholeSolveTable(const Platform& platform);

  void add(const Problem& problem);
  bool finish() const { return table_.finish(); }

 private:
  const Platform& platform_;
  Table table_;
};

}  // namespace bench
