#include "krylith/semiring/plan.hpp"

#include <fmt/format.h>

#include "core/checks.hpp"
#include "core/loops/loops.hpp"
#include "formats/structure_checks.hpp"
#include "krylith/error.hpp"
#include "semiring/layout_steps.hpp"

namespace krylith::detail::semiring {

void Plan::add_partials(const std::int32_t* partial_rows, std::int64_t count) {
  storage.partials = {count, partial_rows, keep(Array<std::byte>::uninitialized(exec, count * geometry.element_bytes))};
}

void Plan::check(const Call& call) const {
  const bool transposed = call.form.transposed;
  const auto check_length = [&](const char* name, std::int64_t size, std::int64_t needed) {
    if (size == needed) return;
    throw InvalidArgument(fmt::format("{} has {} elements but A is {} x {}; {} needs {}", name, size, rows, cols,
                                      transposed ? "its transposed product" : "it", needed));
  };
  check_length("x", call.x_size, transposed ? rows : cols);
  check_length("y", call.y_size, transposed ? cols : rows);
  check_pointer(exec, "x", call.x, call.x_size, geometry.alignment);
  check_pointer(exec, "y", call.y, call.y_size, geometry.alignment);

  const auto x = reinterpret_cast<std::intptr_t>(call.x);
  const auto y = reinterpret_cast<std::intptr_t>(call.y);
  const int size = geometry.element_bytes;
  if (std::max(x, y) >= std::min(x + call.x_size * size, y + call.y_size * size)) return;
  throw InvalidArgument("x and y overlap in memory, but a product can't work in place; give y an array of its own");
}

std::shared_ptr<Plan> view_plan(const AnyPattern& A, const Values& values, const Geometry& geometry) {
  const Executor& exec = A.executor();
  if (values.exec) {
    check_same_executor("values", *values.exec, "A", exec);
    check_same_size("values", values.count, "columns", A.nnz());
  }
  const Rows rows(A);
  const std::int64_t items = A.rows + A.nnz();
  const std::int64_t length = geometry.piece_length;
  const std::int64_t count = ceil_div(items, length);

  auto plan = std::make_shared<Plan>(A, geometry);
  plan->source.emplace(A, values);
  std::int32_t* first_rows = plan->keep(Array<std::int32_t>::uninitialized(exec, count + 1));
  for_each(exec, count + 1, FindPieceRows{rows, length, first_rows});
  plan->storage.layout = Pieces{rows.offsets, rows.columns, count, length, items, first_rows};
  plan->storage.values = values.data.get();
  plan->add_partials(first_rows + 1, std::max<std::int64_t>(count - 1, 0));
  plan->description = fmt::format("a view, with its rows and entries in pieces of {}", length);
  return plan;
}

}  // namespace krylith::detail::semiring
