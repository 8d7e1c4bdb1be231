#include <array>
#include <limits>
#include <stdexcept>

#include "krylith/gallery.hpp"
#include "krylith/semiring.hpp"
#include "shapes.hpp"
#include "support/errors.hpp"
#include "support/executors.hpp"
#include "support/typed_test.hpp"

// The calls as users write them, from a compiler without CUDA.

namespace krylith::test {
namespace {

using detail::semiring::ByWord;
using detail::semiring::default_identity;

struct alignas(16) Counts {
  std::uint32_t low, high, others[2];
};

template <class T, class Add, class Word>
constexpr bool has_words = std::is_same_v<typename ByWord<T, Add>::Word, Word>;

static_assert(has_words<Counts, wordwise<std::plus<>>, std::uint32_t>);
static_assert(has_words<Counts, wordwise<std::bit_xor<>>, std::uint64_t>);
static_assert(has_words<Counts, wordwise<std::plus<std::uint16_t>>, std::uint16_t>);
static_assert(has_words<Counts, wordwise<minimum, std::int8_t>, std::int8_t>);
static_assert(has_words<std::array<float, 4>, wordwise<maximum>, float>);
static_assert(has_words<std::array<char, 3>, wordwise<std::bit_or<>>, std::uint8_t>);
static_assert(has_words<std::array<char, 3>, wordwise<std::plus<>>, char>);
static_assert(has_words<std::array<bool, 8>, wordwise<std::logical_or<>>, bool>);
static_assert(has_words<Counts, std::plus<>, Counts>);

static_assert(default_identity<int, minimum>() == std::numeric_limits<int>::max());
static_assert(default_identity<double, maximum>() == -std::numeric_limits<double>::infinity());
static_assert(default_identity<double, std::multiplies<>>() == 1);
static_assert(default_identity<bool, std::logical_and<>>());
static_assert(default_identity<std::array<bool, 2>, wordwise<std::bit_and<>, bool>>()[1]);
static_assert(default_identity<Counts, wordwise<std::bit_and<>>>().high == UINT32_MAX);

TEST(PatternProduct, TakesVectorsArraysAndSpans) {
  const Executor exec = Executor::cpu();
  const std::vector<int> offsets{0, 2, 2, 3};
  const std::vector<int> columns{0, 1, 1};
  const PatternProduct<double> product(Pattern<>::view(exec, 3, 2, offsets.data(), columns.data()));
  EXPECT_EQ(std::tuple(product.rows(), product.cols(), product.nnz()), std::tuple(3, 2, 3));
  EXPECT_TRUE(product.describe().starts_with("a view"));
  EXPECT_TRUE(pack(product).describe().starts_with("packed"));

  const std::vector<double> x{1, 10};
  auto y = Array<double>::uninitialized(exec, 3);
  product.apply(x, y);
  product.apply_add(Array<double>::from_vector(exec, x), std::span(y.data(), product.rows()));
  EXPECT_EQ(y.to_vector(), (std::vector<double>{22, 0, 20}));

  auto read_only = Array<double>::view(exec, std::as_const(y).data(), 3);
  EXPECT_ERROR(product.apply(x, read_only), InvalidArgument, "read-only");
}

TEST(PatternProduct, GivesTheSameFloatsOnAnyNumberOfThreads) {
  std::vector<double> x(2000);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = 1 / static_cast<double>(i + 3);
  const auto both_modes = [&](const Executor& exec) {
    const PatternProduct<double> product(gallery_pattern("sieve", 2000, exec));
    std::vector<double> y(2 * x.size());
    product.apply(x, std::span(y).first(x.size()));
    pack(product).apply(x, std::span(y).last(x.size()));
    return y;
  };
  const std::vector<double> expected = both_modes(Executor::cpu());
  for (const Executor& twin : twins_of(Executor::cpu())) EXPECT_EQ(both_modes(twin), expected);
}

TEST(PatternProduct, PassesOnWhatAnOperationThrows) {
  const auto checked = [](double a, double b) { return b < 0 ? throw std::domain_error("negative") : a + b; };
  const Shape& shape = awkward_shapes().back();
  const PatternProduct<double, decltype(checked)> product(shape.on(Executor::cpu(2)));
  std::vector<double> y(shape.rows);
  EXPECT_THROW(product.apply(std::vector<double>(shape.cols, -1), y), std::domain_error);
  product.apply(std::vector<double>(shape.cols, 1), y);
  EXPECT_EQ(y[0], shape.offsets[1]);
}

// subjects.cu makes this very type with the GPU's kernels.
TEST(PatternProduct, SaysWhatAGpuNeeds) {
  SKIP_WITHOUT_GPU();
  using Product = PatternProduct<std::uint64_t, std::bit_xor<>>;
  EXPECT_ERROR(Product(gallery_pattern("sieve", 10, Executor::cuda())), InvalidArgument, "semiring.cuh");
}

using MinPlus = SemiringProduct<double, minimum, std::plus<>>;

TEST(SemiringProduct, SeesNewValuesUnlessPacked) {
  auto A = Csr<double, std::int64_t>::from_triplets(Executor::cpu(), 3, 2, {{0, 0, 5}, {0, 1, 1}, {2, 0, 2}});
  const MinPlus view(A);
  const MinPlus packed = pack(view);
  A.values().data()[1] = 9;

  constexpr double infinity = std::numeric_limits<double>::infinity();
  const std::vector<double> x{0, 3};
  std::vector<double> y(3);
  view.apply(x, y);
  EXPECT_EQ(y, (std::vector<double>{5, infinity, 2}));
  packed.apply(x, y);
  EXPECT_EQ(y, (std::vector<double>{4, infinity, 2}));
}

template <class T, class Value>
constexpr bool saturates_at_both_limits() {
  using detail::semiring::saturating_sum;
  constexpr T most = std::numeric_limits<T>::max();
  constexpr T least = std::numeric_limits<T>::lowest();
  return saturating_sum<minimum>(Value{-5}, most) == most &&
         saturating_sum<maximum>(Value{5}, least) == (least == 0 ? 5 : least) &&
         saturating_sum<minimum>(Value{5}, T{most - 4}) == most &&
         saturating_sum<minimum>(Value{5}, T{most - 6}) == most - 1 &&
         saturating_sum<maximum>(Value{-5}, T{least + 4}) == least &&
         saturating_sum<maximum>(Value{-5}, T{least + 6}) == least + 1 && saturating_sum<minimum>(Value{0}, T{3}) == 3;
}

static_assert(saturates_at_both_limits<int, int>() && saturates_at_both_limits<unsigned, int>());
static_assert(saturates_at_both_limits<std::uint8_t, int>() && saturates_at_both_limits<std::int8_t, std::int64_t>());
static_assert(saturates_at_both_limits<std::int64_t, short>() && saturates_at_both_limits<std::uint64_t, short>());

TEST(SemiringProduct, FindsShortestPathsInIntegersFromTheirOwnInfinity) {
  // Edges from 0 to 1 and from 1 to 2, and two from 3, which nothing reaches.
  const auto A = Pattern<>::from_vectors(Executor::cpu(), 4, 4, {0, 0, 2, 4, 4}, {0, 3, 1, 3});
  const SemiringProduct<int, minimum, std::plus<>> view(A, Array<int>::from_vector(Executor::cpu(), {5, 1, 2, -1}));
  constexpr int infinity = std::numeric_limits<int>::max();
  for (const auto& product : {view, pack(view)}) {
    std::vector<int> distances{0, infinity, infinity, infinity};
    for (int round = 0; round < 3; ++round) product.apply_add(std::vector(distances), distances);
    EXPECT_EQ(distances, (std::vector{0, 5, 7, infinity}));
    std::vector<int> backwards(4);
    product.apply_transposed(std::vector{infinity, infinity, 0, infinity}, backwards);
    EXPECT_EQ(backwards, (std::vector{infinity, 2, infinity, -1}));
  }
}

TEST(SemiringProduct, TakesArraysOfBool) {
  const Executor exec = Executor::cpu();
  const SemiringProduct<bool, std::logical_or<>, std::logical_and<>> or_and(
      Pattern<>::from_vectors(exec, 3, 2, {0, 2, 3, 3}, {0, 1, 1}),
      Array<bool>::from_vector(exec, {true, false, true}));
  auto y = Array<bool>::uninitialized(exec, 3);
  or_and.apply(Array<bool>::from_vector(exec, {false, true}), y);
  EXPECT_EQ(y.to_vector(), (std::vector<bool>{false, true, false}));
}

TEST(SemiringProduct, RefusesValuesThatDontMatch) {
  const auto A = Pattern<>::from_vectors(Executor::cpu(), 1, 2, {0, 2}, {0, 1});
  EXPECT_ERROR(MinPlus(A, Array<double>::from_vector(Executor::cpu(), {1})), InvalidArgument, "values has 1 elements");
  EXPECT_ERROR(MinPlus(A, Array<double>::from_vector(Executor::reference(), {1, 2})), InvalidArgument,
               "values is on reference");
}

}  // namespace
}  // namespace krylith::test
