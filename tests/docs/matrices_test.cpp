#include "docs/setting.hpp"
#include "io/scratch.hpp"

namespace krylith::test {
namespace {

TEST_F(DocsAlone, TheAlias) {
#include "api_1.inc"
  EXPECT_EQ(kl::Executor::cpu(), exec);
}

TEST_F(DocsAlone, Vectors) {
  const std::int64_t n = 2;
  const std::int64_t k = 2;
  std::vector<double> values = {3, 4, 5, 6};
  double* pointer = values.data();
#include "api_2.inc"
  EXPECT_THAT(on_host, testing::ElementsAre(6, 8));
  EXPECT_EQ(length, 10);
  EXPECT_EQ(v.data(), pointer);
  EXPECT_THAT(R.column(0).to_vector(), testing::ElementsAre(3, 5));
}

TEST_F(DocsAlone, Matrices) {
  const int rows = 2;
  const int cols = 1;
  const std::vector offsets = {0, 1, 2};
  const std::vector columns = {0, 0};
  const std::vector values = {4.0, -1.0};
  const auto [offsets_ptr, columns_ptr, values_ptr] = std::tuple(offsets.data(), columns.data(), values.data());
  const auto [alpha, beta] = std::pair(2.0, 1.0);
  const auto x = Dense<double>::filled(exec, cols, 1);
  const auto y = Dense<double>::zeros(exec, rows);
#include "api_3.inc"
  EXPECT_THAT(y.to_vector(), testing::ElementsAre(12, -3));
  EXPECT_EQ(moved.values().to_vector(), B.values().to_vector());
  EXPECT_EQ(std::as_const(C).values().data(), values_ptr);
}

TEST_F(DocsAlone, AnOperator) {
  const int rows = 1;
  const int cols = 2;
  const auto my_product = [](const double* in, double* out, CUstream_st* /*stream*/) { out[0] = in[0] - in[1]; };
#include "api_4.inc"
  const auto difference = Dense<double>::zeros(exec, rows);
  mine.apply(Dense<double>::from_vector(exec, {5, 3}), difference);
  EXPECT_THAT(difference.to_vector(), testing::ElementsAre(2));
}

TEST_F(DocsAlone, PlainArrays) {
  const int rows = 3;
  const int cols = 3;
  const int nnz = 2;
  const int offsets[] = {1, 1, 2, 3};
  const int columns[] = {1, 3};
  const int column_offsets[] = {0, 1, 1, 2};
  const int row_indices[] = {1, 2};
  const int column_indices[] = {0, 2};
  const int block_offsets[] = {0, 1};
  const int block_columns[] = {0};
  const double values[9] = {5, 7};
#include "interop_1.inc"
  EXPECT_THAT(by_rows(A), testing::ElementsAre(0, 0, 0, 5, 0, 0, 0, 0, 7));
  EXPECT_EQ(by_rows(B), by_rows(A));
  EXPECT_EQ(by_rows(to_csr(C)), by_rows(A));
  EXPECT_THAT(by_rows(to_csr(D)), testing::ElementsAreArray(values));
}

TEST_F(DocsAlone, TheGallery) {
#include "gallery_1.inc"
#include "gallery_2.inc"
  EXPECT_EQ(A.rows(), 1'000'000);
  EXPECT_EQ(P.rows(), 10'000);
  EXPECT_EQ(modes.rows(), 3 * xyz.rows());
  EXPECT_EQ(modes.cols(), 6);
}

/// The pages name files without a folder.
class DocsInAFolder : public DocsAlone {
 protected:
  DocsInAFolder() { std::filesystem::current_path(folder_ / ""); }
  ~DocsInAFolder() override { std::filesystem::current_path(before_); }

  const Csr<double> stored = Csr<double>::from_triplets(exec, 2, 2, {{0, 0, 4}, {1, 0, -1}});

 private:
  Scratch folder_;
  std::filesystem::path before_ = std::filesystem::current_path();
};

TEST_F(DocsInAFolder, Files) {
  const auto x = Dense<double>::from_vector(exec, {1, 2});
  write_matrix("A.mtx.gz", stored);
  write_dense("b.npy", x);
#include "files_1.inc"
  EXPECT_EQ(by_rows(read_matrix<double>("A.npz", exec)), by_rows(stored));
  EXPECT_EQ(read_dense<double>("x.mtx", exec).to_vector(), b.to_vector());
}

TEST_F(DocsInAFolder, AnArchive) {
  write_matrix("sherman5.mtx", stored);
  write_dense("sherman5_b.mtx", Dense<double>::from_vector(exec, {1, 2}));
  ASSERT_EQ(std::system("tar czf sherman5.tar.gz sherman5.mtx sherman5_b.mtx"), 0);  // NOLINT(*-command-processor)
  auto b = Dense<double>::zeros(exec, 2);
#include "files_2.inc"
  EXPECT_THAT(by_rows(A), testing::ElementsAre(4, 0, -1, 0));
  EXPECT_THAT(b.to_vector(), testing::ElementsAre(1, 2));
}

TEST_F(Docs, AFormat) {
  const auto y = Dense<double>::filled(exec, A.rows(), 1);
#include "formats_1.inc"
  EXPECT_EQ(norm(y), 0);
  EXPECT_LT(error(), solved);
}

TEST_F(DocsAlone, FormsOfProduct) {
  const auto A = Csr<double>::from_triplets(exec, 2, 2, {{0, 1, 1}});
  const auto [alpha, beta] = std::pair(2.0, 1.0);
  const auto B = Dense<double>::from_vector(exec, {1, 2, 3, 4}, 2);
  const auto C = Dense<double>::zeros(exec, 2, 2);
#include "formats_2.inc"
  EXPECT_THAT(C.to_vector(), testing::ElementsAre(2, 0, 4, 0));
}

TEST_F(Docs, Packing) {
  const auto y = Dense<double>::filled(exec, A.rows(), 1);
#include "packing_1.inc"
  EXPECT_EQ(norm(y), 0);
  EXPECT_LT(error(), solved);
}

}  // namespace
}  // namespace krylith::test
