#include "io/formats/variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/listing.hpp"
#include "io/streams/source.hpp"

namespace krylith::detail {
namespace {

using Test = std::function<bool(const Variable&)>;

/// "A" for "Problem.A".
std::string_view field_of(std::string_view name) { return name.substr(name.rfind('.') + 1); }
std::string_view owner_of(std::string_view name) { return name.substr(0, name.rfind('.') + 1); }

bool is_matrix(const Variable& variable) { return variable.rows > 1 && variable.cols > 1; }

class Workspace {
 public:
  Workspace(std::string file, std::string format, std::vector<Variable> variables)
      : file_(std::move(file)), format_(std::move(format)), variables_(std::move(variables)) {
    if (variables_.empty()) fail_at(file_, "it holds no numeric matrix or vector");
  }

  const Variable* named(const std::string& name, std::string_view option) const {
    const Variable* const found = only_one({[&](const Variable& one) { return one.name == name; },
                                            [&](const Variable& one) { return field_of(one.name) == name; }});
    if (found == nullptr) refuse(fmt::format("{} names no one numeric variable", quote(name)), option);
    return found;
  }

  /// Null if that isn't plain.
  const Variable* main() const {
    const auto has_name = [](const char* name) { return [=](const Variable& one) { return one.name == name; }; };
    if (std::ranges::none_of(variables_, is_matrix)) {
      return only_one({has_name("A"), has_name("b"), [](const Variable& one) { return one.rows > 1 || one.cols > 1; },
                       [](const Variable& /*one*/) { return true; }});
    }
    // A full matrix competes with the sparse ones only if it is square, and no smaller than they are.
    const auto is_large_square = [&](const Variable& one) {
      const auto is_larger = [&](const Variable& other) { return other.is_sparse && other.rows > one.rows; };
      return one.rows == one.cols && std::ranges::none_of(variables_, is_larger);
    };
    return only_one({[](const Variable& one) { return (one.name == "A" || one.name == "Problem.A") && is_matrix(one); },
                     [&](const Variable& one) { return is_matrix(one) && (one.is_sparse || is_large_square(one)); },
                     is_matrix});
  }

  /// It goes by the name, since a vector of the right length may as well be x. B, f and F must be vectors.
  const Variable* right_hand_side(const Variable* A) const {
    for (const std::string_view name : {"b", "rhs", "RHS", "f", "F", "B"}) {
      const Variable* const found = only_one({[&](const Variable& b) {
        if (field_of(b.name) != name || &b == A || (name.size() == 1 && name != "b" && is_matrix(b))) return false;
        if (A == nullptr) return true;
        // A b of the wrong length is for the caller to refuse, unless it is only a number.
        const bool fits = b.rows == A->rows || (b.rows == 1 && b.cols == A->rows) || (name == "b" && b.rows != b.cols);
        return owner_of(b.name) == owner_of(A->name) && (is_matrix(*A) || A->rows == A->cols) && fits;
      }});
      if (found != nullptr) return found;
    }
    return nullptr;
  }

  /// Without a variable it refuses only a read, as the right-hand side may be all that is wanted.
  Reader reader_of(const Variable* variable) const {
    Description description{.name = file_, .format = format_, .is_workspace = true};
    if (variable == nullptr)
      return {description, [all = *this](Collector&) { all.refuse("several variables could be meant", "variable"); }};
    description.format += fmt::format(", the variable {}", quote(variable->name));
    description.variable = variable->name;
    description.is_complex = variable->is_complex;
    description.is_dense = !variable->is_sparse;
    description.size = {variable->rows, variable->cols};
    return {description, [variable = *variable, file = file_](Collector& collector) {
              collector.begin({variable.rows, variable.cols, variable.rows, file});
              variable.read(collector);
            }};
  }

 private:
  /// By the first test that any passes.
  const Variable* only_one(std::initializer_list<Test> tests) const {
    for (const Test& test : tests) {
      const auto count = std::ranges::count_if(variables_, test);
      if (count > 0) return count == 1 ? &*std::ranges::find_if(variables_, test) : nullptr;
    }
    return nullptr;
  }

  [[noreturn]] void refuse(std::string_view cause, std::string_view option) const {
    std::vector<Variable> largest = variables_;
    std::ranges::sort(largest, {}, [](const Variable& one) { return std::pair(-one.rows, one.name); });
    largest.resize(std::min<std::size_t>(largest.size(), 10));
    const auto describe = [](const Variable& one) {
      return fmt::format("{} ({} x {})", quote(one.name), one.rows, one.cols);
    };
    fail_at(file_, fmt::format("{}: it holds {}{}; {}", cause, comma_separated(largest, describe),
                               largest.size() < variables_.size() ? " and more" : "", how_to_pass(option, "NAME")));
  }

  std::string file_;
  std::string format_;
  std::vector<Variable> variables_;
};

}  // namespace

Reader read_variables(const std::string& file, const std::string& format, std::vector<Variable> variables,
                      const ReadOptions& options) {
  if (options.layout == "triplets" || options.layout == "edges")
    fail_at(file,
            "a variable is read as the matrix that it is; make a sparse one of it with spconvert, or save it as plain "
            "text");
  const auto all = std::make_shared<const Workspace>(file, format, std::move(variables));
  const Variable* const A = options.variable.empty() ? all->main() : all->named(options.variable, "variable");
  Reader reader = all->reader_of(A);
  reader.right_hand_side = [all, A, name = options.rhs_variable]() -> Opener {
    const Variable* const b = name.empty() ? all->right_hand_side(A) : all->named(name, "rhs_variable");
    if (b == nullptr) return nullptr;
    return [all, b] { return all->reader_of(b); };
  };
  return reader;
}

}  // namespace krylith::detail
