#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/reader.hpp"
#include "io/streams/source.hpp"

// How each format is recognised and opened. An `opening` is a copy of the first of a text's lines.

namespace krylith::detail {

/// The first of the opening comment lines that is meant as a banner, even a misspelt one. Empty if there is none.
std::string_view find_banner(std::string_view text);

/// The message for a file that has none.
std::string lacks_banner(const Source& opening);

/// `opening` has a banner. The lines are parsed as they come, and never held.
Reader read_matrix_market(const Source& opening, Lines lines);

bool is_harwell_boeing(std::string_view opening);
Reader read_harwell_boeing(const Source& opening, Lines lines, const ReadOptions& options);

/// A table of numbers with one row a line, as MATLAB, NumPy and spreadsheets save it. A complex one looks like 1+2j.
Reader read_plain_text(Lines lines, const ReadOptions& options);

bool is_petsc(Stream& stream);

/// The first Mat, with the first Vec of its height for the right-hand side. Without a Mat, the first Vec.
Reader read_petsc(Stream stream, const ReadOptions& options);

Reader read_npy(Stream stream, const ReadOptions& options);

/// A file in an archive, kept in memory because its turn has passed.
struct ArchiveMember {
  std::filesystem::path path;
  std::string name;  ///< for messages
  std::string bytes;

  std::string stem() const { return FileName(path).stem; }
};

/// A sparse matrix as scipy.sparse.save_npz stores it.
Reader read_npz(std::string name, std::vector<ArchiveMember> members);

}  // namespace krylith::detail
