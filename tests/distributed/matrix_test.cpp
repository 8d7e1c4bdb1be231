#include "distributed/world.hpp"

namespace krylith::test {
namespace {

SCALAR_TEST(SplitMatrix, MultipliesLikeTheWhole) {
  for (const Matrix& matrix :
       {scrambled(power_law(150)), with_row_lengths(std::vector<std::int64_t>(3, 2), 3), Matrix{}}) {
    const std::int64_t n = matrix.rows();
    const Numbers x = small_integers(2 * n, 1);
    const Numbers y = small_integers(2 * n, 2);
    const Numbers expected = combine(2, reference_product<T>(matrix, x, 2), -3, widen(narrow<T>(y)));
    for (const Stretch own : Stretch::awkward(n)) {
      const auto A = mpi::Matrix<T>::from_rows(MPI_COMM_WORLD, csr<T>(exec, own.from(matrix)));
      EXPECT_EQ(A.first_row(), own.first);
      EXPECT_EQ(A.rows(), own.count());
      EXPECT_EQ(A.global_rows(), n);
      EXPECT_EQ(A.global_nnz(), std::ssize(matrix.values));

      const Dense<T> row_major = dense<T>(exec, own.from(x, 2), 2).transposed().clone().transposed();
      const Dense<T> result = dense<T>(exec, own.from(y, 2), 2);
      A.apply(2, row_major, -3, result);
      EXPECT_TRUE(holds(result, own.from(expected, 2)));
    }
  }
}

EXECUTOR_TEST(SplitMatrix, ViewsOneBasedArraysAndFollowsTheirValues) {
  const Matrix matrix = power_law(40);
  const Stretch own = Stretch::none_on(1, 40);
  Matrix part = own.from(matrix);
  for (std::int64_t& offset : part.row_offsets) ++offset;
  for (std::int64_t& column : part.columns) ++column;
  const auto values = dense<double>(exec, part.values);
  const auto A = [&] {
    const auto offsets = Array<int>::from_vector(exec, {part.row_offsets.begin(), part.row_offsets.end()});
    const auto columns = Array<std::int64_t>::from_vector(exec, part.columns);
    return mpi::Matrix<double>::view(MPI_COMM_WORLD, exec, own.count(), offsets.data(), columns.data(), values.data(),
                                     IndexBase::one);
  }();

  const Numbers x = small_integers(40, 1);
  const auto y = Dense<double>::zeros(exec, own.count());
  scale(2, values);
  A.apply(dense<double>(exec, own.from(x)), y);
  EXPECT_TRUE(holds(y, own.from(scaled(2, reference_product<double>(matrix, x)))));
}

EXECUTOR_TEST(SplitMatrix, TakesColumnsBeyond32Bits) {
  const std::int64_t far = std::int64_t{1} << 40;
  const Matrix wide{far + 1, {0, 1}, {far - world_rank()}, {1}};
  const auto moved = mpi::balance(MPI_COMM_WORLD, csr<double, std::int64_t>(exec, wide));
  EXPECT_TRUE(same_arrays(arrays_of(moved), wide));
}

TEST(SplitMatrix, ReceivesOnlyItsNeighbours) {
  const SplitSystem<double> system(Executor::cpu(), diffusion(12), Stretch::even(144));
  EXPECT_EQ(system.A.halo_size(), 12 * ((world_rank() > 0 ? 1 : 0) + (is_last_rank() ? 0 : 1)));
}

TEST(SplitMatrix, WorksOnAPartOfTheWorldThatIsFreedFirst) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
  const auto rows = mpi::gallery_rows<double>(half, "poisson7", 4 + world_rank() % 2, Executor::cpu());
  const auto A = mpi::Matrix<double>::from_rows(half, rows);
  MPI_Comm_free(&half);
  EXPECT_EQ(A.global_rows(), world_rank() % 2 == 0 ? 64 : 125);
  EXPECT_TRUE(converged(
      solve(A, Dense<double>::filled(A.executor(), A.rows(), 1), Dense<double>::zeros(A.executor(), A.rows()))));
}

Stretch stretch_of(std::int64_t own_rows) {
  std::int64_t end = 0;
  MPI_Scan(&own_rows, &end, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  return {end - own_rows, end};
}

EXECUTOR_TEST(Redistribution, BalancesByEntries) {
  std::vector<std::int64_t> lengths(300, 1);
  std::fill_n(lengths.begin(), 60, 12);
  const Matrix matrix = narrowed<double>(with_row_lengths(lengths, 300));
  for (const int block_size : {1, 3}) {
    const auto rows = mpi::balance(MPI_COMM_WORLD, csr<double>(exec, is_last_rank() ? matrix : Matrix{}), block_size);
    EXPECT_TRUE(same_arrays(arrays_of(rows), stretch_of(rows.rows()).from(matrix)));
    EXPECT_LE(std::abs(rows.nnz() - 960 / world_size()), 12 * block_size);
    EXPECT_EQ(rows.rows() % block_size, 0);
  }
}

EXECUTOR_TEST(Redistribution, MovesVectors) {
  const Numbers whole = small_integers(150, 1);
  for (const Stretch to : Stretch::awkward(50)) {
    const auto x = dense<Number>(exec, Stretch::even(50).from(whole, 3), 3);
    EXPECT_TRUE(holds(mpi::redistribute(MPI_COMM_WORLD, x, to.count()), to.from(whole, 3)));
    EXPECT_ERROR(mpi::redistribute(MPI_COMM_WORLD, x, to.count() + (is_last_rank() ? 1 : 0)), InvalidArgument,
                 "50 rows in all, but ask for 51");
  }
}

TEST(Redistribution, GeneratesEveryGalleryMatrixInParts) {
  for (const std::string& name : gallery_names()) {
    if (gallery_is_complex(name)) continue;
    for (const int size : {2, 5}) {
      SCOPED_TRACE(name);
      const int order = name == "mesh" || name == "sieve" ? 1000 + size : size;
      const auto rows = mpi::gallery_rows<double>(MPI_COMM_WORLD, name, order, Executor::cpu());
      const Matrix whole = from_gallery(name, order);
      EXPECT_EQ(mpi::sum(MPI_COMM_WORLD, static_cast<double>(rows.rows())), whole.rows());
      EXPECT_TRUE(same_arrays(arrays_of(rows), stretch_of(rows.rows()).from(whole)));
    }
  }
}

}  // namespace
}  // namespace krylith::test
