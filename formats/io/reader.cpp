#include "formats/io/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "formats/io/text.hpp"

namespace krylith::detail {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::size_t offset;
  std::string_view bytes;
  std::string_view verdict;
};

constexpr std::string_view petsc = "a PETSc binary file; save it as Matrix Market";

constexpr std::array signatures{
    Signature{0, "PK\3\4", "a zip archive, such as .npz or .xlsx; unpack it, or save its matrix as Matrix Market"},
    Signature{257, "ustar", "a tar archive; unpack it, and name the .mtx file inside"},
    Signature{0, "MATLAB ", "a MATLAB .mat file; save it as Matrix Market"},
    Signature{0, "\x89HDF", "an HDF5 file; save it as Matrix Market"},
    Signature{0, "\x00\x12\x7b"sv, petsc},
    Signature{0, "\x00\x00\x00\x00\x00\x12\x7b"sv, petsc},
};

/// The second line holds the numbers of cards, and the third begins with a type such as RUA.
bool is_harwell_boeing(std::string_view text) {
  take_while(text, [](char c) { return !is_line_end(c); });
  const std::string_view cards = take_line(text);
  const std::string type = lower_case(take_word(text));
  const auto has = [&](std::size_t i, std::string_view letters) { return letters.find(type[i]) != std::string::npos; };
  return std::ranges::all_of(cards, [](char c) { return is_digit(c) || is_blank(c); }) && type.size() == 3 &&
         has(0, "rcpiq") && has(1, "suhzr") && has(2, "ae");
}

/// What the content is, and what to do about it, if it is known not to be a table of numbers.
std::string_view recognise_unreadable(std::string_view bytes) {
  const std::string_view opening = bytes.substr(0, 1024);
  for (const auto& [offset, signature, verdict] : signatures) {
    if (offset < opening.size() && opening.substr(offset).starts_with(signature)) return verdict;
  }
  if (opening.find('\0') != std::string_view::npos) return "binary data of an unknown kind; save it as Matrix Market";
  if (trim(opening).starts_with('<')) return "an HTML or XML page; if it was downloaded, check the address";
  if (is_harwell_boeing(opening)) return "a Harwell-Boeing or Rutherford-Boeing file; save it as Matrix Market";
  return {};
}

}  // namespace

Reader choose_reader(const Source& source, const FileName& name) {
  const std::string_view bytes = source.bytes();
  if (trim(bytes).empty()) source.fail("the file is empty");
  if (bytes.starts_with(npy_signature)) return NpyReader(source);
  if (!find_banner(bytes).empty()) return MatrixMarketReader(source);
  if (const std::string_view verdict = recognise_unreadable(bytes); !verdict.empty()) {
    source.fail(fmt::format("Krylith can't read this file, which is {}", verdict));
  }
  // Without its banner, a coordinate file would pass for a table with three columns.
  if (name.is_matrix_market()) return MatrixMarketReader(source);
  return PlainTextReader(source);
}

}  // namespace krylith::detail
