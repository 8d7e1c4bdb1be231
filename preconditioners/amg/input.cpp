#include "preconditioners/amg/input.hpp"

#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/option_table.hpp"
#include "krylith/error.hpp"
#include "preconditioners/amg/magnitude.hpp"

namespace krylith::detail {

constexpr int most_vectors = 32;

void check_amg_options(const AmgOptions& options, const Executor& exec, std::int64_t rows,
                       const RowDistribution& distribution) {
  check_ranges(options);
  if (options.block_size > 0 && distribution.all_rows % options.block_size != 0) {
    throw InvalidArgument(
        fmt::format("block_size is {}, which doesn't divide A's {} rows", options.block_size, distribution.all_rows));
  }
  if (!options.near_null_space) return;
  if (options.coarsening != AmgCoarsening::automatic && options.coarsening != AmgCoarsening::aggregation) {
    throw InvalidArgument(fmt::format("{} coarsening can't use near_null_space; drop it, or choose aggregation",
                                      to_string(options.coarsening)));
  }
  const auto check_vectors = [&](const auto& vectors) {
    check_same_executor("near_null_space", vectors.executor(), "A", exec);
    if (vectors.rows() == rows && vectors.cols() >= 1 && vectors.cols() <= most_vectors) return;
    throw InvalidArgument(fmt::format("near_null_space is {} x {}, but must have A's {} rows and 1 to {} columns",
                                      vectors.rows(), vectors.cols(), rows, most_vectors));
  };
  std::visit(check_vectors, *options.near_null_space);
}

namespace multigrid {
namespace {

template <Scalar T>
Array<double> real_vectors(const Dense<T>& vectors, const Executor& exec, std::int64_t rows,
                           const RowDistribution& distribution) {
  const std::int64_t count = vectors.cols();
  auto copy = Array<double>::uninitialized(exec, rows * count);
  auto magnitude = Array<Magnitude>::uninitialized(exec, 1);
  bool all_are_zero = distribution.all_rows > 0;
  for (std::int64_t c = 0; c < count && distribution.all_rows > 0; ++c) {
    const Column<const Native<T>> vector = input(vectors).column(c);
    reduce_into(exec, rows, MeasureInput<Native<T>>{vector}, magnitude.data());
    int exponent = magnitude.to_vector()[0].exponent;
    if (distribution.is_split()) exponent = static_cast<int>(distribution.ranks->largest(exponent));
    all_are_zero &= exponent == Magnitude{}.exponent;
    const Flagged bad =
        reduce(exec, rows, TakeRealVector<Native<T>>{vector, power_of_two(-exponent), {copy.data() + c, count}});
    if (bad.count == 0) continue;
    throw InvalidArgument(
        fmt::format("near_null_space must be real and finite, but its entry ({}, {}) isn't", bad.first, c));
  }
  if (all_are_zero) throw InvalidArgument("near_null_space is all zeros; fill it, or leave it out");
  return copy;
}

}  // namespace

std::optional<Array<double>> near_null_vectors(const AmgOptions& options, const Executor& exec, std::int64_t rows,
                                               const RowDistribution& distribution) {
  if (!options.near_null_space) return std::nullopt;
  return std::visit([&](const auto& vectors) { return real_vectors(vectors, exec, rows, distribution); },
                    *options.near_null_space);
}

}  // namespace multigrid
}  // namespace krylith::detail
