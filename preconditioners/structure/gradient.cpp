#include "preconditioners/structure/gradient.hpp"

#include "algebra/forest.hpp"
#include "formats/conversion/entry_loop.hpp"
#include "formats/conversion/tabulate.hpp"
#include "formats/inspection.hpp"
#include "krylith/algebra.hpp"
#include "preconditioners/vectors.hpp"

namespace krylith::detail::structure {
namespace {

class VertexSearch {
 public:
  VertexSearch(const Matrix<double>& A, std::int64_t batch)
      : A_(A),
        diagonal_(Array<double>::uninitialized(A.executor(), A.rows())),
        ends_(filled(A.executor(), 2 * A.rows(), no_end)),
        stars_(Array<Star>::uninitialized(A.executor(), batch)) {
    for_each_team(A.executor(), A.rows(), A.lanes(), CopyDiagonal<double, Rows<double>>{A.view(), diagonal_.data()});
  }

  /// Returns how many stars it has completed.
  std::int64_t grow(Column<const std::int32_t> seeds, std::int64_t count, int passed_over, float tolerance) {
    return reduce(A_.executor(), count,
                  GrowStars{A_.view(), diagonal_.data(), ends(), seeds, passed_over, tolerance, stars_.data()})
        .value;
  }

  /// From every edge that lacks an end. Each batch is spread over the mesh, so that few of its seeds meet.
  void sweep(int passed_over, float tolerance) {
    const Executor& exec = A_.executor();
    const Indices open = flagged_places(prefix_sums(tabulated(exec, A_.rows(), LacksEnd{ends()})));
    Indices claims = filled(exec, A_.rows(), no_end);
    for (std::int64_t batches = ceil_div(open.size(), stars_.size()), first = 0; first < batches; ++first) {
      const std::int64_t count = ceil_div(open.size() - first, batches);
      if (grow({open.data() + first, batches}, count, passed_over, tolerance) == 0) continue;
      for_each(exec, count, ClaimLowestEdges{stars_.data(), claims.data()});
      const Indices kept_before = prefix_sums(tabulated(exec, count, HoldsClaim{stars_.data(), claims.data()}));
      for_each(exec, count, RecordVertices{stars_.data(), kept_before.data(), vertices_, claims.data(), ends()});
      vertices_ += last(kept_before);
    }
  }

  /// Each column has the sign that its seed gave it.
  Matrix<double> unoriented_gradient() {
    const Executor& exec = A_.executor();
    const Indices offsets = prefix_sums(tabulated(exec, A_.rows(), CountEnds{ends()}));
    auto columns = Indices::uninitialized(exec, last(offsets));
    auto values = Array<double>::uninitialized(exec, columns.size());
    for_each_entry(offsets, columns.size(), ListEnds{ends(), offsets.data(), columns.data(), values.data()});
    return {{A_.rows(), vertices_, offsets, columns}, values};
  }

 private:
  Ends* ends() { return reinterpret_cast<Ends*>(ends_.data()); }

  const Matrix<double>& A_;
  Array<double> diagonal_;
  Indices ends_;
  Array<Star> stars_;
  std::int32_t vertices_ = 0;
};

/// An edge of a triangle has 5 entries, of a tetrahedron about 16, and of a hexahedron 33.
bool has_rows_of_edges(const Matrix<double>& A) {
  return !A.has_hubs && A.mean_length() > 4 && A.mean_length() < 34 && A.rows() < no_end / 2;
}

}  // namespace

bool has_edge_elements(const Matrix<double>& A) {
  constexpr std::int64_t samples = 64;
  if (!has_rows_of_edges(A)) return false;
  const Indices seeds = tabulated(A.executor(), samples, RandomRow{A.rows()});
  return 4 * VertexSearch(A, samples).grow({seeds.data()}, samples, 0, 0.02F) > samples;
}

std::optional<Matrix<double>> find_gradient(const Matrix<double>& A) {
  if (!has_edge_elements(A)) return std::nullopt;
  VertexSearch search(A, std::clamp<std::int64_t>(A.rows() / 16, 1, 1 << 16));
  // The mass term leaves a residual, so the tolerance rises once the clear vertices have taken their edges.
  for (int round = 0; const float tolerance : {0.02F, 0.02F, 0.1F, 0.1F, 0.2F, 0.2F, 0.2F})
    search.sweep(round++ % 3, tolerance);
  Matrix<double> G = search.unoriented_gradient();
  if (G.nnz() < G.rows()) return std::nullopt;

  // In the true G, an edge has opposite signs at its two ends.
  const Csr<double> ratios = multiply(scaled(-1.0, transposed(G.csr())), G.csr());
  Forest forest(A.executor(), G.cols());
  forest.join({G.cols(), G.cols(), ratios.row_offsets(), ratios.columns()}, ratios.values());
  G.values = scaled_columns(G.csr(), as_dense(forest.factors())).values();
  return G;
}

}  // namespace krylith::detail::structure
