#include "io/formats/readers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <vector>

#include "core/listing.hpp"
#include "io/formats/npy.hpp"
#include "io/streams/source.hpp"

namespace krylith::detail {
namespace {

/// A file in the archive, kept in memory because its turn has passed.
struct Member {
  std::filesystem::path path;
  std::string name;  ///< for messages
  std::string bytes;

  std::string stem() const { return FileName(path).stem; }
};

class Bundle {
 public:
  Bundle(Archive archive, ReadOptions options) : archive_(std::move(archive)), options_(std::move(options)) {}

  /// NAME/NAME.mtx is known for the matrix at once, and is parsed as it is unpacked.
  Reader open_matrix() {
    while (const auto path = next_of_interest()) {
      if (is_named_after_folder(*path))
        return described(open_member(archive_.member(), FileName(*path), options_), *path);
      keep(*path);
    }
    if (is_npz()) return open_npz();
    Member& matrix = choose_matrix();
    return described(open(matrix.path, matrix.name, std::move(matrix.bytes), options_), matrix.path);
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
        std::ranges::find_if(kept_, [&](const Member& member) { return is_right_hand_side(member.path); });
    if (found == kept_.end()) return nullptr;
    return [member = std::move(*found), options = options_] {
      return open(member.path, member.name, member.bytes, options);
    };
  }

 private:
  static Reader open(const std::filesystem::path& path, std::string name, std::string bytes,
                     const ReadOptions& options) {
    return open_member(Stream::of_bytes(std::move(name), std::move(bytes)), FileName(path), options);
  }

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
      if (holds_matrix(name) || name.extension == ".npy" || (name.is_plain_text() && owner_of(name.stem))) return path;
      has_other_files_ = true;
    }
    return std::nullopt;
  }

  void keep(const std::filesystem::path& path) {
    Stream stream = archive_.member();
    ReadOptions left = options_;
    left.max_decompressed_bytes -= kept_bytes_;
    const Member& member = kept_.emplace_back(Member{path, stream.name(), limited(stream, left).read_all()});
    kept_bytes_ += std::ssize(member.bytes);
  }

  bool is_npz() const {
    return std::ranges::any_of(kept_, [](const Member& member) { return member.path == "format.npy"; });
  }

  Reader open_npz() {
    std::map<std::string, NpyArray> arrays;
    for (Member& member : std::exchange(kept_, {}))
      arrays.emplace(member.stem(), NpyArray(std::move(member.name), std::move(member.bytes)));
    return read_npz(archive_.name(), std::move(arrays));
  }

  /// b, NAME_b, NAME_x and the like only accompany NAME.
  Member& choose_matrix() {
    std::vector<std::filesystem::path> candidates;
    for (const Member& member : kept_) {
      const auto leads = [&](const Member& other) {
        return member.stem().starts_with(other.stem() + "_") ||
               (owner_of(member.stem()) == "" && !other.stem().starts_with(member.stem()));
      };
      if (has_other_files_ && owner_of(member.stem())) continue;  // its matrix is in a format that isn't looked for
      if (std::ranges::none_of(kept_, leads)) candidates.push_back(member.path);
    }
    if (candidates.empty())
      fail("the archive has no Matrix Market, Harwell-Boeing or .npy matrix; unpack it, and name a file");
    if (candidates.size() > 1) refuse_several(candidates);
    return *std::ranges::find(kept_, candidates.front(), &Member::path);
  }

  Reader described(Reader reader, const std::filesystem::path& path) {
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

  [[noreturn]] void fail(std::string_view cause) const { Source::fail_at(archive_.name(), cause); }

  Archive archive_;
  ReadOptions options_;
  std::filesystem::path matrix_;
  std::vector<Member> kept_;
  std::int64_t kept_bytes_ = 0;
  bool has_other_files_ = false;
  bool has_ended_ = false;
};

}  // namespace

Reader read_bundle(Archive archive, const ReadOptions& options) {
  const auto bundle = std::make_shared<Bundle>(std::move(archive), options);
  const auto matrix = std::make_shared<Reader>(bundle->open_matrix());
  const auto read = [=](Collector& collector) {
    matrix->read(collector);
    bundle->finish();
  };
  const auto right_hand_side = [=] {
    bundle->finish();
    const Opener beside = bundle->right_hand_side();
    return beside ? beside : matrix->right_hand_side();
  };
  return {matrix->description, read, right_hand_side};
}

}  // namespace krylith::detail
