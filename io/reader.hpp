#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/collector.hpp"
#include "io/streams/file_name.hpp"
#include "io/streams/stream.hpp"

namespace krylith::detail {

/// What a file's header tells.
struct Description {
  std::string name;
  std::string format;
  bool is_complex = false;
  bool is_dense = false;
  std::optional<InputFile::Size> size = std::nullopt;
  std::string comments = {};
  bool is_workspace = false;  ///< it names its variables
  std::string variable = {};
};

/// Throws FileError. A reader that holds its file calls this before it reads on from the header.
void check_order(const StatedSize& size, std::int64_t max_order);

inline constexpr std::size_t most_comments = 1U << 16U;

struct Reader;

/// Gives a new reader of the same file each time. Null if there is no such file.
using Opener = std::function<Reader()>;

/// A file whose header has been parsed. Each function may be called once, and in this order.
/// Make the description first: GCC 12 destroys one in nested braces twice if a later member throws.
struct Reader {
  Description description;
  std::function<void(Collector&)> read;
  std::function<Opener()> right_hand_side = [] { return nullptr; };

  // For plain text. The first takes the place of `read` if a table is wanted.
  std::function<void(Collector&)> read_table = nullptr;
  std::function<bool(const Executor&)> could_be_triplets = nullptr;
};

/// Goes by the content, except that a name can say what plain text stands for. A format with no reader is a FileError.
Reader open_reader(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace krylith::detail
