#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/instantiate.hpp"
#include "core/ranks/routes.hpp"
#include "distributed/communicator.hpp"
#include "formats/host_csr.hpp"
#include "formats/structure_checks.hpp"
#include "gallery/part.hpp"
#include "krylith/mpi.hpp"

namespace krylith::mpi {
namespace {

using namespace detail;
using namespace detail::distributed;

/// Where this rank's items in `own` meet each rank's in `other`.
std::vector<Segment> overlaps(const Partition& own, const Partition& other) {
  std::vector<Segment> segments;
  for (int r = 0; r + 1 < std::ssize(other.starts()); ++r) {
    const std::int64_t first = std::max(own.first(), other.starts()[r]);
    const std::int64_t end = std::min(own.end(), other.starts()[r + 1]);
    if (first < end) segments.push_back({r, first - own.first(), end - first});
  }
  return segments;
}

/// On the host.
template <class X>
void move_items(Communicator& comm, const Partition& from, const X* source, const Partition& to, X* target) {
  comm.exchange(messages_along(overlaps(from, to), source), messages_along(overlaps(to, from), target), nullptr);
}

/// How many rows this rank is to have.
std::int64_t balanced_count(Communicator& comm, const HostIndices& offsets, const Partition& entries, int block_size) {
  const std::int64_t rows = offsets.size() - 1;
  std::vector<std::int64_t> rows_before(comm.size());
  for (int r = 0; r < comm.size(); ++r)
    rows_before[r] = offsets.lower_bound(0, rows, entries.total() * r / comm.size() - entries.first());
  rows_before = comm.all_to_all(rows_before);

  std::vector<std::int64_t> cuts =
      comm.all_gather(std::reduce(rows_before.begin(), rows_before.end()) / block_size * block_size);
  cuts.push_back(Partition(comm, rows).total());
  return cuts[comm.rank() + 1] - cuts[comm.rank()];
}

/// The columns of the ranks that have rows, which must agree.
std::int64_t common_width(Communicator& comm, std::int64_t rows, std::int64_t cols) {
  const bool counts = RowDistribution{&comm}.all(rows == 0) || rows > 0;
  const std::int64_t widest = std::ranges::max(comm.all_gather(counts ? cols : 0));
  if (rows == 0 || cols == widest) return widest;
  throw InvalidArgument(fmt::format("these rows have {} columns, but another rank's have {}", cols, widest));
}

}  // namespace

template <Scalar T, Index I>
Csr<T, I> balance(MPI_Comm comm, const Csr<T, I>& rows, int block_size) {
  Communicator& ranks = *Communicator::of(comm);
  return ranks.collectively([&] {
    if (block_size < 1) throw InvalidArgument(fmt::format("block_size is {}, but must be at least 1", block_size));
    RowDistribution{&ranks}.require_same({{"block_size", std::to_string(block_size)},
                                          {"the scalar type", std::string(scalar_name<T>())},
                                          {"the size of an index", std::to_string(sizeof(I))}});
    const std::int64_t cols = common_width(ranks, rows.rows(), rows.cols());
    if (ranks.size() == 1) return rows;

    const Csr<T, I> source = on_host(rows);
    const Partition old_rows(ranks, source.rows());
    const Partition old_entries(ranks, source.nnz());
    const Partition new_rows(ranks, balanced_count(ranks, HostCsr(source).offsets, old_entries, block_size));

    std::vector<I> lengths(source.rows() + 1);
    std::adjacent_difference(source.row_offsets().data(), source.row_offsets().data() + lengths.size(),
                             lengths.begin());
    std::vector<I> offsets(new_rows.count() + 1);
    move_items(ranks, old_rows, lengths.data() + 1, new_rows, offsets.data() + 1);
    const Partition new_entries(ranks, std::reduce(offsets.begin(), offsets.end(), std::int64_t{0}));
    check_fits<I>(new_rows.count(), cols, new_entries.count());
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

    std::vector<I> columns(new_entries.count());
    std::vector<T> values(new_entries.count());
    move_items(ranks, old_entries, source.columns().data(), new_entries, columns.data());
    move_items(ranks, old_entries, source.values().data(), new_entries, values.data());
    return Csr<T, I>::from_vectors(rows.executor(), new_rows.count(), cols, std::move(offsets), std::move(columns),
                                   std::move(values));
  });
}

template <Scalar T>
Dense<T> redistribute(MPI_Comm comm, const Dense<T>& x, std::int64_t rows) {
  Communicator& ranks = *Communicator::of(comm);
  return ranks.collectively([&] {
    RowDistribution{&ranks}.require_same({{"the scalar type", std::string(scalar_name<T>())}});
    const std::int64_t cols = common_width(ranks, x.rows(), x.cols());
    auto target = Dense<T>::uninitialized(host_of(x.executor()), rows, cols);
    const Partition from(ranks, x.rows());
    const Partition to(ranks, rows);
    if (from.total() != to.total())
      throw InvalidArgument(fmt::format("the ranks have {} rows in all, but ask for {}", from.total(), to.total()));
    const std::vector<T> source = x.to_vector();
    for (std::int64_t j = 0; j < cols; ++j)
      move_items(ranks, from, source.data() + j * x.rows(), to, target.data() + j * rows);
    return x.executor().is_gpu() ? target.to(x.executor()) : target;
  });
}

template <Scalar T, Index I>
Csr<T, I> gallery_rows(MPI_Comm comm, std::string_view name, std::int64_t size, const Executor& exec) {
  Communicator& ranks = *Communicator::of(comm);
  return ranks.collectively([&] {
    RowDistribution{&ranks}.require_same({{"the gallery matrix", fmt::format("{}:{}", name, size)}});
    const Csr<T, I> rows = balance(comm, gallery_part<T, I>(name, size, {ranks.rank(), ranks.size()}, host_of(exec)),
                                   gallery_block_size(name));
    return exec.is_gpu() ? rows.to(exec) : rows;
  });
}

#define INSTANTIATE_MATRIX(T, I)                               \
  template Csr<T, I> balance(MPI_Comm, const Csr<T, I>&, int); \
  template Csr<T, I> gallery_rows(MPI_Comm, std::string_view, std::int64_t, const Executor&);
KRYLITH_FOR_SCALARS_AND_INDICES(INSTANTIATE_MATRIX)

#define KRYLITH_INSTANTIATE(T) template Dense<T> redistribute(MPI_Comm, const Dense<T>&, std::int64_t);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::mpi
