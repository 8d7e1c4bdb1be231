#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "algebra/canonical_rows.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "krylith/algebra.hpp"

// What the operations of krylith/algebra.hpp share. Each finds a pattern once, and says how to compute its values.

namespace krylith::detail {

/// A matrix whose values compute(values) writes, now and after each refresh of `inputs`. It must hold what it reads.
template <Scalar T>
Csr<T> derived(const CsrPattern32& pattern, const std::vector<Sparse<T>>& inputs,
               std::function<void(Array<T>)> compute);

/// Throws, in the name of `user`, unless a result of this many rows or entries can have 32-bit indices.
void check_result_fits(std::int64_t count, std::string_view user);

/// The offsets of rows of these lengths, whose total is checked.
Indices offsets_from(const Indices& lengths, std::string_view user);

}  // namespace krylith::detail
