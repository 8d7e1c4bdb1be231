#include "krylith/hyb.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/padded_matrix.hpp"
#include "formats/parts.hpp"
#include "krylith/error.hpp"

namespace krylith {
namespace {

using namespace detail;

/// The ELL part's product, to which the COO part's is added.
template <Scalar T, class N = Native<T>>
class TwoPartKernel final : public ProductKernel<N> {
 public:
  TwoPartKernel(Ell<T> ell, Coo<T> coo) : ell_(std::move(ell)), coo_(std::move(coo)) {}

  void multiply(const Product<N>& product) const override {
    sparse_impl(ell_).multiply(product);
    if (coo_.nnz() > 0) sparse_impl(coo_).multiply(adding(product));
  }
  void multiply_precisely(const Product<N, Precise<N>>& product) const override {
    sparse_impl(ell_).multiply_precisely(product);
    if (coo_.nnz() > 0) sparse_impl(coo_).multiply_precisely(adding(product));
  }
  int multiply_with_dots(const Product<N>& product, const FusedDots<N>& dots) const override {
    return coo_.nnz() > 0 ? 0 : sparse_impl(ell_).multiply_with_dots(product, dots);
  }
  void multiply_block(const BlockProduct<N>& product) const override {
    sparse_impl(ell_).multiply_block(product);
    if (coo_.nnz() > 0) sparse_impl(coo_).multiply_block(adding(product));
  }

 private:
  template <class Request>
  static Request adding(Request product) {
    product.beta = decltype(product.beta){1};
    return product;
  }

  Ell<T> ell_;
  Coo<T> coo_;
};

std::int32_t choose_width(const CsrPattern32& pattern, std::optional<std::int64_t> asked) {
  if (asked && (*asked < 0 || *asked >= std::numeric_limits<std::int32_t>::max())) {
    throw InvalidArgument(fmt::format("width is {}, but must be 0 or more, and fit 32 bits", *asked));
  }
  if (asked || pattern.rows == 0) return static_cast<std::int32_t>(asked.value_or(0));
  const Indices lengths = tabulated(pattern.executor(), pattern.rows, LengthBeyond{pattern.offsets.data(), 0});
  const std::int64_t longest = row_lengths(pattern).longest;
  return element(stable_sort(lengths, longest + 1).keys, pattern.rows - ceil_div<std::int64_t>(pattern.rows, 3));
}

}  // namespace

template <Scalar T>
Hyb<T> to_hyb(const Sparse<T>& A, HybOptions options) {
  return with_host_memory("converting to hyb", [&] {
    const Executor& exec = A.executor();
    const auto [pattern, rows, entry_values] = list_entries(A);
    const std::int32_t width = choose_width(pattern, options.width);
    const Indices tail_offsets = prefix_sums(tabulated(exec, A.rows(), LengthBeyond{pattern.offsets.data(), width}));
    const std::int64_t head_size = A.rows() * width;
    const std::int64_t tail_size = last(tail_offsets);
    check_padding(Format::hyb, pattern, head_size + tail_size, sizeof(T) + sizeof(std::int32_t));

    const EllShape shape(exec, A.rows(), width);
    HybLayout layout{{}, A.rows(), shape.layout(), static_cast<std::int32_t>(head_size), tail_offsets.data()};
    const Indices slots =
        tabulated(exec, pattern.nnz(), SlotByRank<HybLayout>{layout, pattern.offsets.data(), rows.data(), nullptr});
    const Indices columns = scattered(pattern.columns, slots, head_size + tail_size, -1);
    const Array<T> values = scattered(entry_values, slots, head_size + tail_size);
    layout.heads.columns = columns.data();

    const CsrPattern32 tails{A.rows(), A.cols(), tail_offsets, columns.slice(head_size, tail_size)};
    const Ell<T> ell =
        make_ell(shape, A.cols(), pattern.nnz() - tail_size, columns.slice(0, head_size), values.slice(0, head_size));
    const Coo<T> coo = make_coo(tails, row_indices(tails), tails.columns, values.slice(head_size, tail_size));
    Structure structure{.format = Format::hyb,
                        .description = fmt::format("hyb: {}; {}", ell.describe(), coo.describe()),
                        .rows = A.rows(),
                        .cols = A.cols(),
                        .nnz = pattern.nnz(),
                        .indices = {shape.offsets, tail_offsets, columns},
                        .row_indices = coo.row_indices()};
    const auto make_kernel = [&](const auto& /*view*/) { return std::make_unique<TwoPartKernel<T>>(ell, coo); };
    return Access::make<Hyb<T>>(make_padded(std::move(structure), values, layout, make_kernel), ell, coo);
  });
}

template <Scalar T>
Hyb<T> Hyb<T>::to(const Executor& exec) const {
  return to_hyb(to_csr(*this).to(exec), {.width = ell_.width()});
}

#define KRYLITH_INSTANTIATE(T) \
  template class Hyb<T>;       \
  template Hyb<T> to_hyb(const Sparse<T>&, HybOptions);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
