#include "tables/spmv_table.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/memory/allocation_count.hpp"
#include "krylith/packed.hpp"

namespace bench {
namespace {

struct Contender {
  std::string name;
  std::function<Product()> set_up;
  std::int64_t bytes;
};

Product product_of(const kl::Operator<double>& A) {
  return [A](const Vector& x, Vector& y) { A.apply(x, y); };
}

void add_named_kernels(const Matrix& A, std::vector<Contender>& contenders) {
  const auto add = [&](std::string name, kl::Kernel kernel, int lanes) {
    contenders.push_back(
        {std::move(name), [=] { return product_of(A.with_kernel(kernel, {.lanes = lanes})); }, A.bytes()});
  };
  for (const kl::Kernel kernel : kl::kernels()) {
    if (kernel == kl::Kernel::automatic || (kernel == kl::Kernel::cusparse && !A.executor().is_gpu())) continue;
    if (kernel == kl::Kernel::vector) {
      for (const int lanes : {2, 4, 8, 16, 32}) add(fmt::format("vector {}", lanes), kernel, lanes);
    } else {
      add(std::string(kl::to_string(kernel)), kernel, 0);
    }
  }
}

/// The least that a product moves: the matrix, x and y, once each.
double bytes_moved(const Matrix& A, const Contender& contender) {
  return static_cast<double>(contender.bytes + (A.rows() + A.cols()) * std::int64_t{sizeof(double)});
}

}  // namespace

SpmvTable::SpmvTable(const Platform& platform, double copy_bandwidth, bool all_kernels)
    : platform_(platform),
      copy_bandwidth_(copy_bandwidth),
      all_kernels_(all_kernels),
      table_("SpMV",
             "In double. Set-up includes the first product. GB/s counts the matrix, x and y once each, and is\n"
             "compared with the copy bandwidth.",
             {{"Set-up, ms", 10}, {"Time, µs", 9}, {"GB/s", 6}, {"Of copy", 7}}) {}

void SpmvTable::add(const Problem& problem) {
  const Matrix& A = problem.A;
  const Vector reference_x = random_vector(A.cols(), 1);
  const Vector expected = problem.reference * reference_x;
  const Vector x = reference_x.to(A.executor());
  Vector y = Vector::uninitialized(A.executor(), A.rows());

  std::vector<Contender> contenders{{"baseline", [&] { return platform_.product(A, x, y); }, A.bytes()},
                                    {"csr", [&] { return product_of(made_anew(A)); }, A.bytes()}};
  if (all_kernels_) add_named_kernels(A, contenders);

  table_.note(problem.name, fmt::format("{} rows, {} entries in {}", A.rows(), A.nnz(), A.describe()));
  {
    std::optional<kl::Packed<double>> packed;
    const std::int64_t peak = A.bytes() + kl::detail::peak_bytes_of([&] { packed = kl::pack(A); });
    table_.note(problem.name, fmt::format("{}. Memory peaked at {:.2f} times the matrix's", packed->describe(),
                                          static_cast<double>(peak) / static_cast<double>(A.bytes())));
    contenders.push_back({"packed", [&] { return product_of(kl::pack(A)); }, packed->bytes()});
  }

  std::optional<double> baseline_seconds;
  for (const Contender& contender : contenders) {
    Product product;
    const auto set_up = [&] {
      product = contender.set_up();
      product(x, y);  // a kernel may leave its preparation until now
    };
    const double set_up_seconds = median_seconds(A.executor(), set_up, [&] { product = nullptr; });
    kl::fill(y, std::numeric_limits<double>::quiet_NaN());  // so that a row left unwritten fails the check
    const double seconds = median_seconds_back_to_back(A.executor(), [&] { product(x, y); });
    const double bandwidth = bytes_moved(A, contender) / seconds;

    Row row{
        .matrix = problem.name,
        .contender = contender.name,
        .cells = {fmt::format("{:.3f}", 1e3 * set_up_seconds), fmt::format("{:.1f}", 1e6 * seconds),
                  fmt::format("{:.1f}", 1e-9 * bandwidth), fmt::format("{:.0f}%", 100 * bandwidth / copy_bandwidth_)},
        .fault = check_product(y, expected)};
    if (baseline_seconds) {
      row.speed_up = *baseline_seconds / seconds;
    } else {
      baseline_seconds = seconds;
    }
    table_.add(row);
  }
}

}  // namespace bench
