#include "krylith/cpr.hpp"

#include <fmt/format.h>

#include "algebra/derived.hpp"
#include "core/option_table.hpp"
#include "formats/conversion/tabulate.hpp"
#include "krylith/amg.hpp"
#include "krylith/compose.hpp"
#include "preconditioners/composite/composite.hpp"
#include "preconditioners/composite/cpr_steps.hpp"
#include "preconditioners/split/algebra.hpp"
#include "preconditioners/vectors.hpp"

namespace krylith {
namespace detail::cpr_steps {
namespace {

using structure::Matrix;

/// Over ranks, the nodes count over all of them.
structure::NodeFinding cells_of(const Matrix<double>& A, const CprOptions& options) {
  const std::int64_t rows = A.all_rows();
  auto [nodes, pressure] = structure::find_nodes(A);
  if (options.block_size > 0) {
    if (rows % options.block_size != 0) {
      throw InvalidArgument(
          fmt::format("cpr.block_size is {}, which doesn't divide A's {} rows", options.block_size, rows));
    }
    if (options.block_size != nodes.kinds || nodes.are_stacked) pressure.reset();
    nodes = structure::interleaved_nodes(rows, options.block_size);
  }
  if (options.pressure >= nodes.kinds) {
    throw InvalidArgument(fmt::format("cpr.pressure is {}, but a cell has only {} unknown{}; give cpr.block_size too",
                                      options.pressure.value_or(0), nodes.kinds, nodes.kinds == 1 ? "" : "s"));
  }
  return {nodes, options.pressure.value_or(pressure.value_or(0))};
}

/// With the same number of entries in each row, which are not yet written.
Matrix<double> even_rows(const Executor& exec, std::int64_t rows, std::int64_t cols, int length) {
  const Indices offsets = offsets_from(filled(exec, rows, length), "cpr");
  return {{rows, cols, offsets, Indices::uninitialized(exec, rows * length)},
          Array<double>::uninitialized(exec, rows * length)};
}

Assembled<double> assemble_cpr(const Matrix<double>& given, structure::Nodes nodes, int pressure,
                               const CprOptions& options) {
  const Executor& exec = given.executor();
  const Matrix<double> A = with_whole_nodes(given, nodes.kinds);
  const Matrix<double> mirrored = with_ghost_rows(A, nodes.kinds);
  const Cells cells{mirrored.view(), nodes, pressure};
  CellTotals totals = A.ghosts.total(reduce(exec, A.share_of(1024), SurveyCells{cells}));
  const auto samples = static_cast<double>(A.ghosts.sum(A.share_of(1024)));
  for (double& size : totals.sizes) size = std::isnormal(size) ? size / samples : 1;

  Matrix<double> weights = even_rows(exec, nodes.count, A.rows(), nodes.kinds);
  Matrix<double> inverses = even_rows(exec, A.rows(), A.rows(), nodes.kinds);
  for_each(exec, nodes.count,
           InvertCells{cells, totals.sizes, totals.conservative > 0.6 * samples, weights.pattern.columns.data(),
                       weights.values.data(), inverses.pattern.columns.data(), inverses.values.data()});

  const Csr<double> W = weights.csr();
  const auto to_pressures = [&](std::int64_t rows) {
    return transpose(selection_matrix<double>(tabulated(exec, rows / nodes.kinds, RowOfKind{nodes, pressure}), rows));
  };
  const Csr<double> P = to_pressures(A.rows());
  const Csr<double> WAP = multiply(multiply(W, A.csr()), A.ghosts.size() > 0 ? to_pressures(A.cols()) : P);
  const Operator<double> of_pressure =
      amg(as_operator(without_overflow(structure::matrix_of(WAP, A.ghosts.of_nodes(nodes.kinds)))), {.block_size = 1});
  std::vector<Operator<double>> corrections(options.sweeps + 1, inverses.csr());
  corrections[0] = P * of_pressure * W;
  std::vector<std::string> warnings;
  if (nodes.kinds == 1 && options.block_size == 0)
    warnings.emplace_back("cpr found only one unknown a cell; if there are more, give cpr.block_size");
  return assembled(in_turn<double>(given, corrections), /*suits_cg=*/false, warnings);
}

template <Scalar T>
Operator<T> make_cpr(const Operator<T>& A, const CprOptions& options) {
  using Rows = CanonicalRows<Native<T>>;
  require_square(impl(A));
  const Rows rows = rows_here(A, "cpr");
  const auto* split = SplitRows<Native<T>>::behind(A);
  if (split == nullptr) {
    return reassembled_in_double<T>("cpr", rows, [options](const Matrix<double>& values) {
      const auto [nodes, pressure] = cells_of(values, options);
      return assemble_cpr(values, nodes, *pressure, options);
    });
  }
  const structure::NodeFinding found = cells_of(structure::real_matrix(rows), options);
  return make_repartitioned(rows, split->repartition(found.nodes), "cpr", [&](const Rows& own) {
    return reassembled_in_double<T>("cpr", own, [found, options](const Matrix<double>& values) {
      return assemble_cpr(values, structure::interleaved_nodes(values.rows(), found.nodes.kinds), *found.pressure,
                          options);
    });
  });
}

}  // namespace
}  // namespace detail::cpr_steps

template <Scalar T>
Operator<T> cpr(const Operator<T>& A, const CprOptions& options) {
  const detail::RowDistribution distribution = detail::impl(A).distribution();
  return distribution.together([&] {
    detail::check_ranges(options);
    if (distribution.is_split())
      distribution.require_same({{"the set of cpr's options", detail::changed_from_defaults(options)}});
    return detail::cpr_steps::make_cpr(A, options);
  });
}

#define KRYLITH_INSTANTIATE(T) template Operator<T> cpr(const Operator<T>&, const CprOptions&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
