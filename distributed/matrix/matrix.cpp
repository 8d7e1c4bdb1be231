#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/option_table.hpp"
#include "distributed/communicator.hpp"
#include "distributed/matrix/split_csr.hpp"
#include "formats/sparse_impl.hpp"
#include "formats/structure_checks.hpp"
#include "krylith/detail/device_scope.hpp"
#include "krylith/mpi.hpp"

namespace krylith::mpi {
namespace {

using namespace detail;
using namespace detail::distributed;

/// A lone rank has an ordinary matrix.
template <Scalar T, Index I>
Operator<T> unsplit(const Csr<T, I>& A) {
  if constexpr (std::is_same_v<I, std::int32_t>) return A;
  if (A.rows() + A.nnz() > std::numeric_limits<std::int32_t>::max()) {
    const Executor& exec = A.executor();
    return Csr<T, I>::from_arrays(A.rows(), A.cols(), A.row_offsets().to(exec), A.columns().to(exec), A.values(),
                                  Validate::no);
  }
  return csr_around(with_index_type<std::int32_t>(sparse_impl(A).pattern()), A.values());
}

template <Scalar T, Index I>
SplitPattern split_pattern_of(const Csr<T, I>& rows, const Partition& partition) {
  const Array<I> offsets = on_host(rows.row_offsets());
  const Array<I> columns = on_host(rows.columns());
  return SplitPattern::of(HostIndices(std::span<const I>(offsets)), HostIndices(std::span<const I>(columns)), partition,
                          rows.executor());
}

}  // namespace

template <Scalar T>
template <Index I>
Matrix<T> Matrix<T>::from_rows(MPI_Comm comm, const Csr<T, I>& rows) {
  const std::shared_ptr<Communicator> ranks = Communicator::of(comm);
  return ranks->collectively([&] {
    RowDistribution{ranks.get()}.require_same({{"the scalar type", std::string(scalar_name<T>())},
                                               {"the executor", rows.executor().is_gpu() ? "a GPU" : "the CPU"}});
    const Partition partition(*ranks, rows.rows());
    if (rows.rows() > 0 && rows.cols() != partition.total()) {
      throw InvalidArgument(
          fmt::format("the ranks have {} rows in all, but these have {} columns; the whole must be square, and each "
                      "rank's rows as wide as it",
                      partition.total(), rows.cols()));
    }
    if (ranks->size() == 1 && rows.rows() == rows.cols()) return Matrix(unsplit(rows), {0, rows.rows(), rows.nnz(), 0});

    const auto A = std::make_shared<SplitCsr<Native<T>>>(partition, split_pattern_of(rows, partition), rows.values());
    return Matrix(Access::make<Operator<T>>(A),
                  {partition.first(), partition.total(), A->count(), A->routes().ghost_count()});
  });
}

template <Scalar T>
template <Index Offset>
Matrix<T> Matrix<T>::view(MPI_Comm comm, const Executor& exec, std::int64_t rows, const Offset* row_offsets,
                          const std::int64_t* columns, const T* values, IndexBase base) {
  const std::shared_ptr<Communicator> ranks = Communicator::of(comm);
  return ranks->collectively([&] {
    if (rows < 0) throw InvalidArgument(fmt::format("a rank can't have {} rows", rows));
    const Partition partition(*ranks, rows);
    // An empty rank may pass null for its one offset.
    if (rows == 0) return from_rows(comm, Csr<T, std::int64_t>::from_triplets(exec, 0, 0, {}));
    const auto offsets =
        shifted<std::int64_t>(view_array(exec, "row_offsets", row_offsets, rows + 1, Validate::yes), 0);
    return from_rows(comm,
                     Csr<T, std::int64_t>::view(exec, rows, partition.total(), offsets.data(), columns, values, base));
  });
}

template <Scalar T>
Operator<T> schwarz(const Matrix<T>& A, const MakeLocal<T>& make_local, const SchwarzOptions& options) {
  return impl(A).distribution().together([&] {
    if (!make_local) throw InvalidArgument("make_local is empty; pass a function that preconditions a subdomain");
    check_ranges(options);
    const DeviceScope scope(A.executor().device());  // for make_local
    const auto* split = SplitMatrix<Native<T>>::behind(A);
    if (split == nullptr) return make_local(A);
    return split->schwarz([&](const Operator<T>& subdomain, const SolveOptions&) { return make_local(subdomain); },
                          {.schwarz = options});
  });
}

#define INSTANTIATE_MATRIX(T, I)                                                                                       \
  template Matrix<T> Matrix<T>::from_rows(MPI_Comm, const Csr<T, I>&);                                                 \
  template Matrix<T> Matrix<T>::view(MPI_Comm, const Executor&, std::int64_t, const I*, const std::int64_t*, const T*, \
                                     IndexBase);
KRYLITH_FOR_SCALARS_AND_INDICES(INSTANTIATE_MATRIX)

#define KRYLITH_INSTANTIATE(T) \
  template Operator<T> schwarz(const Matrix<T>&, const MakeLocal<T>&, const SchwarzOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::mpi
