#include "formats/padded_matrix.hpp"

#include <fmt/format.h>

#include <limits>

#include "formats/conversion/entry_loop.hpp"
#include "krylith/error.hpp"

namespace krylith::detail {

void check_padding(Format format, const CsrPattern32& entries, std::int64_t slots, std::size_t slot_bytes) {
  constexpr std::int64_t most_padding_an_entry = 20;
  constexpr double harmless_megabytes = 64;
  const double megabytes = 1e-6 * static_cast<double>(slots) * static_cast<double>(slot_bytes);
  const bool wasteful = slots - entries.nnz() > most_padding_an_entry * entries.nnz() && megabytes > harmless_megabytes;
  if (!wasteful && slots < std::numeric_limits<std::int32_t>::max()) return;
  throw InvalidArgument(
      fmt::format("as {}, this {} x {} matrix with {} entries would take {} slots and {:.0f} MB, {}; use {}coo or csr",
                  to_string(format), entries.rows, entries.cols, entries.nnz(), slots, megabytes,
                  wasteful ? "nearly all of it padding" : "too many for 32-bit indices",
                  wasteful && format != Format::hyb ? "hyb, " : ""));
}

Indices mark_entries(const Indices& entry_slots, std::int64_t slots) {
  const Indices marks = scattered(entry_slots, entry_slots, slots, -1);
  return tabulated(marks.executor(), ceil_div<std::int64_t>(slots, 32), PackBits{marks.data(), slots});
}

template <class Layout>
CsrPattern32 stored_pattern(const Executor& exec, const Layout& layout, std::int64_t cols) {
  auto lengths = Indices::uninitialized(exec, layout.rows);
  auto positions = Indices::uninitialized(exec, layout.rows);
  for_each(exec, layout.rows, MeasureRows<Layout>{layout, lengths.data(), positions.data()});
  const Indices offsets = prefix_sums(lengths);

  auto columns = Indices::uninitialized(exec, last(offsets));
  auto slots = Indices::uninitialized(exec, columns.size());
  for_each_entry(offsets, slots.size(),
                 ListSlots<Layout>{layout, offsets.data(), positions.data(), columns.data(), slots.data()});
  return filtered({layout.rows, cols, offsets, columns, slots},
                  tabulated(exec, columns.size(), AtLeast{columns.data(), 0}));
}

#define KRYLITH_INSTANTIATE(Unused, Layout) \
  template CsrPattern32 stored_pattern(const Executor&, const Layout&, std::int64_t);
KRYLITH_FOR_LAYOUTS_WITH(KRYLITH_INSTANTIATE, void)

}  // namespace krylith::detail
