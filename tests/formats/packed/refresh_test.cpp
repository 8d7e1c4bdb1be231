#include "krylith/dia.hpp"
#include "shapes.hpp"
#include "support/typed_test.hpp"
#include "support/variants.hpp"

namespace krylith::test {
namespace {

template <class T>
void overwrite(Sparse<T> A, const Numbers& values) {
  kl::copy(dense<T>(A.executor(), values), Dense<T>::view(A.executor(), A.values().data(), std::ssize(values)));
}

SCALAR_TEST(PackedRefresh, FollowsValuesThatOutgrowTheStorageAndTheSymmetry) {
  for (const Shape& shape : shapes()) {
    const auto A = csr<T>(exec, with_values(shape.matrix, Digits::dictionary, shape.symmetry));
    Packed<T> P = packed_as(shape, A);
    for (unsigned seed = 1; const auto& [digits, symmetry] : {std::pair{Digits::single, shape.symmetry},
                                                              {Digits::full, Symmetry::none},
                                                              {Digits::dictionary, shape.symmetry}}) {
      const Matrix matrix = with_values(shape.matrix, digits, symmetry, ++seed);
      overwrite(A, matrix.values);
      P.refresh();
      EXPECT_TRUE(multiplies_as(P, matrix)) << P.describe();
    }
  }
}

SCALAR_TEST(PackedRefresh, AloneChangesWhatAnyProductSees) {
  for (const Shape& shape : shapes()) {
    const Matrix old = with_values(shape.matrix, Digits::dictionary, shape.symmetry);
    const auto A = csr<T>(exec, old);
    Packed<T> P = packed_as(shape, A);
    SCOPED_TRACE(P.describe());
    const Matrix changed = with_values(shape.matrix, Digits::single, shape.symmetry, 3);
    overwrite(A, changed.values);
    EXPECT_TRUE(multiplies_in_every_form_as(P, old));
    P.refresh();
    overwrite(A, old.values);
    EXPECT_TRUE(multiplies_in_every_form_as(P, changed));
  }
}

EXECUTOR_TEST(PackedRefresh, KeepsTheValuesOfEveryFormatForItsTransposedProduct) {
  const Matrix matrix = with_values(with_strays(banded(300, 310, {-9, -1, 0, 1, 9}), 40), Digits::full);
  for (const auto& variant : every_variant<double>(exec, scrambled(matrix))) {
    const Packed<double> P = pack(variant.matrix);
    const Numbers values = widen(variant.matrix.values().to_vector());
    overwrite(variant.matrix, Numbers(values.size(), 7));
    EXPECT_TRUE(multiplies_in_every_form_as(P, matrix)) << variant.name << ": " << P.describe();
    overwrite(variant.matrix, values);  // some variants share them
  }
}

EXECUTOR_TEST(PackedRefresh, KeepsTheEncodingForValuesOfTheSameKind) {
  // Together, these rounds have more values than a dictionary holds.
  Matrix matrix = with_values(banded(500, 500, {-1, 0, 1}), Digits::dictionary, Symmetry::symmetric);
  const auto A = csr<double>(exec, matrix);
  Packed<double> P = pack(A);
  for (int round = 0; round < 100; ++round) {
    overwrite(A, matrix.values = scaled(2, matrix.values));
    P.refresh();
  }
  EXPECT_TRUE(described_as(P, "symmetric half, dictionary values"));
  EXPECT_TRUE(multiplies_as(P, matrix));
}

EXECUTOR_TEST(PackedRefresh, SaysWhatItHasBecome) {
  const Matrix band = banded(500, 500, {-1, 0, 1});
  const auto A = csr<double>(exec, with_values(band, Digits::dictionary, Symmetry::symmetric));
  Packed<double> P = pack(A);
  const std::int64_t before = P.bytes();
  overwrite(A, with_values(band, Digits::single).values);
  P.refresh();
  EXPECT_TRUE(described_as(P, "packed as diagonals, float values:"));
  EXPECT_GT(P.bytes(), 5 * before);
}

EXECUTOR_TEST(PackedRefresh, AddsUpRepeatsAgain) {
  const Matrix band = banded(500, 500, {-4, 0, 1});
  const auto A = csr<double>(exec, scrambled(with_values(band, Digits::single)));
  Packed<double> P = pack(A);
  const Matrix matrix = with_values(band, Digits::single, Symmetry::none, 5);
  overwrite(A, scrambled(matrix).values);
  P.refresh();
  EXPECT_TRUE(multiplies_as(P, matrix));
}

EXECUTOR_TEST(PackedRefresh, SeesAFilledInZeroThatHasBecomeAnEntry) {
  const Dia<double> A = to_dia(csr<double>(exec, from_rows({{1, 0, 0}, {0, 0, 0}, {0, 0, 3}})));
  Packed<double> P = pack(A);
  overwrite(A, {1, 2, 3});
  P.refresh();
  EXPECT_TRUE(multiplies_as(P, diagonal({1, 2, 3})));
}

}  // namespace
}  // namespace krylith::test
