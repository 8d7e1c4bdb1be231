#include "formats/conversion/mirror.hpp"

#include <fmt/format.h>

#include <array>

#include "core/instantiate.hpp"
#include "core/loops/loops.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/structure_checks.hpp"
#include "krylith/error.hpp"

namespace krylith {
namespace detail {
namespace {

template <class T>
const SparseImpl<T>& triangle_behind(const OperatorImpl<T>& A) {
  if (A.distribution().is_split())
    throw InvalidArgument("mirror works within one rank, but A is distributed; mirror it before you split its rows");
  const auto* matrix = dynamic_cast<const SparseImpl<T>*>(A.entries());
  if (matrix == nullptr)
    throw InvalidArgument(fmt::format("mirror needs the entries of a matrix, but A is a {} operator", A.name()));
  if (A.rows() != A.cols())
    throw InvalidArgument(fmt::format("mirror needs a square matrix, but A is {} x {}", A.rows(), A.cols()));
  return *matrix;
}

/// Its rows are sorted. Zeros in the other triangle, as a block or a dense array has them, are left out.
template <class T>
CsrPattern32 mirrored_pattern(const SparseImpl<T>& A) {
  const Executor& exec = A.executor();
  const std::int64_t n = A.rows();
  const RowStatistics sides = A.weigh_rows(Array<double>::uninitialized(exec, n).data());
  if (sides.lower > 0 && sides.upper > 0) {
    throw InvalidArgument(fmt::format(
        "mirror needs one triangle, but A has values below the diagonal in {:.0f} of its rows, and above it "
        "in {:.0f}; if A is stored whole, drop mirror",
        sides.lower, sides.upper));
  }
  const CsrPattern32 stored = with_index_type<std::int32_t>(A.pattern());
  const std::int64_t count = stored.nnz();
  check_fits<std::int32_t>(n + 1, n, 2 * count);
  const Indices stored_rows = row_indices(stored);
  auto rows = Indices::uninitialized(exec, 2 * count);
  auto columns = Indices::uninitialized(exec, 2 * count);
  auto sources = Indices::uninitialized(exec, 2 * count);
  for_each(exec, count,
           ListWithMirror{stored_rows.data(), stored.columns.data(), stored.sources ? stored.sources->data() : nullptr,
                          static_cast<std::int32_t>(count), static_cast<std::int32_t>(n), sides.upper > 0,
                          sides.lower > 0, rows.data(), columns.data(), sources.data()});
  // Of the pattern, it takes only the size and the lists.
  const CsrPattern32 all = sorted_by_column({n + 1, n, stored.offsets, columns, sources}, rows);
  const Indices offsets = all.offsets.slice(0, n + 1);
  const std::int64_t wanted = last(offsets);
  return {n, n, offsets, all.columns.slice(0, wanted), all.sources->slice(0, wanted)};
}

}  // namespace

template <Scalar T>
MirroredCopy<T>::MirroredCopy(const Operator<T>& A, Mirror mirror)
    : owner_(A),
      triangle_(triangle_behind(impl(A))),
      conjugates_(mirror == Mirror::hermitian),
      pattern_(mirrored_pattern(triangle_)),
      matrix_(csr_around(pattern_, Array<T>::uninitialized(A.executor(), pattern_.nnz()))) {
  follow_values();
}

template <Scalar T>
void MirroredCopy<T>::follow_values() {
  Array<T> values = matrix_.values();
  for_each(values.executor(), values.size(),
           GatherMirrored<Native<T>>{as_native(triangle_.values().data()), pattern_.sources->data(),
                                     as_native(values.data()), conjugates_});
}

}  // namespace detail

std::string_view to_string(Mirror mirror) {
  constexpr std::array names{"none", "symmetric", "hermitian"};
  return names.at(static_cast<std::size_t>(mirror));
}

template <Scalar T>
Csr<T> mirrored(const Sparse<T>& A, Mirror mirror) {
  if (mirror == Mirror::none) throw InvalidArgument("mirrored needs Mirror::symmetric or Mirror::hermitian");
  return detail::with_host_memory("mirroring", [&] { return detail::MirroredCopy<T>(A, mirror).matrix(); });
}

#define KRYLITH_INSTANTIATE(T)            \
  template class detail::MirroredCopy<T>; \
  template Csr<T> mirrored(const Sparse<T>&, Mirror);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
