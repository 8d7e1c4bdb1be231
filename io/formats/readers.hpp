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

/// `opening` has a banner. The lines are parsed as they come, and never held.
Reader read_matrix_market(const Source& opening, Lines lines, const ReadOptions& options);
Reader read_amgx_binary(Stream stream, const ReadOptions& options);

bool is_harwell_boeing(std::string_view opening);
Reader read_harwell_boeing(const Source& opening, Lines lines, const ReadOptions& options);

/// Numbers with no header, as MATLAB, NumPy and spreadsheets save them. A complex one looks like 1+2j.
Reader read_plain_text(const Source& opening, Lines lines, const FileName& name, const ReadOptions& options);

bool is_octave(std::string_view opening);
Reader read_octave(Lines lines, const ReadOptions& options);

// In these, `path` is empty for a file in an archive.

bool is_matlab(Stream& stream);
Reader read_matlab(Stream stream, const std::filesystem::path& path, const ReadOptions& options);

/// Any rank's part stands for all of them.
bool is_hypre(Stream& stream, const std::filesystem::path& path);
Reader read_hypre(Stream stream, const std::filesystem::path& path, const ReadOptions& options);

/// "IJ.A.00000" for "IJ.A", if only that exists.
std::filesystem::path or_first_hypre_part(const std::filesystem::path& path);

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
