#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "core/backend.hpp"
#include "core/loops/fill.hpp"
#include "core/loops/indices.hpp"
#include "core/loops/loops.hpp"
#include "krylith/error.hpp"
#include "krylith/semiring/plan.hpp"
#include "semiring/layout_steps.hpp"

namespace krylith::detail::semiring {
namespace {

using Numbers = Array<std::int64_t>;
using Numbers32 = Array<std::int32_t>;

/// Short enough to leave the lists even, and long enough that the partial sums are small beside the entries.
std::int64_t longest_subrow(const AnyPattern& A, const Geometry& geometry) {
  const std::int64_t mean = A.nnz() / std::max<std::int64_t>(A.rows, 1);
  const std::int64_t longest =
      std::clamp<std::int64_t>(4 * std::max<std::int64_t>(mean, geometry.element_bytes), 64, 1024);
  if (A.rows + A.nnz() / longest < INT32_MAX) return longest;
  throw InvalidArgument(fmt::format("a pattern of {} rows and {} entries is too large to pack", A.rows, A.nnz()));
}

/// Lists, but for their arrays.
Lists choose_shape(const AnyPattern& A, std::int64_t subrows, const Geometry& geometry) {
  using N = std::int64_t;
  const auto whole_slices = [](N lists) { return ceil_div<N>(lists, Lists::slice) * Lists::slice; };
  const int column_bits = std::max(static_cast<int>(std::bit_width<std::uint64_t>(A.cols)), 1);
  const N most_slots = std::min<N>(geometry.most_slots, N{1} << (32 - column_bits));
  const N most_lists = std::max(geometry.most_lists / Lists::slice, 1) * N{Lists::slice};

  const N waves = std::max<N>(ceil_div(subrows, most_lists * most_slots), 1);
  const N in_wave = std::max<N>(ceil_div(subrows, waves), 1);
  const N slots_for_steps = ceil_div(geometry.least_steps * subrows, std::max<N>(A.nnz(), 1));
  const N lists =
      whole_slices(ceil_div(in_wave, std::clamp(slots_for_steps, ceil_div(in_wave, most_lists), most_slots)));
  const N slots = ceil_div(in_wave, lists);
  return {.waves = ceil_div(subrows, lists * slots),
          .per_wave = static_cast<int>(lists),
          .slots = static_cast<int>(slots),
          .column_bits = column_bits};
}

/// The subrows of a matrix, with the arrays that they point to.
struct CutRows {
  Numbers32 first_subrows;
  Numbers32 rows;
  Numbers32 partial_rows;

