#pragma once

#include <optional>
#include <vector>

#include "io/symmetry.hpp"
#include "io/text/fortran.hpp"

// The body of a Harwell-Boeing file.

namespace krylith::detail {

/// How an array of columns is stored. The matrix and its right-hand sides each have one.
struct ColumnsLayout {
  StatedSize size;
  bool is_complex = false;
  std::int64_t value_count = 0;
  Symmetry symmetry = Symmetry::general;
  bool is_full = false;
  std::optional<std::int64_t> elements = std::nullopt;
  FortranFormat pointer_format = {};
  FortranFormat index_format = {};
  std::optional<FortranFormat> value_format = std::nullopt;  ///< none for a pattern
};

/// Compressed columns, finite elements, or every value.
class StoredColumns {
 public:
  /// Takes its lines from `text`.
  StoredColumns(const Source& source, std::string_view& text, ColumnsLayout layout);

  void read(Collector& collector) const;

 private:
  Value value_at(const Table& values, std::int64_t k) const { return layout_.value_format ? values[k] : 1; }
  std::vector<std::int64_t> read_pointers(const Executor& exec) const;
  void assemble(const std::vector<std::int64_t>& starts, const std::vector<std::int64_t>& variables,
                const Table& values, Collector& collector) const;

  ColumnsLayout layout_;
  FortranArray pointers_;
  FortranArray indices_;
  FortranArray values_;
};

}  // namespace krylith::detail
