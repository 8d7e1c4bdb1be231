#include "io/reader.hpp"

#include <fmt/format.h>

#include <array>

#include "io/formats/npy.hpp"
#include "io/formats/readers.hpp"
#include "io/text/text.hpp"

namespace krylith::detail {
namespace {

/// What the content is, and what to do about it, if it is known not to be a table of numbers.
std::string_view recognise_unreadable(std::string_view opening) {
  constexpr auto signatures = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"MATLAB ", "a MATLAB .mat file; save it as Matrix Market"},
      {"\x89HDF", "an HDF5 file; save it as Matrix Market"},
      {"\xD0\xCF\x11\xE0", "a spreadsheet; save it as CSV"},
      {"PK\3\4", "an archive in an archive; unpack the outer one"},
      {"7z\xBC\xAF", "a 7-Zip archive; unpack it first"},
      {"Rar!\x1A", "a RAR archive; unpack it first"},
      {"LZIP\1", "compressed with lzip; unpack it first"},
      {"\x1F\x9D", "compressed with Unix's compress; unpack it with gzip -d"},
      {"version https://git-lfs", "a Git LFS pointer; fetch the file itself with git lfs pull"},
  });
  for (const auto& [signature, verdict] : signatures) {
    if (opening.starts_with(signature)) return verdict;
  }
  if (opening.substr(0, 1024).find('\0') != std::string_view::npos)
    return "binary data of an unknown kind; save it as Matrix Market";
  if (trim(opening).starts_with('<')) return "an HTML or XML page; if it was downloaded, check the address";
  return {};
}

Reader open_text(Stream stream, const FileName& name, const ReadOptions& options) {
  constexpr std::size_t longest_opening = 1U << 18U;
  const Source opening{stream.name(), std::string(stream.peek(longest_opening))};
  if (opening.bytes.size() < longest_opening && trim(opening.bytes).empty()) stream.fail("the file is empty");
  if (!find_banner(opening.bytes).empty()) return read_matrix_market(opening, {std::move(stream), options});
  if (is_harwell_boeing(opening.bytes)) return read_harwell_boeing(opening, {std::move(stream), options}, options);
  if (const std::string_view verdict = recognise_unreadable(opening.bytes); !verdict.empty())
    stream.fail(fmt::format("Krylith can't read this file, which is {}", verdict));
  // Without its banner, a coordinate file would pass for a table with three columns.
  if (name.is_matrix_market()) throw FileError(lacks_banner(opening));
  if (name.is_harwell_boeing()) fail_without_harwell_boeing_header(opening);

  Reader reader = read_plain_text({std::move(stream), options}, options);
  // Its lines could be rows, or triplets counted from 0 or from 1.
  reader.description.objection = lacks_banner(opening);
  return reader;
}

Reader open_plain_file(Stream stream, const FileName& name, const ReadOptions& options) {
  if (stream.peek(npy_signature.size()) == npy_signature)
    return read_npy(NpyArray(std::move(stream), options.max_order));
  if (is_petsc(stream)) return read_petsc(std::move(stream), options);
  return open_text(as_text(std::move(stream)), name, options);
}

}  // namespace

void check_order(const StatedSize& size, std::int64_t max_order) {
  if (std::max(size.rows, size.cols) <= max_order) return;
  throw FileError(fmt::format("{}: a {} x {} matrix is beyond the limit of {} rows or columns; {}", size.location,
                              size.rows, size.cols, max_order, how_to_raise("max_order")));
}

Reader open_reader(Stream stream, const FileName& name, const ReadOptions& options) {
  // Krylith 0.1 wrote plain text to a name such as x.mtx.lz4.
  const bool is_misnamed = name.compression == Compression::lz4 && stream.peek(4) != "\x04\x22\x4D\x18";
  stream = limited(decompressed(std::move(stream)), options);
  if (auto archive = Archive::open(stream)) return read_bundle(*std::move(archive), options);
  return open_plain_file(std::move(stream), is_misnamed ? FileName("") : name, options);
}

Reader open_member(Stream stream, const FileName& name, const ReadOptions& options) {
  return open_plain_file(limited(decompressed(std::move(stream)), options), name, options);
}

}  // namespace krylith::detail
