#include "preconditioners/split/rows.hpp"

#include <numeric>

#include "algebra/host_rows.hpp"
#include "algebra/selection.hpp"
#include "core/instantiate.hpp"
#include "formats/conversion/tabulate.hpp"
#include "krylith/error.hpp"

namespace krylith::detail::structure {
namespace {

void check_entries_fit(std::int64_t entries) {
  if (entries > std::numeric_limits<std::int32_t>::max())
    throw OutOfMemory("a rank would hold 2^31 entries or more with its neighbours' rows; use more ranks");
}

/// Of this rank's items and its ghosts.
std::vector<std::int32_t> global_numbers_of(const Ghosts& ghosts) {
  std::vector<std::int32_t> numbers(ghosts.owners().count() + ghosts.size());
  const auto of_ghosts = numbers.begin() + ghosts.owners().count();
  std::iota(numbers.begin(), of_ghosts, static_cast<std::int32_t>(ghosts.first()));
  std::ranges::copy(ghosts.numbers(), of_ghosts);
  return numbers;
}

/// Writes A's columns as they are numbered for `to`, which has the same owners.
void renumber_columns(const CsrPattern32& A, const Ghosts& from, const Ghosts& to, Indices columns) {
  std::vector<std::int32_t> places(A.cols);
  std::iota(places.begin(), places.end(), 0);
  std::ranges::transform(from.numbers(), places.end() - from.size(),
                         [&](std::int64_t ghost) { return to.local_number(ghost); });
  gather_into<std::int32_t, std::int32_t>(Indices::from_vector(A.executor(), std::move(places)), A.columns, columns);
}

/// B above other rows, which are on the host and numbered for `ghosts`.
template <Scalar V>
Matrix<V> stacked(const Matrix<V>& B, const Ghosts& ghosts, const CsrPattern32& rows, const Array<V>& values) {
  const Executor& exec = B.executor();
  check_entries_fit(B.nnz() + rows.nnz());
  auto columns = Indices::uninitialized(exec, B.nnz() + rows.nnz());
  renumber_columns(B.pattern, B.ghosts, ghosts, columns.slice(0, B.nnz()));
  copy_bytes(rows.executor(), rows.columns.data(), exec, columns.data() + B.nnz(), rows.nnz() * sizeof(std::int32_t));
  const Indices offsets = joined(B.pattern.offsets, shifted<std::int32_t>(rows.offsets.slice(1, rows.rows), B.nnz()));
  return {{B.rows() + rows.rows, ghosts.owners().count() + ghosts.size(), offsets, columns},
          joined(B.values, values),
          B.has_hubs,
          ghosts};
}

/// `list` says which of the fetched rows follow B's, given the ghosts of the result.
template <Scalar V, class List>
Matrix<V> with_fetched_rows(const Matrix<V>& B, const Routes& routes, int block_size, const List& list) {
  const Executor& exec = B.executor();
  const FetchedRows fetched = FetchedRows::along(routes, B.pattern, global_numbers_of(B.ghosts));
  std::vector<std::int64_t> columns = B.ghosts.numbers();
  std::ranges::copy_if(fetched.columns, std::back_inserter(columns),
                       [&](std::int64_t column) { return !B.ghosts.owners().owns(column); });
  const Ghosts ghosts = Ghosts::among(B.ghosts.owners(), columns, exec, block_size);
  const CsrPattern32 rows = fetched.arranged(list(ghosts), ghosts);
  auto values = Array<V>::uninitialized(exec, rows.nnz());
  fetched.entries.fetch(B.values, values.data());
  return stacked(B, ghosts, rows, gathered(on_host(values), *rows.sources));
}

template <Scalar V>
Matrix<V> first_rows(const Matrix<V>& A, std::int64_t count) {
  const std::int64_t nnz = element(A.pattern.offsets, count);
  return {{count, A.cols(), A.pattern.offsets.slice(0, count + 1), A.pattern.columns.slice(0, nnz)},
          A.values.slice(0, nnz),
          A.has_hubs,
          A.ghosts};
}

/// The places of the entries in the ghosts' columns.
Indices ghost_entries(const CsrPattern32& A, const Ghosts& ghosts) {
  const auto own = static_cast<std::int32_t>(ghosts.owners().count());
  return flagged_places(prefix_sums(tabulated(A.executor(), A.nnz(), AtLeast{A.columns.data(), own})));
}

}  // namespace

FetchedRows FetchedRows::along(const Routes& routes, const CsrPattern32& A, const std::vector<std::int32_t>& names) {
  const Indices wanted = Indices::from_vector(A.executor(), routes.wanted());
  const CsrPattern32 rows = block_of(A, wanted.data(), {0, wanted.size()}, {0, A.cols});
  const std::vector<std::int32_t> sent_offsets = rows.offsets.to_vector();
  std::vector<std::int32_t> lengths(rows.rows);
  std::transform(sent_offsets.begin() + 1, sent_offsets.end(), sent_offsets.begin(), lengths.begin(), std::minus());

  std::vector<std::int32_t> offsets = routes.send(lengths);
  check_entries_fit(std::reduce(offsets.begin(), offsets.end(), std::int64_t{0}));
  offsets.push_back(0);
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), 0);
  Routes entries = routes.of_parts(sent_offsets, offsets, rows.sources->to_vector());

  std::vector<std::int32_t> columns = rows.columns.to_vector();
  for (std::int32_t& column : columns) column = names[column];
  return {std::move(offsets), entries.send(columns), std::move(entries)};
}

