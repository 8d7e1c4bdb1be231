#include "io/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "core/listing.hpp"
#include "io/formats/binary.hpp"
#include "io/formats/readers.hpp"
#include "io/streams/archive.hpp"
#include "io/text/text.hpp"

namespace krylith::detail {
namespace {

/// What the content is, and what to do about it, if it is known not to be a table of numbers.
std::string_view recognise_unreadable(std::string_view opening) {
  constexpr auto signatures = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"Octave-1-", "in Octave's binary format; save it with -v7 or -text"},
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

Reader open_text(Stream stream, const FileName& name, const std::filesystem::path& path, const ReadOptions& options) {
  constexpr std::size_t longest_opening = 1U << 18U;
  const Source opening{stream.name(), std::string(stream.peek(longest_opening))};
  if (opening.bytes.size() < longest_opening && trim(opening.bytes).empty()) stream.fail("the file is empty");
  if (!find_banner(opening.bytes).empty()) return read_matrix_market(opening, {std::move(stream), options}, options);
  if (is_octave(opening.bytes)) return read_octave({std::move(stream), options}, options);
  if (options.layout == "auto" && is_hypre(stream, path)) return read_hypre(std::move(stream), path, options);
  if (is_harwell_boeing(opening.bytes)) return read_harwell_boeing(opening, {std::move(stream), options}, options);
  if (name.extension == ".mat" && opening.bytes.find('\0') < 4)
    stream.fail("it may be a MATLAB file of version 4, which Krylith can't read; save it with -v7");
  if (const std::string_view verdict = recognise_unreadable(opening.bytes); !verdict.empty())
    stream.fail(fmt::format("Krylith can't read this file, which is {}", verdict));
  if (name.is_harwell_boeing()) {
    opening.fail(opening.bytes,
                 "a Harwell-Boeing file begins with a title, the numbers of lines, a type such as RUA with the sizes, "
                 "and formats such as (16I5), each on a line; this one doesn't");
  }
  return read_plain_text(opening, {std::move(stream), options}, name, options);
}

/// `path` is empty for a file in an archive.
Reader open_plain_file(Stream stream, const FileName& name, const std::filesystem::path& path,
                       const ReadOptions& options) {
  if (stream.peek(npy_signature.size()) == npy_signature) return read_npy(std::move(stream), options);
  if (is_petsc(stream)) return read_petsc(std::move(stream), options);
  if (stream.peek(amgx_signature.size()) == amgx_signature) return read_amgx_binary(std::move(stream), options);
  if (is_matlab(stream)) return read_matlab(std::move(stream), path, options);
  return open_text(as_text(std::move(stream)), name, path, options);
}

/// A file in an archive, which can't be another archive.
Reader open_member(Stream stream, const std::filesystem::path& path, const ReadOptions& options) {
  return open_plain_file(limited(decompressed(std::move(stream)), options), FileName(path), "", options);
}

/// An archive: a .npz file, or a matrix NAME with perhaps a right-hand side NAME_b, as the SuiteSparse Matrix
/// Collection packs them. It is read once, from front to back.
class MatrixArchive {
 public:
  MatrixArchive(Archive archive, ReadOptions options) : archive_(std::move(archive)), options_(std::move(options)) {}

  /// NAME/NAME.mtx is known for the matrix at once, and is parsed as it is unpacked.
  Reader open_matrix() {
    while (const auto path = next_of_interest()) {
      if (is_named_after_folder(*path)) return open_as_matrix(archive_.member(), *path);
      keep(*path);
    }
    if (std::ranges::count(kept_, "format.npy", &ArchiveMember::path) > 0)
      return read_npz(archive_.name(), std::exchange(kept_, {}));
    ArchiveMember& matrix = choose_matrix();
    return open_as_matrix(Stream::of_bytes(matrix.name, std::move(matrix.bytes)), matrix.path);
  }

  /// Reads the rest, with its checksum.
  void finish() {
    while (const auto path = next_of_interest()) {
      if (is_named_after_folder(*path)) refuse_several({matrix_, *path});
      if (is_right_hand_side(*path)) keep(*path);
    }
  }

  Opener right_hand_side() {
    const auto found =
        std::ranges::find_if(kept_, [&](const ArchiveMember& member) { return is_right_hand_side(member.path); });
    if (found == kept_.end()) return nullptr;
    return [member = std::move(*found), options = options_] {
      return open_member(Stream::of_bytes(member.name, member.bytes), member.path, options);
    };
  }

 private:
  static bool holds_matrix(const FileName& name) { return name.is_matrix_market() || name.is_harwell_boeing(); }

  /// For b, rhs, NAME_b, NAME_rhs or NAME_rhs1: NAME, which may be empty.
  static std::optional<std::string> owner_of(const std::string& stem) {
    const std::size_t suffix = stem.rfind('_') + 1;
    if (std::ranges::count(std::array{"b", "rhs", "rhs1"}, stem.substr(suffix)) == 0) return std::nullopt;
    return stem.substr(0, std::max<std::size_t>(suffix, 1) - 1);
  }

