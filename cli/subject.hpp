#pragma once

#include <cstdint>
#include <string>

#include "arguments.hpp"

namespace krylith::cli {

/// The matrix that a command worked on, and where.
struct Subject {
  std::string matrix;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  std::string precision;
  bool complex;
  std::string device;
  int threads;
};

template <Scalar T>
Subject subject_of(const Sparse<T>& A, const MatrixArguments& arguments) {
  return {arguments.matrix,      A.rows(), A.cols(), A.nnz(), arguments.precision, is_complex<T>, A.executor().name(),
          A.executor().threads()};
}

}  // namespace krylith::cli
