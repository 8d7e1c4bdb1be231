#pragma once

#include "baselines/cuda_calls.hpp"
#include "platform.hpp"

// cuSPARSE at its best: preprocessed, with its buffer allocated beforehand.

namespace bench {

/// cusparseSpMV on CSR with algorithm 1, for any vectors like x and y.
Product cusparse_baseline(const Owned<cusparseHandle_t>& handle, const Matrix& A, const Vector& x, Vector& y);

/// cusparseSpMV for one column, and for CSR cusparseSpMM for several, with each algorithm that takes these operands.
std::vector<Algorithm> cusparse_algorithms(const Owned<cusparseHandle_t>& handle, const Shared& A, const Vector& x,
                                           Vector& y);

/// cusparseSpGEMM with each of its algorithms. They keep their buffers from call to call.
std::vector<Squaring> cusparse_squarings(const Owned<cusparseHandle_t>& handle, const Matrix& A);

}  // namespace bench