CsrPattern32 FetchedRows::arranged(std::span<const std::int32_t> list, const Ghosts& ghosts) const {
  const Executor host = Executor::cpu(1);
  CsrPattern32 result{
      std::ssize(list), ghosts.owners().count() + ghosts.size(), Indices::uninitialized(host, std::ssize(list) + 1),
      Indices::uninitialized(host, std::ssize(columns)), Indices::uninitialized(host, std::ssize(columns))};
  std::int32_t* next_offset = result.offsets.data();
  std::int32_t* const new_columns = result.columns.data();
  std::int32_t* const sources = result.sources->data();
  std::int32_t end = *next_offset = 0;
  std::vector<std::uint64_t> row;  // each entry's column above its source
  for (const std::int32_t i : list) {
    row.clear();
    for (std::int32_t k = i < 0 ? 0 : offsets[i]; k < offsets[i + 1]; ++k)
      row.push_back(static_cast<std::uint64_t>(ghosts.local_number(columns[k])) << 32U | static_cast<unsigned>(k));
    std::ranges::sort(row);
    for (const std::uint64_t entry : row) {
      new_columns[end] = static_cast<std::int32_t>(entry >> 32U);
      sources[end++] = static_cast<std::int32_t>(entry);
    }
    *++next_offset = end;
  }
  return result;
}

LocalIndices localised(const Indices& numbers, const Partition& owners) {
  std::vector<std::int32_t> indices = numbers.to_vector();
  std::vector<std::int64_t> foreign;
  std::ranges::copy_if(indices, std::back_inserter(foreign), [&](std::int64_t item) { return !owners.owns(item); });
  const Ghosts ghosts = Ghosts::among(owners, foreign, numbers.executor());
  for (std::int32_t& index : indices) index = ghosts.local_number(index);
  return {Indices::from_vector(numbers.executor(), std::move(indices)), ghosts};
}

template <Scalar V>
Matrix<V> with_rows(const Matrix<V>& B, const Ghosts& rows) {
  if (!rows.any(rows.size() > 0)) return B;
  return with_fetched_rows(B, rows.routes(), 1, [&](const Ghosts& /*of_result*/) {
    return factor::unpermuted(static_cast<std::int32_t>(rows.size()));
  });
}

template <Scalar V>
Matrix<V> overlapped(const Matrix<V>& A, int block_size) {
  if (!A.ghosts.any(A.ghosts.size() > 0)) return A;
  const Matrix<V> B = with_whole_nodes(A, block_size);
  return with_fetched_rows(B, B.ghosts.routes(), block_size, [&](const Ghosts& both_layers) {
    std::vector<std::int32_t> list(both_layers.size(), -1);
    for (std::int32_t k = 0; const std::int64_t ghost : B.ghosts.numbers())
      list[place_in(both_layers.numbers(), ghost)] = k++;
    return list;
  });
}

template <Scalar V>
Matrix<V> with_ghost_rows(const Matrix<V>& A, int block_size) {
  if (!A.ghosts.is_split() || A.has_ghost_rows) return A;
  Matrix<V> own = first_rows(overlapped(A, block_size), A.rows());
  own.has_ghost_rows = true;
  return own;
}

