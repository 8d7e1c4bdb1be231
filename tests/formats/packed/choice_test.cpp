#include <algorithm>
#include <numeric>

#include "krylith/gallery.hpp"
#include "shapes.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

template <class T>
double bytes_an_entry(const Packed<T>& P) {
  return static_cast<double>(P.bytes()) / static_cast<double>(P.nnz());
}

EXECUTOR_TEST(PackedChoice, SuitsEachMatrixOfTheGallery) {
  struct Expected {
    std::string name;
    std::int64_t size;
    std::string encoding;
    double most_bytes;
  };
  for (const auto& [name, size, encoding, most_bytes] :
       std::vector<Expected>{{"diffusion5", 100, "diagonals, symmetric half:", 4.9},
                             {"diffusion27", 20, "diagonals, symmetric half:", 4.7},
                             {"convection7", 20, "diagonals:", 8.5},
                             {"poisson7", 20, "diagonals, symmetric half, dictionary values:", 0.61},
                             {"block3", 10, "diagonals, symmetric half:", 6.2},
                             {"mesh", exec.is_gpu() ? 400'000 : 5000, "tiles, symmetric half:", 7.5}}) {
    const Packed<double> P = pack(gallery<double>(name, size, exec));
    EXPECT_TRUE(described_as(P, "packed as " + encoding)) << name;
    EXPECT_LT(bytes_an_entry(P), most_bytes) << name;
  }
}

EXECUTOR_TEST(PackedChoice, SaysWhatWhyAndHowLarge) {
  const Matrix matrix = with_values(banded(992, 992, {-1, 0, 1}), Digits::full, Symmetry::symmetric);
  const Packed<double> P = pack(csr<double>(exec, matrix));
  EXPECT_EQ(P.name(), "packed");
  EXPECT_EQ(P.describe(),
            "packed as diagonals, symmetric half: 5.34 bytes an entry, from 13.34 in csr, since its entries lie "
            "on 3 diagonals");
}

EXECUTOR_TEST(PackedChoice, KeepsValuesAsNarrowlyAsIsExact) {
  const Matrix band = banded(992, 992, {0, 1});
  const auto packed = [&](Digits digits) { return pack(csr<double>(exec, with_values(band, digits))); };
  EXPECT_NEAR(bytes_an_entry(packed(Digits::dictionary)), 1, 0.02);
  EXPECT_NEAR(bytes_an_entry(packed(Digits::single)), 4, 0.02);
  EXPECT_NEAR(bytes_an_entry(packed(Digits::full)), 8, 0.02);
}

EXECUTOR_TEST(PackedChoice, HasADictionaryOfExactly255ValuesAndZero) {
  for (const int distinct : {255, 256}) {
    Numbers entries(9000, 0);
    for (int i = 1; i < 9000; ++i) entries[i] = 0.1 * (1 + i % distinct);
    const Packed<double> P = pack(csr<double>(exec, diagonal(entries)));
    EXPECT_TRUE(described_as(P, distinct == 255 ? "diagonals, dictionary values:" : "diagonals:"));
    EXPECT_TRUE(multiplies_as(P, diagonal(entries)));
  }
}

EXECUTOR_TEST(PackedChoice, LosesNoBitOfOneAwkwardValue) {
  for (const Digits digits : {Digits::dictionary, Digits::single}) {
    for (const double value : {0.1, 1e-310, 1e-42, 1e300, infinity, not_a_number}) {
      Matrix matrix = with_values(banded(20'000, 20'000, {0}), digits);
      matrix.values[12'345] = value;
      const auto y = Dense<double>::zeros(exec, matrix.rows());
      pack(csr<double>(exec, matrix)).apply(Dense<double>::filled(exec, matrix.cols, 1), y);
      EXPECT_TRUE(same_bits(numbers_in(y), narrowed<double>(matrix).values)) << value;
    }
  }
}

EXECUTOR_TEST(PackedChoice, NoticesOneEntryThatBreaksTheSymmetry) {
  // Most such entries escape the sample.
  const Matrix symmetric = with_values(banded(30'000, 30'000, {-7, 0, 7}), Digits::full, Symmetry::symmetric);
  for (const std::int64_t k : {1, 40'000, 40'001, 40'002, 89'984}) {
    Matrix matrix = symmetric;
    matrix.values[k] += 0x1p-30;
    const auto row = std::ranges::upper_bound(matrix.row_offsets, k) - matrix.row_offsets.begin() - 1;
    const Packed<double> P = pack(csr<double>(exec, matrix));
    EXPECT_TRUE(described_as(P, matrix.columns[k] == row ? "symmetric half:" : "diagonals:"));
    EXPECT_TRUE(multiplies_as(P, matrix));
  }
}

EXECUTOR_TEST(PackedChoice, ChoosesAgainIfOnlyTheSymmetryMadeDiagonalsPay) {
  const Matrix half_full_band = pattern(20'000, 20'000, [](std::int64_t i) {
    std::vector<std::int64_t> columns{i};
    for (std::int64_t j = i - 8; j <= i + 8; ++j) {
      if ((i + j) % 5 < 3) columns.push_back(j);
    }
    return columns;
  });
  Matrix matrix = with_values(half_full_band, Digits::full, Symmetry::symmetric);
  EXPECT_TRUE(described_as(pack(csr<double>(exec, matrix)), "symmetric half"));
  matrix.values[matrix.row_offsets[9000]] += 1;
  const Packed<double> P = pack(csr<double>(exec, matrix));
  EXPECT_TRUE(described_as(P, exec.is_gpu() ? "csr" : "tiles"));
  EXPECT_TRUE(multiplies_as(P, matrix));
}

EXECUTOR_TEST(PackedChoice, TellsComplexSymmetricFromHermitian) {
  const auto packed = [&](Symmetry symmetry) {
    return pack(csr<std::complex<float>>(exec, with_values(banded(99, 99, {-1, 0, 1}), Digits::single, symmetry)));
  };
  EXPECT_TRUE(described_as(packed(Symmetry::symmetric), "symmetric half"));
  EXPECT_TRUE(described_as(packed(Symmetry::hermitian), "Hermitian half"));
}

EXECUTOR_TEST(PackedChoice, KeepsMostOfTheGainBesideARemainder) {
  const Matrix stencil = banded(10'000, 10'000, {-100, -1, 0, 1, 100});
  Matrix matrix = with_values(with_strays(stencil, 100), Digits::full, Symmetry::symmetric);
  const Packed<double> P = pack(csr<double>(exec, matrix));
  EXPECT_TRUE(described_as(P, "on 5 diagonals, with 100 held apart"));
  EXPECT_LT(bytes_an_entry(P), 5);
}

EXECUTOR_TEST(PackedChoice, HoldsADenseRowAndColumnApart) {
  constexpr std::int64_t n = 40'000;
  const Matrix bordered = pattern(n, n, [](std::int64_t i) {
    std::vector<std::int64_t> columns{i - 400, i - 20, i - 2, i - 1, i, i + 1, i + 2, i + 20, i + 400, 0};
    if (i > 0) return columns;
    columns.resize(n);
    std::iota(columns.begin(), columns.end(), 0);
    return columns;
  });
  const Matrix matrix = with_values(bordered, Digits::dictionary, Symmetry::symmetric);
  const Packed<double> P = pack(csr<double>(exec, matrix));
  EXPECT_TRUE(described_as(P, "on 9 diagonals"));
  EXPECT_TRUE(multiplies_as(P, matrix));
}

EXECUTOR_TEST(PackedChoice, LeavesToCsrWhatNothingElseSuits) {
  const auto check = [&](const Matrix& matrix, const std::string& reason) {
    const Packed<double> P = pack(csr<double, std::int64_t>(exec, matrix));
    EXPECT_TRUE(described_as(P, "packed as csr"));
    EXPECT_TRUE(described_as(P, reason));
    EXPECT_TRUE(multiplies_as(P, matrix));
    EXPECT_EQ(P.bytes(), csr<double>(exec, matrix).bytes()) << "the indices should have been narrowed";
  };
  check(with_row_lengths({0, 0}, 3), "no entries");
  check(with_row_lengths({3000, 4000}, 5000), "rows are so long");
  check(with_row_lengths(std::vector<std::int64_t>(500, 4), 500'000), "no other encoding is cheaper");
}

}  // namespace
}  // namespace krylith::test
