#pragma once

#include <variant>

#include "formats/io/file_name.hpp"
#include "formats/io/matrix_market.hpp"
#include "formats/io/npy.hpp"
#include "formats/io/plain_text.hpp"
#include "formats/io/source.hpp"

namespace krylith::detail {

/// A format's reader parses the header when it is made, and has `is_complex()` and `read<T>()`.
/// Its source must outlive it.
using Reader = std::variant<MatrixMarketReader, NpyReader, PlainTextReader>;

/// Goes by the content, except that a name can insist on Matrix Market. A format with no reader is a FileError.
Reader choose_reader(const Source& source, const FileName& name);

}  // namespace krylith::detail
