#pragma once

#include <gmock/gmock.h>

#include <iostream>

#include "krylith/krylith.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {

/// What the pages take for granted: a system whose answer is all ones.
class Docs : public testing::Test {
 protected:
  Docs() { A.apply(Dense<double>::filled(exec, A.cols(), 1), b); }

  /// The largest error in x, if the answer is `entry` everywhere.
  double error(double entry = 1) const {
    double largest = 0;
    for (const double x_i : x.to_vector()) largest = std::max(largest, std::abs(x_i - entry));
    return largest;
  }

  /// The most error that the default tolerance leaves.
  static constexpr double solved = 1e-4;

  const Executor exec = Executor::cpu();
  Csr<double> A = gallery<double>("diffusion7", 6, exec);
  Dense<double> b = Dense<double>::zeros(exec, A.rows());
  Dense<double> x = Dense<double>::zeros(exec, A.rows());
};

/// For the pages that make their own.
class DocsAlone : public testing::Test {
 protected:
  const Executor exec = Executor::cpu();
};

}  // namespace krylith::test
