#pragma once

#include "io/reader.hpp"

namespace krylith::detail {

/// A matrix, a vector or a number in a saved workspace.
struct Variable {
  std::string name;  ///< as in "Problem.A"
  std::int64_t rows;
  std::int64_t cols;
  bool is_sparse;
  bool is_complex;
  std::function<void(Collector&)> read;  ///< after Collector::begin
};

/// The variable that the options name, or else the one that is plainly meant, and likewise its right-hand side.
Reader read_variables(const std::string& file, const std::string& format, std::vector<Variable> variables,
                      const ReadOptions& options);

}  // namespace krylith::detail
