#include "support/variants.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "krylith/bsr.hpp"
#include "krylith/dia.hpp"
#include "krylith/hyb.hpp"
#include "krylith/sell.hpp"

namespace krylith::test {
namespace {

template <class T, class I>
void add_kernels(const Csr<T, I>& A, std::vector<Variant<T>>& variants) {
  const auto add = [&](Kernel kernel, int lanes) {
    const std::string name = std::string(to_string(kernel)) + " kernel, lanes = " + std::to_string(lanes) + ", int" +
                             std::to_string(8 * sizeof(I));
    variants.push_back({name, A.with_kernel(kernel, {.lanes = lanes}), kernel != Kernel::cusparse});
  };
  for (const Kernel kernel : kernels()) {
    if (kernel != Kernel::cusparse || A.executor().is_gpu()) add(kernel, 0);
  }
  for (const int lanes : {2, 4, 8, 16, 32}) add(Kernel::vector, lanes);
}

struct Spread {
  std::int64_t longest_row = 0;
  std::int64_t diagonals = 0;
};

Spread spread_of(const Matrix& matrix) {
  std::int64_t longest = 0;
  std::set<std::int64_t> diagonals;
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    longest = std::max(longest, matrix.row_offsets[i + 1] - matrix.row_offsets[i]);
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k)
      diagonals.insert(matrix.columns[k] - i);
  }
  return {longest, std::ssize(diagonals)};
}

template <class T>
Coo<T> shuffled_list(const Executor& exec, const Matrix& matrix) {
  std::vector<std::int64_t> order(matrix.columns.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937(order.size()));
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<T> values;
  for (const std::int64_t k : order) {
    rows.push_back(static_cast<int>(std::ranges::upper_bound(matrix.row_offsets, k) - matrix.row_offsets.begin() - 1));
    columns.push_back(static_cast<int>(matrix.columns[k]));
    values.push_back(narrow<T>(matrix.values[k]));
  }
  return Coo<T>::from_vectors(exec, matrix.rows(), matrix.cols, rows, columns, values);
}

}  // namespace

template <class T>
std::vector<Variant<T>> every_format(const Executor& exec, const Matrix& matrix) {
  const Csr<T> A = csr<T>(exec, matrix);
  const auto [longest_row, diagonals] = spread_of(matrix);
  const auto affordable = [&](std::int64_t slots) { return slots < 1'000'000 + 4 * A.nnz(); };
  std::vector<Variant<T>> variants;
  const auto add = [&](const Sparse<T>& copy) { variants.push_back({copy.describe(), copy}); };

  add(to_coo(A));
  add(shuffled_list<T>(exec, matrix));
  if (affordable(A.rows() * longest_row)) add(to_ell(A));
  if (affordable(A.rows() * diagonals)) add(to_dia(A));
  add(to_sell(A));
  add(to_sell(A, {.slice = 7, .threads_per_row = 4, .sort_window = 20}));
  if (affordable(A.rows() * 32)) add(to_sell(A, {.slice = 2, .threads_per_row = 32, .sort_window = 1'000'000}));
  add(to_hyb(A));
  add(to_hyb(A, {.width = 2}));
  add(to_bsr(A));
  add(to_bsr(A, {.block_size = 3, .order = BlockOrder::column_major}));
  if (affordable(A.nnz() * 11 * 11)) add(to_bsr(A, {.block_size = 11}));
  return variants;
}

template <class T>
std::vector<Variant<T>> every_variant(const Executor& exec, const Matrix& matrix) {
  std::vector<Variant<T>> variants;
  add_kernels(csr<T, std::int32_t>(exec, matrix), variants);
  add_kernels(csr<T, std::int64_t>(exec, matrix), variants);
  std::ranges::move(every_format<T>(exec, matrix), std::back_inserter(variants));
  return variants;
}

#define INSTANTIATE(T)                                                              \
  template std::vector<Variant<T>> every_format<T>(const Executor&, const Matrix&); \
  template std::vector<Variant<T>> every_variant<T>(const Executor&, const Matrix&);
INSTANTIATE(float)
INSTANTIATE(double)
INSTANTIATE(std::complex<float>)
INSTANTIATE(std::complex<double>)

}  // namespace krylith::test
