#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "formats/clusters/clusters.hpp"
#include "formats/packed/packed_impl.hpp"
#include "formats/tiles/listing.hpp"
#include "krylith/algebra.hpp"
#include "shapes.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

detail::CsrPattern32 pattern_of(const Csr<double>& A) { return {A.rows(), A.cols(), A.row_offsets(), A.columns()}; }

/// Calls change(k) for each entry below the diagonal.
template <class Change>
void for_each_lower(const Matrix& matrix, const Change& change) {
  for (std::int64_t i = 0; i < matrix.rows(); ++i) {
    for (std::int64_t k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1] && matrix.columns[k] < i; ++k) change(k);
  }
}

/// Symmetric, but for up to `places` in the last digit of one part of each value.
template <class T>
Matrix symmetric_to_rounding(const Matrix& shape, int places, int shift = 0) {
  Matrix matrix = narrowed<T>(with_values(shape, Digits::full, Symmetry::symmetric));
  for_each_lower(matrix, [&](std::int64_t k) {
    const std::int64_t steps = (k + shift) % (2 * places + 1) - places;
    auto part = static_cast<Real<T>>(is_complex<T> && k % 2 == 0 ? matrix.values[k].imag() : matrix.values[k].real());
    for (int step = 0; step < std::abs(steps); ++step)
      part = std::nextafter(part, static_cast<Real<T>>(steps * 1'000'000));
    is_complex<T>&& k % 2 == 0 ? matrix.values[k].imag(part) : matrix.values[k].real(part);
  });
  return matrix;
}

/// Each product picks columns so far apart that no row meets two, which shows every value to the bit.
template <class T>
testing::AssertionResult holds_every_bit(const Packed<T>& P, const Matrix& matrix) {
  std::vector<int> colours(matrix.cols, -1);
  for (std::int64_t j = 0; j < matrix.cols; ++j) {
    std::set<int> taken;
    for (std::int64_t k = matrix.row_offsets[j]; k < matrix.row_offsets[j + 1]; ++k) {
      const std::int64_t i = matrix.columns[k];
      for (std::int64_t m = matrix.row_offsets[i]; m < matrix.row_offsets[i + 1]; ++m)
        taken.insert(colours[matrix.columns[m]]);
    }
    for (colours[j] = 0; taken.contains(colours[j]);) ++colours[j];
  }
  for (int colour = 0; colour <= std::ranges::max(colours); ++colour) {
    Numbers xs(matrix.cols);
    std::ranges::transform(colours, xs.begin(), [&](int own) { return own == colour ? 1 : 0; });
    const auto y = Dense<T>::zeros(P.executor(), matrix.rows());
    P.apply(dense<T>(P.executor(), xs), y);
    if (auto same = holds(y, reference_product<T>(matrix, xs)); !same) return same;
  }
  return testing::AssertionSuccess();
}

SCALAR_TEST(Tiles, PairEntriesThatDifferInTheirLastPlacesAndLoseNoBit) {
  const Matrix mesh = shuffled_mesh(11);
  const auto bytes = [&](const Matrix& matrix) {
    const Packed<T> P = in_tiles(csr<T>(exec, matrix), Symmetry::symmetric);
    EXPECT_TRUE(holds_every_bit(P, matrix));
    return P.bytes();
  };
  const std::int64_t symmetric = bytes(symmetric_to_rounding<T>(mesh, 0));
  EXPECT_EQ(bytes(symmetric_to_rounding<T>(mesh, is_complex<T> ? 1 : 2)), symmetric);
  EXPECT_NE(bytes(symmetric_to_rounding<T>(mesh, 9)), symmetric);
}

EXECUTOR_TEST(Tiles, FollowNewValuesThatOutgrowTheirCorrections) {
  const Matrix mesh = shuffled_mesh(11);
  auto A = csr<double>(exec, symmetric_to_rounding<double>(mesh, 2));
  Packed<double> P = in_tiles(A, Symmetry::symmetric);
  for (const int places : {2, 3}) {
    const Matrix matrix = symmetric_to_rounding<double>(mesh, places, 1);
    copy(dense<double>(exec, matrix.values), Dense<double>::view(exec, A.values().data(), A.nnz()));
    P.refresh();
    EXPECT_TRUE(holds_every_bit(P, matrix));
  }
}

TEST(Tiles, OfASolverPairOnlyWhatDiffersByRounding) {
  const Executor exec = Executor::cpu();
  Matrix matrix = with_values(shuffled_mesh(12), Digits::full, Symmetry::symmetric);
  auto A = csr<double>(exec, matrix);
  const auto impl = detail::pack_for_solver(A, /*only_diagonals=*/false);
  auto P = detail::Access::make<Packed<double>>(impl);
  const std::int64_t paired = P.bytes();
  const auto move_lower_triangle = [&](double factor) {
    for_each_lower(matrix, [&](std::int64_t k) { matrix.values[k] *= factor; });
    copy(dense<double>(exec, matrix.values), Dense<double>::view(exec, A.values().data(), A.nnz()));
    P.refresh();
  };
  move_lower_triangle(1 + 0x1p-49);
  EXPECT_EQ(P.bytes(), paired);
  move_lower_triangle(1 + 0x1p-36);
  EXPECT_TRUE(holds_every_bit(P, matrix));
}

