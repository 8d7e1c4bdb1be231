#pragma once

#include <cstdint>

#include "formats/kernel_choice.hpp"
#include "krylith/array.hpp"

// The checks on a CSR matrix's structure. Each throws an InvalidArgument that names the first fault.

namespace krylith::detail {

/// That a matrix of this size can be indexed with I.
template <Index I>
void check_fits(std::int64_t rows, std::int64_t cols, std::int64_t nnz = 0);

/// The last of the offsets, which may be on a GPU.
template <Index I>
std::int64_t entry_count(const Array<I>& offsets);

/// Always checks the arrays' sizes, and with Validate::yes their content too.
template <Index I>
RowLengths survey_structure(std::int64_t rows, std::int64_t cols, const Array<I>& offsets, const Array<I>& columns,
                            std::int64_t value_count, Validate validate);

}  // namespace krylith::detail