  Subrows of(const AnyPattern& A) const { return {Rows(A), rows.size(), first_subrows.data(), rows.data()}; }
};

CutRows cut_rows(const AnyPattern& A, std::int64_t longest) {
  const Executor& exec = A.executor();
  auto counts = Numbers32::uninitialized(exec, A.rows);
  for_each(exec, A.rows, CountSubrows{Rows(A), longest, counts.data()});
  const Numbers32 first_subrows = prefix_sums(counts);
  const std::int64_t subrows = last(first_subrows);
  CutRows cut{first_subrows, Numbers32::uninitialized(exec, subrows), Numbers32::uninitialized(exec, subrows - A.rows)};
  for_each(exec, subrows, FindSubrowRows{first_subrows.data(), A.rows, cut.rows.data(), cut.partial_rows.data()});
  return cut;
}

Numbers rank_subrows(const Executor& exec, const Subrows& subrows, const Lists& shape, std::int64_t longest) {
  auto keys = Numbers::uninitialized(exec, subrows.count);
  for_each(exec, subrows.count, RankSubrows{subrows, std::int64_t{shape.per_wave} * shape.slots, longest, keys.data()});
  return stable_sort(keys, shape.waves * (longest + 1)).order;
}

/// Writes each cell's target, and returns its start.
Numbers assign_cells(const Assignment& assignment, Numbers32 targets) {
  auto lengths = Numbers::uninitialized(targets.executor(), targets.size());
  for_each(targets.executor(), targets.size(), AssignCells{assignment, lengths.data(), targets.data()});
  return prefix_sums(lengths);
}

Numbers find_slice_starts(const Executor& exec, const CellStarts& cells, std::int64_t slices) {
  auto counts = Numbers::uninitialized(exec, slices);
  for_each(exec, slices, CountQuads{cells, counts.data()});
  return prefix_sums(counts);
}

/// The slab that begins with slice `first` ends before this one. Its keys must fit 31 bits.
std::int64_t end_of_slab(const std::vector<std::int64_t>& slice_starts, std::int64_t first, std::int64_t nnz) {
  const std::int64_t limit = std::min(std::ssize(slice_starts), first + (INT32_MAX >> Slab::band_bits) / Lists::slice);
  return owner_of(slice_starts[first] + slab_size(nnz) / Quad::size, slice_starts.data(), first + 1, limit);
}

void fill_slab(const Assignment& assignment, const Numbers& cell_starts, std::int64_t first_list, std::int64_t end_list,
               const Destination& to) {
  const Executor& exec = cell_starts.executor();
  const int slots = assignment.shape.slots;
  const std::int64_t size = element(cell_starts, end_list * slots) - element(cell_starts, first_list * slots);
  auto entries = Array<std::uint32_t>::uninitialized(exec, size);
  auto sources = Numbers::uninitialized(exec, to.value_bytes > 0 ? size : 0);
  auto keys = Numbers32::uninitialized(exec, size);
  const Slab slab{{cell_starts.data(), slots}, first_list, entries.data(), sources.data()};
  for_each(exec, (end_list - first_list) * slots, FillSlab{assignment, slab, keys.data()});
  const auto [sorted, order] = stable_sort(keys, (end_list - first_list) << Slab::band_bits);
  for_each(exec, size, PlaceEntries{slab, sorted.data(), order.data(), to});
}

/// A CPU reads single words fastest row by row, as a view does.
std::shared_ptr<Plan> plan_of_copy(const AnyPattern& A, Values values, const Geometry& geometry) {
  const Executor& exec = A.executor();
  std::int64_t bytes = values.count * values.bytes_each;
  auto own = Array<std::byte>::uninitialized(exec, bytes);
  std::copy_n(static_cast<const std::byte*>(values.data.get()), bytes, own.data());
  values.data = share_values(own).data;
  const auto copy = [&]<class I>(const Array<I>& indices) -> AnyIndices {
    bytes += indices.size() * std::int64_t{sizeof(I)};
    return indices.to(exec);
  };
  const AnyPattern copied{A.rows, A.cols, std::visit(copy, A.offsets), std::visit(copy, A.columns)};
  const std::shared_ptr<Plan> plan = view_plan(copied, values, geometry);
  plan->arrays.push_back(std::make_shared<decltype(plan->source)>(std::exchange(plan->source, std::nullopt)));
  plan->bytes += bytes;
  plan->description = fmt::format("packed row by row, in pieces of {}", geometry.piece_length);
  return plan;
}

}  // namespace

std::shared_ptr<Plan> packed_plan(const AnyPattern& A, const Values& values, const Geometry& geometry) {
  const Executor& exec = A.executor();
  if (!exec.is_gpu() && !is_reference(exec) && geometry.element_bytes <= 8) return plan_of_copy(A, values, geometry);
  const std::int64_t longest = longest_subrow(A, geometry);
  const CutRows cut = cut_rows(A, longest);
  Lists lists = choose_shape(A, cut.rows.size(), geometry);

  const Numbers ranked = rank_subrows(exec, cut.of(A), lists, longest);
  const Assignment assignment{cut.of(A), ranked.data(), lists};
  const auto targets = Numbers32::uninitialized(exec, lists.waves * lists.per_wave * lists.slots);
  const Numbers cell_starts = assign_cells(assignment, targets);
  const Numbers slice_starts = find_slice_starts(exec, {cell_starts.data(), lists.slots}, lists.slices());
  const std::vector<std::int64_t> on_host = slice_starts.to_vector();
  const std::int64_t quads = on_host.back();

  auto plan = std::make_shared<Plan>(A, geometry);
  const Destination to{
      .slice_starts = plan->keep(slice_starts),
      .quads = plan->keep(Array<Quad>::uninitialized(exec, quads)),
      .values = plan->keep(Array<std::byte>::uninitialized(exec, quads * Quad::size * values.bytes_each)),
      .source_values = static_cast<const std::byte*>(values.data.get()),
      .value_bytes = values.bytes_each};
  fill_adjacent(exec, to.quads, quads, Lists::empty_quad());
  for (std::int64_t first = 0, end = 0; first < lists.slices(); first = end) {
    end = end_of_slab(on_host, first, A.nnz());
    fill_slab(assignment, cell_starts, first * Lists::slice, end * Lists::slice, to);
  }

  lists.slice_starts = to.slice_starts;
  lists.quads = to.quads;
  lists.targets = plan->keep(targets);
  plan->storage.layout = lists;
  plan->storage.values = to.values;
  plan->add_partials(plan->keep(cut.partial_rows), cut.partial_rows.size());
  plan->description =
      fmt::format("packed, in waves of {} lists of {} slots, with {:.2f} bytes an entry", lists.per_wave, lists.slots,
                  static_cast<double>(plan->bytes) / std::max(static_cast<double>(A.nnz()), 1.0));
  exec.synchronize();  // so that the caller may free A's arrays at once
  return plan;
}

}  // namespace krylith::detail::semiring