EXECUTOR_TEST(Tiles, TakeRowsThatAreLongerThanAStreamAndPatternsThatAreNotSymmetric) {
  const Matrix dense_blocks = pattern(900, 900, [](std::int64_t i) {
    std::vector<std::int64_t> columns(i < 300 ? 300 : 1);
    std::iota(columns.begin(), columns.end(), i < 300 ? 0 : i - 1);
    return columns;
  });
  for (const Matrix& shape : {dense_blocks, with_strays(shuffled_mesh(13), 3), banded(3, 3, {-1, 0, 1})}) {
    const Matrix matrix = with_values(shape, Digits::single, Symmetry::symmetric);
    EXPECT_TRUE(multiplies_in_every_form_as(in_tiles(csr<double>(exec, matrix), Symmetry::symmetric), matrix));
  }
}

// One thread can't see a race, so this reads the schedule itself.
TEST(Tiles, NeverLetTwoStreamsAddToOneRowAtOnce) {
  using namespace detail::tiles;
  for (const std::int64_t side : {4, 11, 19}) {
    const auto A = csr<double>(Executor::reference(), shuffled_mesh(side));
    const detail::CsrPattern32 pattern = pattern_of(A);
    Tiling tiling = tile(pattern, {.tiles_at_once = 1, .most_vector_entries = 14'000}).value();
    detail::Indices partners = detail::filled(A.executor(), A.nnz(), unpaired);
    const PairRule<double> rule{rows_of(pattern), {A.values().data(), nullptr, nullptr}, Mirror::symmetric, 0};
    for (std::int64_t p = 0; p < A.rows(); ++p)
      FindPairs<double>{tiling.view(), rule, partners.data()}(detail::Solo{}, p);
    const auto layout = lay_out(tiling, partners, Mirror::symmetric);

    for (int t = 0; const Tile& tile : layout.tiles.to_vector()) {
      const Stream* const streams = layout.streams.data() + std::int64_t{t++} * streams_a_tile;
      std::vector<std::uint32_t> rows(streams_a_tile);
      std::transform(streams, streams + streams_a_tile, rows.begin(), [](Stream stream) { return stream.row; });
      std::set<std::pair<int, std::uint32_t>> sums;
      for (int step = 0; step < tile.steps; ++step) {
        for (int s = 0; s < streams_a_tile; ++s) {
          const Code code(layout.codes.data()[tile.first_slot + slot_in_tile(s, step)]);
          if (code.kind() == Code::once) continue;
          ASSERT_TRUE(
              sums.emplace(step, code.starts_row() ? std::exchange(rows[s], code.column()) : code.column()).second);
        }
      }
      for (int s = 0; s < streams_a_tile; ++s)
        ASSERT_TRUE(rows[s] == 0 || sums.emplace(tile.steps + s % tile.turns, rows[s]).second);
    }
  }
}

TEST(Tiles, AreNotChosenForAGraphWithoutClusters) {
  const Matrix matrix = with_values(scattered_blocks(60'000, 60'000, 1, 12, 30'000), Digits::full);
  EXPECT_TRUE(described_as(pack(csr<double>(Executor::cpu(), matrix)), "packed as csr"));
}

EXECUTOR_TEST(Clusters, AreEvenAndCompactInAnyNumbering) {
  constexpr int count = 24;
  const Matrix mesh = shuffled_mesh(34);
  const std::vector<std::int32_t> clusters =
      detail::clusters::cluster_rows(pattern_of(csr<double>(exec, mesh)), count).to_vector();
  std::vector<double> sizes(count);
  double cut = 0;
  for (std::int64_t i = 0; i < mesh.rows(); ++i) {
    sizes.at(clusters[i]) += 1;
    for (std::int64_t k = mesh.row_offsets[i]; k < mesh.row_offsets[i + 1]; ++k)
      cut += clusters[mesh.columns[k]] != clusters[i] ? 1 : 0;
  }
  EXPECT_LT(std::ranges::max(sizes) * count / static_cast<double>(mesh.rows()), 1.15);
  EXPECT_LT(cut / static_cast<double>(mesh.columns.size()), 0.11);
}

EXECUTOR_TEST(Clusters, OrderScatteredRowsSoThatNeighboursLieClose) {
  const auto A = csr<double>(exec, shuffled_mesh(34));
  EXPECT_TRUE(detail::clusters::is_scattered(pattern_of(A)));
  EXPECT_FALSE(detail::clusters::is_scattered(pattern_of(permuted(A, detail::clusters::local_order(pattern_of(A))))));
}

}  // namespace
}  // namespace krylith::test
