#pragma once

#include "platform.hpp"
#include "problem.hpp"
#include "table.hpp"

namespace bench {

/// Times an iteration with Jacobi: the baseline's CG, then Krylith's CG, BiCGSTAB and GMRES. With `all_kernels`, also
/// its CG without the one-kernel runner.
class SolverTable {
 public:
  SolverTable(const Platform& platform, bool all_kernels, bool cg_only);

  void add(const Problem& problem);
  bool finish() const { return table_.finish(); }

 private:
  const Platform& platform_;
  bool all_kernels_;
  bool cg_only_;
  Table table_;
};

}  // namespace bench
