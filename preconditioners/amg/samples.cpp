#include "preconditioners/amg/samples.hpp"

namespace krylith::detail::multigrid {

int detect_block_size(const Matrix<double>& A) {
  constexpr std::int64_t rows = 256;
  if (A.nnz() == 0) return 1;
  const BlockVotes votes = reduce(A.executor(), rows * (largest_detected_block - 1), VoteOnBlocks{A.view()});
  for (int b = largest_detected_block; b > 1; --b) {
    if (A.rows() % b == 0 && votes.for_size[b] > rows / 4) return b;
  }
  return 1;
}

bool looks_symmetric(const Matrix<double>& A) {
  constexpr std::int64_t entries = 4096;
  return A.nnz() == 0 || reduce(A.executor(), entries, CountUnmirrored{A.view()}).value == 0;
}

}  // namespace krylith::detail::multigrid
