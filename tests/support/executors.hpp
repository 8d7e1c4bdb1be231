#pragma once

#include <vector>

#include "krylith/executor.hpp"

namespace krylith::test {

/// An executor whose operands `exec` must refuse.
inline Executor other_than(const Executor& exec) {
  return exec == Executor::cpu() ? Executor::reference() : Executor::cpu();
}

/// Executors that must give the same bits as `exec`: itself once more, and on the CPU other thread counts.
inline std::vector<Executor> twins_of(const Executor& exec) {
  if (exec != Executor::cpu()) return {exec};
  return {Executor::cpu(1), Executor::cpu(2), Executor::cpu(5)};
}

}  // namespace krylith::test
