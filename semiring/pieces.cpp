#include <fmt/format.h>

#include "core/loops/loops.hpp"
#include "semiring/piece_steps.hpp"
#include "semiring/stored.hpp"

namespace krylith::detail::semiring {

Stored cut_into_pieces(const AnyPattern& A, const Values& values, const Geometry& geometry) {
  const Executor& exec = A.executor();
  const Rows rows(A);
  const std::int64_t items = A.rows + A.nnz();
  const std::int64_t length = geometry.piece_length;
  const std::int64_t count = ceil_div(items, length);

  Stored stored;
  std::int32_t* first_rows = stored.keep(Array<std::int32_t>::uninitialized(exec, count + 1));
  for_each(exec, count + 1, FindPieceRows{rows, length, first_rows});
  stored.storage.layout = Pieces{rows.offsets, rows.columns, count, length, items, first_rows};
  stored.storage.values = values.data.get();
  stored.add_partials(exec, first_rows + 1, std::max<std::int64_t>(count - 1, 0), geometry.element_bytes);
  stored.description = fmt::format("a view, with its rows and entries in pieces of {}", length);
  return stored;
}

}  // namespace krylith::detail::semiring