// Each entry in a ghost's column goes to its owner, who takes it for part of another row.
template <Scalar V>
Matrix<V> transposed(const Matrix<V>& A) {
  if (!A.ghosts.is_split()) return taken_from(A.values, transposed(A.pattern));
  struct Entry {
    std::int64_t row;
    std::int64_t column;
    V value;
  };
  const Partition rows(A.ghosts.ranks(), A.rows());
  const Indices places = ghost_entries(A.pattern, A.ghosts);
  const std::vector<std::int32_t> row_of = gathered(row_indices(A.pattern), places).to_vector();
  const std::vector<std::int32_t> column_of = gathered(A.pattern.columns, places).to_vector();
  const std::vector<V> value_of = gathered(A.values, places).to_vector();
  std::vector<int> destinations(places.size());
  std::ranges::transform(column_of, destinations.begin(),
                         [&](std::int32_t j) { return A.ghosts.owners().owner_of(A.ghosts.global_number(j)); });
  const std::vector<Entry> received = Routes::towards(rows.ranks(), destinations).fetch([&](std::int32_t k) {
    return Entry{rows.first() + row_of[k], A.ghosts.global_number(column_of[k]), value_of[k]};
  });

  std::vector<std::int64_t> foreign_rows;
  GrowingPattern pattern;
  std::vector<V> values;
  for (std::size_t k = 0; k < received.size(); ++k) {
    pattern.add(received[k].column - A.ghosts.first());
    values.push_back(received[k].value);
    if (k + 1 < received.size() && received[k + 1].row == received[k].row) continue;
    pattern.end_row();
    foreign_rows.push_back(received[k].row);
  }
  const Executor host = Executor::cpu(1);
  const Matrix<V> all =
      stacked(A, A.ghosts, pattern.finish(host, A.cols()), Array<V>::from_vector(host, std::move(values)));
  return first_rows(
      taken_from(all.values, transposed(all.pattern), Ghosts(rows, std::move(foreign_rows), A.executor())),
      A.ghosts.owners().count());
}

template <Scalar V>
Matrix<V> renumbered(const Matrix<V>& A, const Ghosts& ghosts) {
  Matrix<V> result = A;
  result.ghosts = ghosts;
  if (!ghosts.is_split() || ghosts.numbers() == A.ghosts.numbers()) return result;
  result.pattern.cols = ghosts.owners().count() + ghosts.size();
  result.pattern.columns = Indices::uninitialized(A.executor(), A.nnz());
  renumber_columns(A.pattern, A.ghosts, ghosts, result.pattern.columns);
  return result;
}

template <Scalar V>
Matrix<V> without_unused_ghosts(const Matrix<V>& A) {
  if (!A.ghosts.is_split()) return A;
  std::vector<bool> is_used(A.cols());
  for (const std::int32_t j : gathered(A.pattern.columns, ghost_entries(A.pattern, A.ghosts)).to_vector())
    is_used[j] = true;
  std::vector<std::int64_t> used;
  for (std::int64_t j = A.ghosts.owners().count(); j < A.cols(); ++j) {
    if (is_used[j]) used.push_back(A.ghosts.global_number(j));
  }
  return renumbered(A, Ghosts(A.ghosts.owners(), std::move(used), A.executor()));
}

template <Scalar V>
Matrix<V> own_block(const Matrix<V>& A) {
  if (A.ghosts.size() == 0) return A;
  return taken_from(A.values, block_of(A.pattern, nullptr, {0, A.rows()}, {0, A.ghosts.owners().count()}));
}

#define KRYLITH_INSTANTIATE(V)                                    \
  template Matrix<V> with_rows(const Matrix<V>&, const Ghosts&);  \
  template Matrix<V> overlapped(const Matrix<V>&, int);           \
  template Matrix<V> with_ghost_rows(const Matrix<V>&, int);      \
  template Matrix<V> transposed(const Matrix<V>&);                \
  template Matrix<V> renumbered(const Matrix<V>&, const Ghosts&); \
  template Matrix<V> without_unused_ghosts(const Matrix<V>&);     \
  template Matrix<V> own_block(const Matrix<V>&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith::detail::structure
