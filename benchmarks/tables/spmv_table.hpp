#pragma once

#include "platform.hpp"
#include "problem.hpp"
#include "table.hpp"

namespace bench {

/// Times y = A x: the baseline, CSR with the automatic kernel, the packed matrix and, with `all_kernels`, each kernel
/// by name.
class SpmvTable {
 public:
  SpmvTable(const Platform& platform, double copy_bandwidth, bool all_kernels);

  void add(const Problem& problem);
  bool finish() const { return table_.finish(); }

 private:
  const Platform& platform_;
  double copy_bandwidth_;
  bool all_kernels_;
  Table table_;
};

}  // namespace bench
