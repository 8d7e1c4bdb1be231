#include "krylith/dia.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/conversion/entries.hpp"
#include "formats/conversion/moves.hpp"
#include "formats/conversion/slot_steps.hpp"
#include "formats/conversion/tabulate.hpp"
#include "formats/layouts/dia.hpp"
#include "formats/padded_matrix.hpp"
#include "krylith/error.hpp"

namespace krylith {
namespace {

using namespace detail;

Indices find_offsets(const CsrPattern32& pattern, const Indices& rows) {
  const std::int64_t diagonals = pattern.rows + pattern.cols;
  if (diagonals >= std::numeric_limits<std::int32_t>::max()) {
    throw InvalidArgument(fmt::format("a {} x {} matrix has too many diagonals for dia's 32-bit indices; use csr",
                                      pattern.rows, pattern.cols));
  }
  Indices flags = filled(rows.executor(), diagonals, 0);
  for_each(rows.executor(), rows.size(),
           FlagDiagonals{rows.data(), pattern.columns.data(), pattern.rows, flags.data()});
  return shifted<std::int32_t>(flagged_places(prefix_sums(flags)), -pattern.rows);
}

DiaLayout layout_of(std::int64_t rows, std::int64_t cols, const Indices& offsets) {
  return {{}, rows, static_cast<std::int32_t>(cols), static_cast<std::int32_t>(offsets.size()), offsets.data()};
}

template <class T>
Dia<T> make_dia(std::int64_t rows, std::int64_t cols, std::int64_t nnz, const Indices& offsets,
                const Indices& entry_bits, const Array<T>& values) {
  Structure structure{
      .format = Format::dia,
      .description = fmt::format("dia, {} diagonals, {} entries in {} slots", offsets.size(), nnz, values.size()),
      .rows = rows,
      .cols = cols,
      .nnz = nnz,
      .indices = {offsets},
      .entry_bits = entry_bits};
  const int lanes = lanes_for_interleaved({.rows = rows, .total = values.size()});
  return Access::make<Dia<T>>(make_padded(std::move(structure), values, layout_of(rows, cols, offsets), lanes),
                              offsets);
}

}  // namespace

template <Scalar T>
Dia<T> to_dia(const Sparse<T>& A) {
  return with_host_memory("converting to dia", [&] {
    const auto [pattern, rows, values] = list_distinct_entries(A);
    const Indices offsets = find_offsets(pattern, rows);
    const std::int64_t size = A.rows() * offsets.size();
    check_padding(Format::dia, pattern, size, sizeof(T));

    const Indices slots =
        tabulated(A.executor(), pattern.nnz(),
                  SlotByColumn<DiaLayout>{layout_of(A.rows(), A.cols(), offsets), rows.data(), pattern.columns.data()});
    return make_dia(A.rows(), A.cols(), pattern.nnz(), offsets, mark_entries(slots, size),
                    scattered(values, slots, size));
  });
}

template <Scalar T>
Dia<T> Dia<T>::to(const Executor& exec) const {
  return with_host_memory("copying a matrix", [&] {
    return make_dia(this->rows(), this->cols(), this->nnz(), offsets_.to(exec),
                    sparse_impl(*this).structure().entry_bits->to(exec), this->values().to(exec));
  });
}

#define KRYLITH_INSTANTIATE(T) \
  template class Dia<T>;       \
  template Dia<T> to_dia(const Sparse<T>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
