#pragma once

#include <string_view>

#include "io/formats/matrix_market_header.hpp"
#include "io/reader.hpp"
#include "io/streams/archive.hpp"
#include "io/streams/source.hpp"

// The readers that reader.cpp chooses among. Those for NumPy are in npy.hpp.

namespace krylith::detail {

/// `opening` is a copy of the first of the lines, and has a banner. The rest are parsed as they come, and never held.
Reader read_matrix_market(const Source& opening, Lines lines);

/// A table of numbers with one row a line, as MATLAB, NumPy and spreadsheets save it. A complex one looks like 1+2j.
Reader read_plain_text(Lines lines, const ReadOptions& options);

/// An archive: a .npz file, or a matrix NAME with perhaps a right-hand side NAME_b, as the SuiteSparse Matrix
/// Collection packs them. It is read once, from front to back.
Reader read_bundle(Archive archive, const ReadOptions& options);

// The formats of Duff, Grimes and Lewis: Harwell-Boeing (1992), and Rutherford-Boeing (1997), whose matrices differ
// only in a shorter header.

bool is_harwell_boeing(std::string_view opening);
[[noreturn]] void fail_without_harwell_boeing_header(const Source& opening);

/// `opening` is a copy of the first of the lines.
Reader read_harwell_boeing(const Source& opening, Lines lines, const ReadOptions& options);

// What PETSc's binary viewer writes: big-endian objects, one after another.

bool is_petsc(Stream& stream);

/// The first Mat, with the first Vec of its height for the right-hand side. Without a Mat, the first Vec.
Reader read_petsc(Stream stream, const ReadOptions& options);

}  // namespace krylith::detail
