#pragma once

#include "problem.hpp"
#include "table.hpp"

namespace bench {

/// Times a solve with AMG from a matrix to its answer, and a refresh.
class AmgTable {
 public:
  AmgTable();

  void add(const Problem& problem);
  bool finish() const { return table_.finish(); }

 private:
  Table table_;
};

}  // namespace bench
