#include <fmt/format.h>

#include <cmath>
#include <map>
#include <memory>
#include <numeric>

#include "io/formats/binary.hpp"
#include "io/formats/readers.hpp"
#include "io/formats/variables.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text_table.hpp"

// Octave's own text, which its `save` writes by default. Each variable is some lines of "# key: value", and a body.

namespace krylith::detail {
namespace {

/// Takes the next line if it is "# key: value".
std::optional<std::pair<std::string_view, std::string_view>> take_keyword(std::string_view& text) {
  std::string_view rest = text;
  const std::string_view line = take_line(rest);
  const std::size_t colon = line.find(':');
  if (!starts_comment(line) || colon == std::string_view::npos) return std::nullopt;
  text = rest;
  return std::pair(trim(line.substr(1, colon - 1)), trim(line.substr(colon + 1)));
}

bool begins_variable(std::string_view text) {
  const auto keyword = take_keyword(text);
  return keyword && keyword->first == "name";
}

/// Takes the lines before the next variable.
std::string_view take_body(std::string_view& text) {
  const std::string_view all = text;
  while (!text.empty() && !begins_variable(text)) take_line(text);
  return all.substr(0, all.size() - text.size());
}

class OctaveVariable {
 public:
  /// Takes it from `text`, which is the rest of the file.
  OctaveVariable(std::shared_ptr<const Source> file, std::string_view& text) : file_(std::move(file)) {
    while (const auto keyword = keywords_.empty() || !begins_variable(text) ? take_keyword(text) : std::nullopt)
      keywords_.insert(*keyword);
    body_ = take_body(text);
  }

  std::string_view name() const { return keywords_.at("name"); }
  bool is_one_struct() const { return type().ends_with("scalar struct"); }

  /// The variables that follow as its fields or elements, or as what a function has captured.
  double members() const {
    std::string_view rest = body_;
    if (type().ends_with("cell")) {
      if (!keywords_.contains("ndims"))
        return static_cast<double>(count("rows")) * static_cast<double>(count("columns"));
      std::string_view line = take_line(rest);
      const std::vector<std::int64_t> lengths = take_whole_numbers(line);
      return std::accumulate(lengths.begin(), lengths.end(), 1.0,
                             [](double all, std::int64_t one) { return all * static_cast<double>(one); });
    }
    if (!type_has("struct") && !type_has("function") && !type_has("class")) return 0;
    if (keywords_.contains("length")) return static_cast<double>(count("length"));
    for (; !rest.empty(); take_line(rest)) {
      std::string_view line = rest;
      if (const auto keyword = take_keyword(line); keyword && keyword->first == "length")
        return static_cast<double>(parse_whole(keyword->second).value_or(0));
    }
    return 0;
  }

  /// Nothing, unless it is numeric and has two dimensions.
  std::optional<Variable> describe(const std::string& owner) {
    if (type().ends_with("range")) return describe_range(owner + std::string(name()));
    const bool is_scalar = type().ends_with("scalar");
    if (!is_scalar && (!type().ends_with("matrix") || type_has("permutation") || type_has("null"))) return std::nullopt;
    if (keywords_.contains("ndims")) {
      std::string_view line = take_line(body_);
      const std::vector<std::int64_t> lengths = take_whole_numbers(line);
      if (lengths.size() != 2 || std::ranges::min(lengths) < 0) return std::nullopt;
      std::tie(rows_, cols_) = std::pair(lengths[0], lengths[1]);
    } else if (!is_scalar) {
      std::tie(rows_, cols_) = std::pair(count("rows"), count("columns"));
    }
    return Variable{owner + std::string(name()),
                    rows_,
                    cols_,
                    type_has("sparse") || type_has("diagonal"),
                    is_complex(),
                    std::bind_front(&OctaveVariable::read, *this)};
  }

 private:
  std::string_view type() const { return keywords_.contains("type") ? keywords_.at("type") : ""; }
  bool type_has(std::string_view word) const { return type().find(word) != std::string_view::npos; }
  bool is_complex() const { return type_has("complex"); }

  std::int64_t count(std::string_view key) const {
    const std::int64_t value = keywords_.contains(key) ? parse_whole(keywords_.at(key)).value_or(-1) : -1;
    if (value < 0) file_->fail(keywords_.at("name"), fmt::format("the variable has no line \"# {}: COUNT\"", key));
    return value;
  }

