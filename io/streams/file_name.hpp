#pragma once

#include <filesystem>
#include <string>

#include "io/text/text.hpp"

namespace krylith::detail {

/// Such as "rua", for real, unsymmetric and assembled.
inline bool is_harwell_boeing_type(std::string_view word) {
  const auto has = [&](std::size_t i, std::string_view letters) { return letters.find(word[i]) != std::string::npos; };
  return word.size() == 3 && has(0, "rcpiq") && has(1, "suhzr") && has(2, "ae");
}

/// What a name such as "A.mtx.gz" says about its file.
struct FileName {
  explicit FileName(std::filesystem::path path) : extension(lower_case(path.extension().native())) {
    if (extension == ".gz") compression = "gzip";
    if (extension == ".bz2") compression = "bzip2";
    if (extension == ".xz") compression = "xz";
    if (extension == ".zst") compression = "zstd";
    if (extension == ".lz4") compression = "lz4";
    if (!compression.empty()) path = path.stem();
    extension = lower_case(path.extension().native());
    stem = path.stem();
  }

  bool is_matrix_market() const { return extension == ".mtx" || extension == ".mm"; }
  bool is_plain_text() const { return extension == ".txt" || extension == ".csv" || extension == ".tsv"; }

  bool is_harwell_boeing() const {
    return extension == ".hb" || extension == ".rb" || (!extension.empty() && is_harwell_boeing_type(&extension[1]));
  }

  std::string stem;
  std::string extension;    ///< the format's, in lower case
  std::string compression;  ///< by libarchive's name for it, or empty
};

}  // namespace krylith::detail