  static bool is_named_after_folder(const std::filesystem::path& path) {
    return holds_matrix(FileName(path)) && FileName(path).stem == path.parent_path().filename();
  }

  bool is_right_hand_side(const std::filesystem::path& path) const {
    const std::optional<std::string> owner = owner_of(FileName(path).stem);
    return (owner == "" || owner == FileName(matrix_).stem) && path != matrix_ &&
           path.parent_path() == matrix_.parent_path();
  }

  std::optional<std::filesystem::path> next_of_interest() {
    while (!has_ended_) {
      const std::optional<std::filesystem::path> path = archive_.next();
      has_ended_ = !path;
      if (has_ended_ || path->filename().native().starts_with('.')) continue;  // macOS adds ._NAME beside each file
      if (path == "[Content_Types].xml" || path == "mimetype")
        fail("it is a spreadsheet or a document; save it as CSV");
      const FileName name(*path);
      if (holds_matrix(name) || name.extension == ".npy" || name.extension == ".mat" ||
          (name.is_plain_text() && owner_of(name.stem)))
        return path;
      has_other_files_ = true;
    }
    return std::nullopt;
  }

  void keep(const std::filesystem::path& path) {
    Stream stream = archive_.member();
    ReadOptions left = options_;
    left.max_decompressed_bytes -= kept_bytes_;
    const ArchiveMember& member =
        kept_.emplace_back(ArchiveMember{path, stream.name(), limited(stream, left).read_all()});
    kept_bytes_ += std::ssize(member.bytes);
  }

  /// b, NAME_b, NAME_x and the like only accompany NAME.
  ArchiveMember& choose_matrix() {
    std::vector<std::filesystem::path> candidates;
    for (const ArchiveMember& member : kept_) {
      const auto leads = [&](const ArchiveMember& other) {
        return member.stem().starts_with(other.stem() + "_") ||
               (owner_of(member.stem()) == "" && !other.stem().starts_with(member.stem()));
      };
      if (has_other_files_ && owner_of(member.stem())) continue;  // its matrix is in a format that isn't looked for
      if (std::ranges::none_of(kept_, leads)) candidates.push_back(member.path);
    }
    if (candidates.empty())
      fail("the archive has no Matrix Market, Harwell-Boeing, .npy or .mat matrix; unpack it, and name a file");
    if (candidates.size() > 1) refuse_several(candidates);
    return *std::ranges::find(kept_, candidates.front(), &ArchiveMember::path);
  }

  Reader open_as_matrix(Stream stream, const std::filesystem::path& path) {
    Reader reader = open_member(std::move(stream), path, options_);
    matrix_ = path;
    reader.description.format += fmt::format(", {} in a {} archive", quote(path.native()), archive_.kind());
    return reader;
  }

  [[noreturn]] void refuse_several(std::vector<std::filesystem::path> paths) const {
    paths.resize(std::min<std::size_t>(paths.size(), 8));
    const auto quoted = [](const std::filesystem::path& path) { return quote(path.native()); };
    fail(fmt::format("the archive holds several matrices, such as {}; unpack it, and name one",
                     comma_separated(paths, quoted)));
  }

  [[noreturn]] void fail(std::string_view cause) const { fail_at(archive_.name(), cause); }

  Archive archive_;
  ReadOptions options_;
  std::filesystem::path matrix_;
  std::vector<ArchiveMember> kept_;
  std::int64_t kept_bytes_ = 0;
  bool has_other_files_ = false;
  bool has_ended_ = false;
};

Reader read_archive(Archive archive, const ReadOptions& options) {
  const auto contents = std::make_shared<MatrixArchive>(std::move(archive), options);
  const auto matrix = std::make_shared<Reader>(contents->open_matrix());
  const auto read = [=](Collector& collector) {
    matrix->read(collector);
    contents->finish();
  };
  const auto right_hand_side = [=] {
    contents->finish();
    const Opener beside = contents->right_hand_side();
    return beside ? beside : matrix->right_hand_side();
  };
  return {matrix->description, read, right_hand_side};
}

}  // namespace

void check_order(const StatedSize& size, std::int64_t max_order) {
  if (std::max(size.rows, size.cols) <= max_order) return;
  fail_at(size.location, fmt::format("a {} x {} matrix is beyond the limit of {} rows or columns; {}", size.rows,
                                     size.cols, max_order, how_to_raise("max_order")));
}

Reader open_reader(const std::filesystem::path& given, const ReadOptions& options) {
  const std::filesystem::path path = given == "-" ? given : or_first_hypre_part(given);
  const FileName name(path);
  Stream stream = Stream::of_file(path, options);
  // Krylith 0.1 wrote plain text to a name such as x.mtx.lz4.
  const bool is_misnamed = name.compression == "lz4" && stream.peek(4) != "\x04\x22\x4D\x18";
  stream = limited(decompressed(std::move(stream)), options);
  if (auto archive = Archive::open(stream)) return read_archive(*std::move(archive), options);
  return open_plain_file(std::move(stream), is_misnamed ? FileName("") : name, path, options);
}

}  // namespace krylith::detail
