#include "tables/pattern_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <random>
#include <string>
#include <vector>

#include "baselines/xor_products.hpp"
#include "core/memory/allocation_count.hpp"
#include "core/timing.hpp"
#include "krylith/gallery.hpp"
#include "table.hpp"

namespace bench {
namespace {

using Words = std::vector<std::uint64_t>;

kl::Pattern<> uniform_pattern(const kl::Executor& exec, std::int64_t order) {
  constexpr int per_row = 53;
  constexpr std::int64_t rows_a_seed = 4096;
  std::vector<std::int32_t> offsets(order + 1);
  std::vector<std::int32_t> columns(order * per_row);
#pragma omp parallel for
  for (std::int64_t first = 0; first < order; first += rows_a_seed) {
    std::mt19937_64 random(first);
    for (std::int64_t row = first; row < std::min(order, first + rows_a_seed); ++row) {
      const std::span entries(&columns[row * per_row], per_row);
      std::ranges::generate(entries, [&] { return static_cast<std::int32_t>(random() % order); });
      std::ranges::sort(entries);
      offsets[row + 1] = static_cast<std::int32_t>((row + 1) * per_row);
    }
  }
  return kl::Pattern<>::from_vectors(exec, order, order, std::move(offsets), std::move(columns));
}

/// Word w of an element is its first, rotated by w. XOR keeps that so, and one plain loop checks every width.
Words widened(const Words& first_words, int words) {
  Words all(first_words.size() * words);
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = std::rotl(first_words[i / words], static_cast<int>(i % words));
  return all;
}

struct Answers {
  Words x;
  Words plain;
  Words transposed;
};

Answers work_out(const kl::Pattern<>& A) {
  const kl::Pattern<> on_host = A.to(kl::Executor::cpu());
  const std::int32_t* offsets = on_host.row_offsets().data();
  const std::int32_t* columns = on_host.columns().data();
  Answers answers{Words(A.cols()), Words(A.rows()), Words(A.cols())};
  std::ranges::generate(answers.x, std::mt19937_64(A.nnz()));
#pragma omp parallel for schedule(dynamic, 64)
  for (std::int64_t row = 0; row < A.rows(); ++row) {
    for (std::int32_t k = offsets[row]; k < offsets[row + 1]; ++k) {
      answers.plain[row] ^= answers.x[columns[k]];
#pragma omp atomic
      answers.transposed[columns[k]] ^= answers.x[row];
    }
  }
  return answers;
}

XorContenders choose_contenders(const kl::Pattern<>& A, int words) {
#ifdef KRYLITH_BENCH_CUDA
  if (A.executor().is_gpu()) return cuda_xor_contenders(A, words);
#endif
  return host_xor_contenders(A, words);
}

void add_rows(Table& table, const std::string& name, const kl::Pattern<>& A, const Answers& answers, int words) {
  const kl::Executor& exec = A.executor();
  const auto x = kl::Array<std::uint64_t>::from_vector(exec, widened(answers.x, words));
  const Words plain = widened(answers.plain, words);
  const Words transposed = widened(answers.transposed, words);
  const auto time = [&](const char* what, const XorProduct& product, const Words& expected, std::string& fault) {
    auto y = x.to(exec);  // so that a row left unwritten fails the check
    const double seconds = kl::detail::median_seconds_back_to_back(exec, [&] { product(x.data(), y.data()); });
    if (y.to_vector() != expected) fault += fmt::format("{} differs from a plain loop. ", what);
    return seconds;
  };

  const auto in_patterns = [&](std::int64_t bytes) {
    return fmt::format("{:.3f}", static_cast<double>(bytes) / static_cast<double>(A.bytes()));
  };

  const XorContenders contenders = choose_contenders(A, words);
  std::string baseline_fault;
  const double theirs = time("the baseline", contenders.baseline, plain, baseline_fault);
  const auto add = [&](const char* label, const XorMode& mode, const std::string& set_up, const std::string& peak) {
    std::string fault = baseline_fault;
    const double ours = time("the product", mode.plain, plain, fault);
    const double ours_transposed = time("the transposed product", mode.transposed, transposed, fault);
    table.add({.matrix = name,
               .contender = fmt::format("{} B, {}", 8 * words, label),
               .cells = {fmt::format("{:.2f}", 1e3 * ours), fmt::format("{:.2f}", 1e3 * theirs),
                         fmt::format("{:.2f}", 1e3 * ours_transposed), in_patterns(mode.bytes), set_up, peak},
               .speed_up = theirs / ours,
               .fault = fault});
  };
  add("view", contenders.view, "", "");
  const auto start = std::chrono::steady_clock::now();
  XorMode packed;
  const std::int64_t peak = kl::detail::peak_bytes_of([&] { packed = contenders.view.packed(); });
  exec.synchronize();
  const std::chrono::duration<double, std::milli> packing = std::chrono::steady_clock::now() - start;
  add("packed", packed, fmt::format("{:.0f}", packing.count()), in_patterns(peak));
}

}  // namespace

bool print_pattern_table(const kl::Executor& exec, std::int64_t order) {
  const kl::Pattern<> sieve = kl::gallery_pattern("sieve", order, exec);  // first, as it checks the order
  Table table(
      "Patterns",
      "XOR on 64-bit words. Theirs is CUB's segmented reduce, or on the CPU a plain loop. Memory is the product's "
      "own, over the pattern's, and Peak the most that packing took.",
      {{"Time, ms", 8}, {"Theirs, ms", 10}, {"Transposed, ms", 14}, {"Memory", 6}, {"pack, ms", 8}, {"Peak", 5}});
  const auto add = [&](const char* name, const kl::Pattern<>& A) {
    const Answers answers = work_out(A);
    for (const int words : {1, 4, 8}) add_rows(table, fmt::format("{}:{}", name, order), A, answers, words);
  };
  add("uniform", uniform_pattern(exec, order));
  add("sieve", sieve);
  add("sieve^T", kl::transpose(sieve));
  return table.finish();
}

}  // namespace bench
