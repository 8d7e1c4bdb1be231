#include "krylith/eigen/matrices.hpp"
#include "krylith/sell.hpp"
#include "support/errors.hpp"
#include "support/matrices.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

using ByRow = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using ByColumn = Eigen::SparseMatrix<double>;

const Eigen::MatrixXd sample{{1, 0, 2}, {0, 3, 4}};

template <class X>
concept Viewable = requires(X&& x) { view_eigen(Executor::cpu(), std::forward<X>(x)); };

static_assert(Viewable<ByRow&> && Viewable<const Eigen::VectorXd&> && Viewable<Eigen::Map<ByRow>>);
static_assert(!Viewable<ByRow> && !Viewable<Eigen::VectorXd>, "a temporary would leave the view dangling");
static_assert(!Viewable<ByColumn&>, "its layout isn't CSR's");

TEST(EigenMatrices, ARowMajorMatrixIsShared) {
  ByRow A = sample.sparseView();
  const auto view = view_eigen(Executor::cpu(), A);
  EXPECT_EQ(view.values().data(), A.valuePtr());
  EXPECT_FALSE(view.values().read_only());
  EXPECT_TRUE(view_eigen(Executor::cpu(), std::as_const(A)).values().read_only());
  EXPECT_EQ(Eigen::MatrixXd(to_eigen(view)), sample);

  EXPECT_ERROR(view_eigen(Executor::cpu(), A.bottomRows(1)), InvalidArgument, "from_eigen");
  A.insert(0, 1) = 5;
  EXPECT_ERROR(view_eigen(Executor::cpu(), A), InvalidArgument, "makeCompressed");
}

TEST(EigenMatrices, DenseBlocksAreSharedInAnyLayout) {
  const ByRow A = sample.sparseView();
  const Eigen::Matrix<double, 3, 2, Eigen::RowMajor> x{{1, 2}, {3, 4}, {5, 6}};
  Eigen::MatrixXd y = Eigen::MatrixXd::Zero(4, 5);
  Eigen::MatrixXd expected = y;
  expected.block(1, 2, 2, 2) = sample * x;
  const Executor exec = Executor::cpu();
  view_eigen(exec, A).apply(view_eigen(exec, x), view_eigen(exec, y.block(1, 2, 2, 2)));
  EXPECT_EQ(y, expected);
  EXPECT_EQ(to_eigen(view_eigen(exec, y.row(1))), y.row(1));
  EXPECT_EQ(to_eigen(view_eigen(exec, y.row(1).transpose())), y.row(1).transpose());
  EXPECT_EQ(to_eigen(view_eigen(exec, x.col(1))), x.col(1));
  EXPECT_TRUE(view_eigen(exec, x).read_only());
}

EXECUTOR_TEST(EigenMatrices, AnyMatrixOrExpressionIsCopied) {
  ByColumn A = sample.sparseView();
  const auto back = [&](const auto& matrix) { return Eigen::MatrixXd(to_eigen(from_eigen(exec, matrix))); };
  EXPECT_EQ(back(A), sample);
  EXPECT_EQ(back(ByRow(A)), sample);
  EXPECT_EQ(back(2 * A.transpose()), 2 * sample.transpose());
  EXPECT_EQ(back(A.rightCols(2)), sample.rightCols(2));
  EXPECT_EQ(back(ByColumn(3, 2)), Eigen::MatrixXd::Zero(3, 2));
  EXPECT_EQ(back(sample + sample), 2 * sample);
  A.insert(1, 0) = 7;
  EXPECT_EQ(back(A), Eigen::MatrixXd(A)) << "uncompressed";
  EXPECT_EQ(from_eigen<std::int64_t>(exec, A).row_offsets().to_vector(), (std::vector<std::int64_t>{0, 2, 5}));
}

EXECUTOR_TEST(EigenMatrices, ToEigenSortsAndAddsUpRepeats) {
  const Matrix matrix = random_shape(4);
  EXPECT_TRUE(
      same_arrays(arrays_of(from_eigen(exec, to_eigen(to_sell(csr<Number>(exec, matrix))))), canonical(matrix)));
}

}  // namespace
}  // namespace krylith::test
