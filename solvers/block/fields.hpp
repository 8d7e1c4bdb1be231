#pragma once

#include "krylith/block.hpp"
#include "preconditioners/structure/constraints.hpp"

namespace krylith::detail {

struct Field {
  int number;  ///< as the options have it
  Indices unknowns;
  bool holds_constraints;
};

struct Fields {
  Indices of_unknown;           ///< over ranks, all these lists hold this one's
  std::vector<Field> in_order;  ///< those that aren't empty, with the constraints last
  Indices primal;               ///< the unknowns of the fields before those
};

inline std::array<FieldOptions, BlockOptions::most_fields> options_of_fields(const BlockOptions& options) {
  return {options.field0, options.field1, options.field2, options.field3};
}

/// Those that the options give, or else those that A shows. Throws if the options don't fit A.
Fields fields_of(const structure::Matrix<double>& A, const BlockOptions& options);

/// For fields of given sizes, which repeat after the last.
struct FieldBySize {
  std::array<std::int64_t, BlockOptions::most_fields> ends;
  std::int64_t first_row;

  constexpr std::int32_t operator()(std::int32_t i) const {
    std::int32_t field = 0;
    while ((first_row + i) % ends.back() >= ends[field]) ++field;
    return field;
  }
};

struct FieldByKind {
  structure::Nodes nodes;
  std::int32_t first_row;

  constexpr std::int32_t operator()(std::int32_t i) const {
    return std::min(nodes.kind_of(first_row + i), BlockOptions::most_fields - 1);
  }
};

using ByField = std::array<std::int32_t, BlockOptions::most_fields>;

struct LookUpField {
  const std::int32_t* fields;
  ByField table;

  constexpr std::int32_t operator()(std::int32_t i) const { return table[fields[i]]; }
};

/// Over entries: whether one joins a field to a later one.
struct FlagLaterFields {
  const std::int32_t* columns;
  LookUpField place_of;
  std::int32_t* flags;

  constexpr void operator()(std::int32_t i, std::int32_t k) const {
    flags[k] = place_of(columns[k]) > place_of(i) ? 1 : 0;
  }
};

}  // namespace krylith::detail
