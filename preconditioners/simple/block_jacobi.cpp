#include "krylith/block_jacobi.hpp"

#include <fmt/format.h>

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "core/option_table.hpp"
#include "preconditioners/amg/input.hpp"
#include "preconditioners/amg/samples.hpp"
#include "preconditioners/preconditioner.hpp"
#include "preconditioners/simple/block_jacobi_steps.hpp"
#include "preconditioners/simple/diagonal_spread.hpp"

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

/// The unknowns of a node have the same columns, unless zeros were dropped.
template <class T>
std::vector<DiagonalBlock> detect_blocks(const CanonicalRows<T>& A) {
  const std::int64_t rows = A.pattern().rows;
  auto flags = Indices::uninitialized(A.executor(), rows);
  for_each(A.executor(), rows, FlagNewPatterns{A.rows(), flags.data()});
  std::vector<DiagonalBlock> nodes = cut_into_blocks(rows, largest_jacobi_block, flags.to_vector());
  if (4 * std::ssize(nodes) <= 3 * rows) return nodes;
  const int size = multigrid::detect_block_size(multigrid::real_matrix(A));
  return size > 1 ? cut_into_blocks(rows, size) : nodes;
}

template <class T>
class BlockJacobi final : public Preconditioner<T> {
 public:
  BlockJacobi(CanonicalRows<T> A, const std::vector<DiagonalBlock>& blocks)
      : Preconditioner<T>(A.matrix()),
        A_(std::move(A)),
        blocks_(Array<DiagonalBlock>::from_vector(A_.executor(), blocks)),
        block_of_row_(Indices::from_vector(A_.executor(), blocks_of_rows(blocks))),
        inverses_(Array<T>::uninitialized(
            A_.executor(),
            blocks.empty() ? 0 : blocks.back().place + std::int64_t{blocks.back().size} * blocks.back().size)) {
    refresh();
  }

  std::string_view name() const override { return "block-jacobi"; }
  OperatorTraits traits() const override {
    return {.suits_cg = true, .hidden_condition = spread_.condition(), .warnings = warnings()};
  }

  void multiply(const Product<T>& product) const override {
    for_each(A_.executor(), this->rows(),
             MultiplyBlocks<T>{block_of_row_.data(), blocks_.data(), inverses_.data(), product});
  }

  void refresh() override {
    singular_ = reduce(A_.executor(), blocks_.size(),
                       InvertBlocks<T>{A_.rows(), A_.values(), blocks_.data(), inverses_.data()});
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
  static std::vector<std::int32_t> blocks_of_rows(const std::vector<DiagonalBlock>& blocks) {
    std::vector<std::int32_t> of_row;
    for (std::int32_t b = 0; b < std::ssize(blocks); ++b) of_row.insert(of_row.end(), blocks[b].size, b);
    return of_row;
  }

  CanonicalRows<T> A_;
  Array<DiagonalBlock> blocks_;
  Indices block_of_row_;
  Array<T> inverses_;
  Flagged singular_;
  DiagonalSpread spread_;
};

}  // namespace

}  // namespace detail

template <Scalar T>
Operator<T> block_jacobi(const Operator<T>& A, const BlockJacobiOptions& options) {
  using namespace detail;
  check_ranges(options);
  require_square(impl(A));
  return with_host_memory("setting up block-jacobi", [&] {
    CanonicalRows<Native<T>> rows(A, "block-jacobi");
    const auto blocks = options.block_size > 0 ? cut_into_blocks(A.rows(), options.block_size) : detect_blocks(rows);
    return Access::make<Operator<T>>(std::make_shared<BlockJacobi<Native<T>>>(std::move(rows), blocks));
  });
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> block_jacobi(const Operator<T>&, const BlockJacobiOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
