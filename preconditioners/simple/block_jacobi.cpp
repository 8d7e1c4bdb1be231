#include "krylith/block_jacobi.hpp"

#include <fmt/format.h>

#include "core/option_table.hpp"
#include "formats/conversion/tabulate.hpp"
#include "preconditioners/preconditioner.hpp"
#include "preconditioners/simple/block_jacobi_steps.hpp"
#include "preconditioners/simple/diagonal_spread.hpp"
#include "preconditioners/structure/nodes.hpp"

namespace krylith {
namespace detail {
namespace {

/// Blocks of at most `most` rows. A new one also begins at each row that is flagged, if there are flags.
std::vector<DiagonalBlock> cut_into_blocks(std::int64_t rows, int most, const std::vector<std::int32_t>& flags = {}) {
  std::vector<DiagonalBlock> blocks;
  std::int64_t place = 0;
  for (std::int32_t first = 0, end = 1; first < rows; first = end++) {
    while (end < rows && end - first < most && (flags.empty() || flags[end] == 0)) ++end;
    blocks.push_back({first, end - first, place});
    place += std::int64_t{end - first} * (end - first);
  }
  return blocks;
}

/// The rows of a node have the same columns. If zeros were dropped they don't, and the values are looked at instead.
template <class T>
std::vector<DiagonalBlock> detect_blocks(const CanonicalRows<T>& A) {
  const std::int64_t rows = A.pattern().rows;
  const Indices flags = tabulated(A.executor(), rows, StartsNode{A.rows()});
  std::vector<DiagonalBlock> nodes = cut_into_blocks(rows, largest_jacobi_block, flags.to_vector());
  if (4 * std::ssize(nodes) <= 3 * rows) return nodes;
  const structure::Nodes found = structure::find_nodes(structure::real_matrix(A)).nodes;
  return found.kinds > 1 && !found.are_stacked ? cut_into_blocks(rows, found.kinds) : nodes;
}

template <class T>
struct Blocks {
  Array<DiagonalBlock> list;
  Indices of_row;
  Array<T> inverses;
};

template <class T>
Blocks<T> upload(const Executor& exec, const std::vector<DiagonalBlock>& list) {
  std::vector<std::int32_t> of_row;
  for (std::int32_t b = 0; b < std::ssize(list); ++b) of_row.insert(of_row.end(), list[b].size, b);
  const std::int64_t entries = list.empty() ? 0 : list.back().place + std::int64_t{list.back().size} * list.back().size;
  return {Array<DiagonalBlock>::from_vector(exec, list), Indices::from_vector(exec, std::move(of_row)),
          Array<T>::uninitialized(exec, entries)};
}

template <class T>
class BlockJacobi final : public Preconditioner<T> {
 public:
  BlockJacobi(const Operator<Public<T>>& A, const BlockJacobiOptions& options)
      : Preconditioner<T>(impl(A)),
        A_(A, "block-jacobi"),
        blocks_(upload<T>(A.executor(),
                          options.block_size > 0 ? cut_into_blocks(A.rows(), options.block_size) : detect_blocks(A_))) {
    set_up();
  }

  std::string_view name() const override { return "block-jacobi"; }
  OperatorTraits traits() const override {
    return {.suits_cg = true, .hidden_condition = spread_.condition(), .warnings = warnings()};
  }

  void multiply(const Product<T>& product) const override { multiply_blocks<false>(product); }
  void multiply_adjoint(const Product<T>& product) const override { multiply_blocks<true>(product); }

  void refresh() override {
    A_.refresh();
    set_up();
  }

  void set_up() {
    singular_ = reduce(A_.executor(), blocks_.list.size(),
                       InvertBlocks<T>{A_.rows(), A_.values(), blocks_.list.data(), blocks_.inverses.data()});
    spread_ = reduce(A_.executor(), this->rows(), MeasureDiagonal<T>{A_.rows(), A_.values()});
  }

  std::vector<std::string> warnings() const {
    if (singular_.count == 0) return {};
    return {
        fmt::format("block-jacobi uses only the diagonal of {} singular block{}; the first begins at row {}, "
                    "counting from 0",
                    singular_.count, singular_.count == 1 ? "" : "s", singular_.first)};
  }

 private:
  template <bool adjoint>
  void multiply_blocks(const Product<T>& product) const {
    for_each(A_.executor(), this->rows(),
             MultiplyBlocks<T, adjoint>{blocks_.of_row.data(), blocks_.list.data(), blocks_.inverses.data(), product});
  }

  CanonicalRows<T> A_;
  Blocks<T> blocks_;
  Flagged singular_;
  DiagonalSpread spread_;
};

}  // namespace
}  // namespace detail

template <Scalar T>
Operator<T> block_jacobi(const Operator<T>& A, const BlockJacobiOptions& options) {
  detail::check_ranges(options);
  return detail::make_operator<detail::BlockJacobi>("setting up block-jacobi", A, options);
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> block_jacobi(const Operator<T>&, const BlockJacobiOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
