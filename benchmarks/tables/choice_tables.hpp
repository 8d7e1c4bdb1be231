#pragma once

#include "problem.hpp"
#include "table.hpp"

// Whole calls of kl::solve, set-up included, against one another.

namespace bench {

/// The automatic choice beside fixed ones.
class ChoiceTable {
 public:
  ChoiceTable();

  void add(const Problem& problem);
  bool finish() const { return table_.finish(); }

 private:
  Table table_;
};

/// Eight right-hand sides at once, beside one at a time.
class ColumnsTable {
 public:
  ColumnsTable();

  void add(const Problem& problem);
  bool finish() const { return table_.finish(); }

 private:
  Table table_;
};

/// Mixed precision beside double.
class MixedTable {
 public:
  MixedTable();

  void add(const Problem& problem);
  bool finish() const { return table_.finish(); }

 private:
  Table table_;
};

}  // namespace bench
