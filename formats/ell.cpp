#include "krylith/ell.hpp"

#include <fmt/format.h>

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/padded_matrix.hpp"
#include "formats/parts.hpp"

namespace krylith {
namespace detail {

EllShape::EllShape(const Executor& exec, std::int64_t its_rows, std::int64_t width)
    : rows(its_rows), offsets(Indices::from_vector(exec, {0, static_cast<std::int32_t>(rows * width)})) {}

SlicedLayout EllShape::layout(const std::int32_t* columns) const {
  return {rows, Divisor(std::max(static_cast<std::int32_t>(rows), 1)), offsets.data(), columns, nullptr};
}

template <Scalar T>
Ell<T> make_ell(const EllShape& shape, std::int64_t cols, std::int64_t nnz, const Indices& columns,
                const Array<T>& values) {
  const std::int64_t width = values.size() / std::max<std::int64_t>(shape.rows, 1);
  Structure structure{.format = Format::ell,
                      .description = fmt::format("ell of width {}, {} entries in {} slots", width, nnz, values.size()),
                      .rows = shape.rows,
                      .cols = cols,
                      .nnz = nnz,
                      .indices = {shape.offsets, columns}};
  const int lanes = lanes_for_interleaved({.rows = shape.rows, .total = values.size()});
  return Access::make<Ell<T>>(make_padded(std::move(structure), values, shape.layout(columns.data()), lanes), columns);
}

}  // namespace detail

template <Scalar T>
Ell<T> to_ell(const Sparse<T>& A) {
  using namespace detail;
  return with_host_memory("converting to ell", [&] {
    const auto [pattern, rows, values] = list_entries(A);
    const std::int64_t width = row_lengths(pattern).longest;
    const std::int64_t size = A.rows() * width;
    check_padding(Format::ell, pattern, size, sizeof(T) + sizeof(std::int32_t));

    const EllShape shape(A.executor(), A.rows(), width);
    const Indices slots =
        tabulated(A.executor(), pattern.nnz(),
                  SlotByRank<SlicedLayout>{shape.layout(), pattern.offsets.data(), rows.data(), nullptr});
    return make_ell(shape, A.cols(), pattern.nnz(), scattered(pattern.columns, slots, size, -1),
                    scattered(values, slots, size));
  });
}

template <Scalar T>
Ell<T> Ell<T>::to(const Executor& exec) const {
  return detail::with_host_memory("copying a matrix", [&] {
    const detail::EllShape shape(exec, this->rows(), width());
    return make_ell(shape, this->cols(), this->nnz(), columns_.to(exec), this->values().to(exec));
  });
}

#define KRYLITH_INSTANTIATE(T)                                                                                    \
  template class Ell<T>;                                                                                          \
  template Ell<T> detail::make_ell(const EllShape&, std::int64_t, std::int64_t, const Indices&, const Array<T>&); \
  template Ell<T> to_ell(const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
