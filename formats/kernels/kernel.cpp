#include "krylith/kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/backend.hpp"
#include "core/portable.hpp"
#include "formats/kernels/kernel_choice.hpp"
#include "krylith/error.hpp"

namespace krylith {

std::string_view to_string(Kernel kernel) {
  constexpr std::array names{"auto", "scalar", "vector", "merge", "cusparse"};
  return names.at(static_cast<std::size_t>(kernel));
}

std::vector<Kernel> kernels() {
  return {Kernel::automatic, Kernel::scalar, Kernel::vector, Kernel::merge, Kernel::cusparse};
}

namespace detail {
namespace {

constexpr std::int64_t threads_to_fill_a_gpu = 1 << 16;

double mean(const RowLengths& lengths) {
  return static_cast<double>(lengths.total) / static_cast<double>(std::max<std::int64_t>(lengths.rows, 1));
}

/// The length of the row that the average entry is in. It equals the mean when all rows are alike.
double weighted_mean(const RowLengths& lengths) {
  return lengths.sum_of_squares / static_cast<double>(std::max<std::int64_t>(lengths.total, 1));
}

Kernel choose_for_gpu(const RowLengths& lengths) {
  const int lanes = lanes_for(lengths);
  // While a lane works through one entry, the whole GPU gets through some 50,000; a second launch is worth 64 of a
  // lane's.
  const bool one_row_outlasts_the_rest = lengths.longest / lanes > 64 + lengths.total / 100'000;
  const bool most_lanes_would_idle = lengths.total > 1'000'000 && weighted_mean(lengths) > 2 * mean(lengths);
  if (one_row_outlasts_the_rest || most_lanes_would_idle) return Kernel::merge;
  return lanes == 1 ? Kernel::scalar : Kernel::vector;
}

/// Threads share whole rows by their entries, so only a row that is a good part of the matrix needs splitting.
Kernel choose_for_cpu(const RowLengths& lengths) {
  if (lengths.longest > std::max<std::int64_t>(lengths.total / 64, 1 << 14)) return Kernel::merge;
  return mean(lengths) < 16 ? Kernel::scalar : Kernel::vector;
}

void check_request(const Executor& exec, Kernel kernel, int lanes) {
  if (std::ranges::count(kernels(), kernel) == 0) {
    throw InvalidArgument(fmt::format("there is no kernel number {}", static_cast<int>(kernel)));
  }
  if (kernel == Kernel::cusparse && !exec.is_gpu()) {
    throw InvalidArgument(
        fmt::format("the cusparse kernel needs a GPU, but the matrix is on {}; choose another kernel", exec.name()));
  }
  if (lanes == 0) return;
  if (kernel != Kernel::vector) {
    throw InvalidArgument(fmt::format("lanes is {}, but only the vector kernel takes lanes", lanes));
  }
  if (lanes < 2 || lanes > max_lanes || !std::has_single_bit(static_cast<unsigned>(lanes))) {
    throw InvalidArgument(fmt::format("lanes is {}; use 2, 4, 8, 16 or 32, or 0 to have it chosen", lanes));
  }
}

}  // namespace

// A lane does best with a handful of entries, most of them in flight at once. A small matrix gets more lanes.
int lanes_for(const RowLengths& lengths) {
  int lanes = 1;
  const auto entries_a_lane = [&] { return lengths.rows * lanes < threads_to_fill_a_gpu ? 4 : 8; };
  while (lanes < max_lanes && mean(lengths) > entries_a_lane() * lanes) lanes *= 2;
  return lanes;
}

int lanes_for_interleaved(const RowLengths& lengths) {
  int lanes = 1;
  while (lanes < max_lanes && lengths.rows * lanes < threads_to_fill_a_gpu && mean(lengths) > 8 * lanes) lanes *= 2;
  return lanes;
}

// It refuses null arrays, and more entries than the matrix has places, which repeated columns can give. Near 2^31
// entries, version 12.6 ends in an internal error, whatever the type of the indices.
bool cusparse_takes(std::int64_t rows, std::int64_t cols, std::int64_t nnz) {
  constexpr std::int64_t most_entries = (std::int64_t{1} << 31) - (1 << 20);
  return nnz > 0 && nnz <= most_entries && ceil_div(nnz, rows) <= cols;
}

KernelChoice choose_kernel(const Executor& exec, const RowLengths& lengths, Kernel kernel, KernelOptions options) {
  check_request(exec, kernel, options.lanes);
  KernelChoice choice{.kernel = kernel, .automatic = kernel == Kernel::automatic};
  if (choice.automatic) choice.kernel = exec.is_gpu() ? choose_for_gpu(lengths) : choose_for_cpu(lengths);
  if (choice.kernel == Kernel::vector)
    choice.lanes = options.lanes > 0 ? options.lanes : std::max(2, lanes_for(lengths));
  return choice;
}

std::string describe(const Executor& exec, const RowLengths& lengths, const KernelChoice& choice) {
  if (is_reference(exec)) return "by Eigen's product";
  const bool has_lanes = choice.kernel == Kernel::vector && exec.is_gpu();
  return fmt::format("{} kernel{}, {} rows of {:.1f} entries on average and {} at most", to_string(choice.kernel),
                     has_lanes ? fmt::format(" with {} lanes", choice.lanes) : "",
                     choice.automatic ? "chosen for" : "as asked, on", mean(lengths), lengths.longest);
}

}  // namespace detail
}  // namespace krylith
