#pragma once

#include <optional>

#include "krylith/operator.hpp"

namespace krylith {

struct CprOptions {
  int block_size = 0;
  std::optional<int> pressure = std::nullopt;
  int sweeps = 3;

  template <class Table>
  void describe(const Table& table) {
    table.add("block_size", block_size, {0, 8},
              "The unknowns of each cell, numbered together; 0 detects them, stacked too");
    table.add("pressure", pressure, {0, 7},
              "Which of them is the pressure, counting from 0; by default it is detected, or else 0");
    table.add("sweeps", sweeps, {1, 100}, "Of block Jacobi, after the pressure's correction");
  }
};

/// Constrained pressure residual, for reservoirs and other systems in which one of each cell's unknowns diffuses and
/// the others are carried along. It is AMG on a pressure equation, and then block Jacobi on the whole.
template <Scalar T>
Operator<T> cpr(const Operator<T>& A, const CprOptions& options = {});

}  // namespace krylith
