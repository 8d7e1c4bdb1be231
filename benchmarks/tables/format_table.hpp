#pragma once

#include "platform.hpp"
#include "problem.hpp"
#include "table.hpp"

namespace bench {

/// Times each format that suits a matrix beside the baseline's own kernel for it, and the conversions.
class FormatTable {
 public:
  explicit FormatTable(const Platform& platform);

  void add(const Problem& problem);
  bool finish() const { return table_.finish(); }

 private:
  const Platform& platform_;
  Table table_;
};

}  // namespace bench
