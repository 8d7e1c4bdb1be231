#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "formats/io/text.hpp"

namespace krylith::detail {

enum class Compression : std::uint8_t { none, gzip, bzip2, xz, zstd };

/// What a name such as "A.mtx.gz" says about its file.
struct FileName {
  explicit FileName(const std::filesystem::path& path) : extension(lower_case(path.extension().native())) {
    if (extension == ".gz") compression = Compression::gzip;
    if (extension == ".bz2") compression = Compression::bzip2;
    if (extension == ".xz") compression = Compression::xz;
    if (extension == ".zst") compression = Compression::zstd;
    if (compression != Compression::none) extension = lower_case(path.stem().extension().native());
  }

  bool is_matrix_market() const { return extension == ".mtx" || extension == ".mm"; }

  std::string extension;  ///< the format's, in lower case
  Compression compression = Compression::none;
};

}  // namespace krylith::detail
