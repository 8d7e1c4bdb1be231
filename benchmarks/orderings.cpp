// Compares nested dissection with AMD and METIS on the matrices in the files that it is given, and prints Markdown.
// OMP_NUM_THREADS sets dissection's threads. The other two are serial. With a GPU it orders as it would for that.

#include <fmt/format.h>
#include <metis.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <complex>
#include <exception>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <stdexcept>

#include "krylith/krylith.hpp"
#include "tests/ordering/fill.hpp"

namespace {

namespace kl = krylith;
namespace factor = kl::detail::factor;
using kl::detail::CsrPattern32;

/// Of A + A^T, without the diagonal, which METIS refuses.
CsrPattern32 graph_in(const std::filesystem::path& file) {
  const auto A = kl::read_matrix<std::complex<double>>(file, kl::Executor::cpu());
  const auto sum = kl::add(1, A, 1, kl::transposed(A));
  const std::int32_t* const offsets = sum.row_offsets().data();
  const std::int32_t* const columns = sum.columns().data();
  kl::detail::GrowingPattern graph;
  for (std::int32_t i = 0; i < sum.rows(); ++i) {
    std::remove_copy(columns + offsets[i], columns + offsets[i + 1], std::back_inserter(graph.columns), i);
    graph.end_row();
  }
  return graph.finish(A.executor(), A.cols());
}

factor::Permutation by_metis(CsrPattern32 graph) {
  auto rows = static_cast<idx_t>(graph.rows);
  factor::Permutation order(rows);
  factor::Permutation positions(rows);
  if (METIS_NodeND(&rows, graph.offsets.data(), graph.columns.data(), nullptr, nullptr, order.data(),
                   positions.data()) != METIS_OK)
    throw std::runtime_error("METIS failed");
  return order;
}

struct Outcome {
  double seconds;  ///< the median of three
  kl::test::Fill fill;
};

template <class Order>
Outcome outcome_of(const CsrPattern32& graph, const Order& order) {
  factor::Permutation result;
  std::array<double, 3> times{};
  for (double& seconds : times) {
    const auto start = std::chrono::steady_clock::now();
    result = order();
    seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return {times[1], kl::test::fill_of(graph, result)};
}

void print_row(const std::filesystem::path& file) {
  const CsrPattern32 graph = graph_in(file);
  const kl::Executor exec = kl::Executor::best();
  const CsrPattern32 on_device{graph.rows, graph.cols, graph.offsets.to(exec), graph.columns.to(exec)};
  const Outcome metis = outcome_of(graph, [&] { return by_metis(graph); });
  std::cout << fmt::format("| `{}` | {} | {:.3f} |", file.stem().string(), graph.rows, metis.seconds);
  for (const kl::Ordering ordering : {kl::Ordering::nested_dissection, kl::Ordering::amd}) {
    const Outcome ours = outcome_of(graph, [&] { return factor::order(on_device, graph, ordering); });
    std::cout << fmt::format(" {:.3f} | {:.2f} | {:.2f} |", ours.seconds, ours.fill.entries / metis.fill.entries,
                             ours.fill.multiplications / metis.fill.multiplications);
  }
  std::cout << '\n' << std::flush;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("name the files of some square matrices");
  std::cout << "The factor's entries and operations are given as multiples of those under METIS.\n\n"
               "| Matrix | Rows | METIS, s | Dissection, s | Entries | Operations | AMD, s | Entries | Operations |\n"
               "| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |\n";
  std::for_each(argv + 1, argv + argc, print_row);
} catch (const std::exception& error) {
  std::cerr << "krylith_vs_metis: " << error.what() << '\n';
  return 2;
}
