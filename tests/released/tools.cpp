// What stands beside the solvers: files, the gallery, surveys, benchmarks and products over semirings.

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <functional>
#include <krylith/benchmark.hpp>
#include <krylith/gallery.hpp>
#include <krylith/io.hpp>
#include <krylith/pattern.hpp>
#include <krylith/semiring.hpp>
#include <krylith/survey.hpp>
#include <sstream>
#include <vector>

namespace kl = krylith;

namespace {

void check_io(const kl::Executor& exec) {
  kl::check_writable("A.mtx");
  kl::write_text("A.mtx", "%%MatrixMarket matrix coordinate real symmetric\n%a note\n2 2 2\n1 1 4\n2 1 -1\n");

  const kl::InputFile file("A.mtx", {.max_line_length = 80, .max_order = 2, .max_decompressed_bytes = 1000});
  assert(file.format() == "Matrix Market" && file.comments().find("a note") != std::string::npos);
  assert(!file.is_complex() && !file.is_dense() && file.size()->rows == 2 && file.size()->cols == 2);

  const auto go_on = [](const kl::FileProgress& progress) { return progress.bytes >= 0 && progress.fraction <= 1; };
  kl::write_matrix("A.npz", file.read_matrix<double>(exec), {.progress = go_on});
  assert(kl::read_matrix<double>("A.npz", exec, {.progress = go_on}).values().to_vector() ==
         std::vector<double>({4, -1, -1}));
  assert(!file.right_hand_side());

  kl::write_dense("dense.npy.gz", file.read_dense<float>(exec));
  assert(kl::read_dense<float>("dense.npy.gz", exec).to_vector() == std::vector<float>({4, -1, -1, 0}));
}

void check_gallery(const kl::Executor& exec) {
  assert(std::ranges::count(kl::gallery_names(), "diffusion7") == 1);

  const auto A = kl::gallery<float, std::int64_t>("diffusion7", 3, exec);
  assert(A.rows() == 27 && A.nnz() == 135 && kl::gallery_pattern("diffusion7", 3, exec).nnz() == 135);

  const kl::Dense<double> nodes = kl::gallery_coordinates<double>("elasticity", 3, exec);
  assert(nodes.cols() == 3 && 3 * nodes.rows() == kl::gallery<double>("elasticity", 3, exec).rows());
}

void check_survey(const kl::Executor& exec) {
  const kl::Survey s = kl::survey(kl::Csr<double>::from_triplets(exec, 2, 2, {{0, 0, 4}, {0, 1, 0}, {1, 1, -3}}));
  assert(s.rows == 2 && s.cols == 2 && s.nnz == 3 && s.stored_zeros == 1 && s.bandwidth == 1);
  assert(s.frobenius_norm == 5 && s.smallest_magnitude == 3 && s.largest_magnitude == 4);
  assert(s.symmetric && s.hermitian && s.symmetric_pattern && s.asymmetry == 0);
  assert(s.zero_diagonal == 0 && s.positive_diagonal == 1 && s.negative_diagonal == 1 && s.dominant_rows == 2);
  assert(s.row_lengths.back().length == 2 && s.row_lengths.back().rows == 1);
  assert(std::ssize(s.picture.counts) == s.picture.rows * s.picture.cols);
}

void check_benchmark(const kl::Executor& exec) {
  const auto A = kl::gallery<double>("diffusion5", 8, exec);

  const kl::Benchmark results =
      kl::benchmark(A, {{.name = "mine", .product = A}}, {.kernels = false, .formats = false});
  assert(results.passed() && results.skipped.empty() && results.timings.front().speed_up == 1);

  const kl::Benchmark::Timing& mine = results.timings.back();
  assert(mine.format == "csr" && mine.kernel == "mine" && mine.bytes == A.bytes() && mine.fault.empty());
  assert(mine.microseconds > 0 && mine.gigabytes_per_second > 0 && mine.lanes == 0 && !mine.automatic);

  std::ostringstream table;
  table << results;
  assert(table.str().find("mine") != std::string::npos);
}

void check_pattern(const kl::Executor& exec) {
  const auto A = kl::Csr<double>::from_triplets(exec, 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});
  const kl::Pattern<> P = kl::pattern_of(A);
  assert(P.rows() == 2 && P.cols() == 3 && P.nnz() == 3 && P.bytes() == 24 && P.executor() == exec);
  assert(kl::transpose(P).columns().to_vector() == std::vector({0, 1, 0}));
  assert(kl::Pattern<>::view(exec, 2, 3, P.row_offsets().data(), P.columns().data()).columns().data() ==
         A.columns().data());
  assert(kl::Pattern<>::from_arrays(2, 3, P.row_offsets(), P.columns()).nnz() == 3);

  const auto wide = kl::Pattern<std::uint64_t>::from_vectors(exec, 1, 5, {0, 1}, {4});
  assert(wide.to(kl::Executor::cpu()).columns().data()[0] == std::uint32_t{4});
}

void check_semiring() {
  const auto A = kl::Csr<double>::from_triplets(kl::Executor::cpu(), 2, 3, {{0, 0, 1}, {0, 2, 2}, {1, 1, 3}});

  const kl::PatternProduct<unsigned, kl::wordwise<std::bit_xor<>>> parity(kl::pattern_of(A));
  std::vector<unsigned> x = {1, 2, 5};
  std::vector<unsigned> y(2);
  kl::pack(parity).apply(x, y);
  assert(y == std::vector({4U, 2U}));
  parity.apply_transposed(y, x);
  assert(x == std::vector({4U, 2U, 4U}));
  parity.apply_add(x, y);
  assert(y == std::vector({4U, 0U}));
  parity.apply_transposed_add(y, x);
  assert(x == std::vector({0U, 2U, 0U}));

  const std::vector<double> from = {10, 0, 1};
  std::vector<double> to(2);
  kl::SemiringProduct<double, kl::minimum, std::plus<>>(A).apply(from, to);
  assert(to == std::vector<double>({3, 3}));
  kl::SemiringProduct<double, kl::maximum, std::multiplies<>>(kl::pattern_of(A), A.values(), 0).apply(from, to);
  assert(to == std::vector<double>({10, 0}));
}

}  // namespace

int main() {
  const auto exec = kl::Executor::best();
  check_io(exec);
  check_gallery(exec);
  check_survey(exec);
  check_benchmark(exec);
  check_pattern(exec);
  check_semiring();
}
