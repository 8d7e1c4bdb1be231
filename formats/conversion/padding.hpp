#pragma once

#include <cstddef>

#include "formats/conversion/pattern.hpp"
#include "krylith/format.hpp"

namespace krylith::detail {

/// Refuses a conversion that would be nearly all padding and large, or that would have more slots than 32 bits count.
void check_padding(Format format, const CsrPattern32& entries, std::int64_t slots, std::size_t slot_bytes);

/// For Structure::entry_bits, given the slot of each entry.
Indices mark_entries(const Indices& entry_slots, std::int64_t slots);

/// The slots of a layout that aren't padding.
template <class Layout>
CsrPattern32 stored_pattern(const Executor& exec, const Layout& layout, std::int64_t cols);

}  // namespace krylith::detail
