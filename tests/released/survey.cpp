#include <krylith/survey.hpp>

#include <cassert>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const kl::Survey s = kl::survey(kl::Csr<double>::from_triplets(exec, 2, 2, {{0, 0, 4}, {0, 1, 0}, {1, 1, -3}}));
  assert(s.rows == 2 && s.cols == 2 && s.nnz == 3 && s.stored_zeros == 1 && s.bandwidth == 1);
  assert(s.frobenius_norm == 5 && s.smallest_magnitude == 3 && s.largest_magnitude == 4);
  assert(s.symmetric && s.hermitian && s.symmetric_pattern && s.asymmetry == 0);
  assert(s.zero_diagonal == 0 && s.positive_diagonal == 1 && s.negative_diagonal == 1 && s.dominant_rows == 2);
  assert(s.row_lengths.back().length == 2 && s.row_lengths.back().rows == 1);
  assert(std::ssize(s.picture.counts) == s.picture.rows * s.picture.cols);
}