  /// Its body is the first value, the limit and the step.
  std::optional<Variable> describe_range(const std::string& whole_name) const {
    if (body_.find("Inf") != std::string_view::npos || body_.find("NaN") != std::string_view::npos) return std::nullopt;
    const Records range({file_->name, std::string(body_), file_->line_of(body_)}, 3, Executor::cpu(1));
    if (range.size() != 1 || range(0, 2) == 0) return std::nullopt;
    const double steps = std::floor((range(0, 1) - range(0, 0)) / range(0, 2) * (1 + 1e-15));
    if (!(steps >= 0 && steps < 0x1p53)) return std::nullopt;
    const StatedSize size{1, static_cast<std::int64_t>(steps) + 1, 0, file_->name};
    return Variable{
        whole_name, 1, size.cols, false, false, [size, first = range(0, 0), step = range(0, 2)](Collector& collector) {
          collect_table(collector, size, false,
                        [&](std::int64_t, std::int64_t j) { return first + static_cast<double>(j) * step; });
        }};
  }

  void read(Collector& collector) const {
    const std::string& name = file_->name;
    const std::int64_t parts = is_complex() ? 2 : 1;
    const auto parse = [&](double lines, std::int64_t cols) {
      auto records =
          std::make_unique<Records>(Source{name, std::string(body_), file_->line_of(body_)}, cols, collector.host());
      if (static_cast<double>(records->size()) == lines) return records;
      file_->fail(keywords_.at("name"),
                  fmt::format("the variable has {} lines of numbers, but its header calls for {}; "
                              "the file may be cut short",
                              records->size(), lines));
    };
    if (type_has("sparse")) {
      const auto entries = parse(static_cast<double>(count("nnz")), 2 + parts);
      for (std::int64_t k = 0; k < entries->size(); ++k) {
        const FileEntry entry{entries->index(k, 0, 1, rows_), entries->index(k, 1, 1, cols_),
                              entries->value(k, 2, is_complex())};
        collector.add(checked(entry, collector, name));
      }
    } else if (type_has("diagonal")) {
      const auto diagonal = parse(static_cast<double>(std::min(rows_, cols_)), parts);
      for (std::int64_t k = 0; k < diagonal->size(); ++k)
        collector.add(checked({k, k, diagonal->value(k, 0, is_complex())}, collector, name));
    } else if (rows_ > 0 && cols_ > 0) {
      const bool is_listed = keywords_.contains("ndims");  // by columns, with a value on each line
      const auto rows = static_cast<double>(rows_);
      const auto table = is_listed ? parse(rows * static_cast<double>(cols_), parts)
                                   : parse(rows, parts * std::min(cols_, std::ssize(body_)));
      if (cols_ > std::ssize(body_)) file_->fail(body_, "the variable has fewer columns than its header says");
      collect_table(collector, {rows_, cols_, 0, name}, is_complex(), [&](std::int64_t i, std::int64_t j) {
        return is_listed ? table->value(j * rows_ + i, 0, is_complex()) : table->value(i, j * parts, is_complex());
      });
    }
  }

  std::shared_ptr<const Source> file_;
  std::map<std::string_view, std::string_view> keywords_;
  std::string_view body_;
  std::int64_t rows_ = 1;
  std::int64_t cols_ = 1;
};

}  // namespace

bool is_octave(std::string_view opening) {
  while (!begins_variable(opening)) {
    if (!starts_comment(take_line(opening))) return false;
  }
  take_line(opening);
  const auto keyword = take_keyword(opening);
  return keyword && keyword->first == "type";
}

Reader read_octave(Lines lines, const ReadOptions& options) {
  const auto file = std::make_shared<const Source>(lines.read_all());
  std::vector<Variable> variables;
  std::string_view text = file->bytes;
  struct Owner {
    std::optional<std::string> prefix;  ///< none within what isn't one struct
    double members_left;
  };
  std::vector<Owner> owners{{"", HUGE_VAL}};
  for (take_body(text); !text.empty();) {
    OctaveVariable next(file, text);
    const std::optional<std::string> prefix = owners.back().prefix;
    if (--owners.back().members_left < 1) owners.pop_back();
    if (const double members = next.members(); members >= 1) {
      const bool is_named = prefix && next.is_one_struct() && prefix->size() < 1000;
      owners.push_back({is_named ? std::optional(*prefix + std::string(next.name()) + ".") : std::nullopt, members});
    }
    if (auto variable = prefix ? next.describe(*prefix) : std::nullopt) variables.push_back(*std::move(variable));
  }
  return read_variables(file->name, "Octave text", std::move(variables), options);
}

}  // namespace krylith::detail
