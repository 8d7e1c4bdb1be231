#include "io/scratch.hpp"

namespace krylith::test {
namespace {

const std::vector<double> by_row{4, 1, 0, 1, 3, 1, 0, 1, 2};
const std::string from_one = "1 1 4\n2 1 1\n1 2 1\n2 2 3\n3 2 1\n2 3 1\n3 3 2\n";
const std::string from_zero = "0,0,4\n1,0,1\n0,1,1\n1,1,3\n2,1,1\n1,2,1\n2,2,2\n";

template <class T = double>
std::vector<T> read_text(std::string_view bytes, const ReadOptions& options = {}, std::string_view name = "A.dat") {
  return by_rows(read_matrix<T>(Scratch().save(name, bytes), Executor::cpu(), options));
}

TEST(TextMatrices, AreReadAsTripletsOrRowsWithAnyHeadingOrSizes) {
  for (const std::string& entries : {from_one, from_zero}) {
    for (const std::string above : {"", "3 3 7\n", "3 7\n", "3 3\n", "3\n", "7\n", "row,col,value\n", "% A\n\n"})
      EXPECT_EQ(read_text(above + entries), by_row) << above << entries;
  }
  for (const std::string rows : {"4 1 0\n1 3 1\n0 1 2\n", "3 3\n4 1 0\n1 3 1\n0 1 2\n", "4.0;1.0;0\r\n1;3;1\r\n0;1;2"})
    EXPECT_EQ(read_text(rows), by_row) << rows;
  EXPECT_EQ(read_text("% CHOLMOD's\n3 3 5 -1\n1 1 4\n2 1 1\n2 2 3\n3 2 1\n3 3 2\n"), by_row);
  EXPECT_EQ(read_text("Value;Column;Row\n4;1;1\n3;2;2\n1;2;1\n"), (std::vector<double>{4, 1, 0, 3}));
  EXPECT_EQ(read_text(",row,col,data\n0,0,0,4\n1,1,1,3\n2,0,1,1\n"), (std::vector<double>{4, 1, 0, 3}));
  EXPECT_EQ(read_text("1 0 0\n0 1 0\n0 0 1\n"), (std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1}));
  EXPECT_EQ(read_text("1.0e+00 1.0e+00 5\n2.0e+00 2.0e+00 6\n"), (std::vector<double>{5, 0, 0, 6}));
}

TEST(TextMatrices, TakeNoHeadingOrLastLineForAnEntry) {
  const std::vector<double> upper{4, 1, 0, 3};
  EXPECT_EQ(read_text("0,1,2\n1.0,1.0,4.0\n2.0,2.0,3.0\n1.0,2.0,1.0\n1.0,2.0,0.0\n"), upper);
  EXPECT_ERROR(read_text("0,1,2\n" + from_zero), FileError, "heading that pandas writes");
  EXPECT_EQ(read_text("# icol irow val\n1 1 4\n2 2 3\n2 1 1\n"), upper);
  EXPECT_EQ(read_text(from_one + "0 0 0\n"), by_row);
  EXPECT_ERROR(read_text<std::complex<double>>("id,row,col,val\n0,1,1,4\n", {.layout = "triplets"}), FileError,
               "fourth column");
  EXPECT_ERROR(read_text("source,target,weight\n" + from_zero), FileError, "--layout table|edges");
  EXPECT_ERROR(read_text("2 2 3\n1 1 4\n1 2 1\n2 2 3\n"), FileError, "--mirror symmetric");
  EXPECT_ERROR(read_text("2 2 2\n1 2 1\n1 1 4\n", {.layout = "triplets"}), FileError, "or be an entry");
  EXPECT_EQ(read_text("2 2 3.0\n1 2 1.0\n1 1 4.0\n2 1 0.0\n"), upper);
  EXPECT_ERROR(read_text("3 2\n2 1\n1 3\n", {.layout = "edges"}), FileError, "or be an entry");
  EXPECT_EQ(read_text("%%MatrixMarket matrix coordinate real general\n1 1 1\n0 0 5\n", {.index_base = 0}),
            std::vector{5.0});
}

TEST(TextMatrices, KeepAnIndexThatAFloatWouldRound) {
  const auto A = read_matrix<float>(Scratch().save("A.dat", "1 16777217 2\n"), Executor::cpu(), {.layout = "triplets"});
  EXPECT_EQ(A.columns().to_vector(), std::vector{16'777'216});
}

TEST(TextMatrices, NameTheOptionThatSettlesADoubt) {
  const std::string diagonal = "1 1 4\n2 2 3\n3 3 2\n";
  EXPECT_ERROR(read_text(diagonal), FileError, "--layout table|triplets");
  EXPECT_EQ(read_text(diagonal, {.layout = "table"}), (std::vector<double>{1, 1, 4, 2, 2, 3, 3, 3, 2}));
  EXPECT_EQ(read_text(diagonal, {.layout = "triplets"}), (std::vector<double>{4, 0, 0, 0, 3, 0, 0, 0, 2}));
  EXPECT_EQ(read_text("1 1 4\n", {.layout = "triplets", .index_base = 0}), (std::vector<double>{0, 0, 0, 4}));

  const std::string edges = "# a path\n0,1\n1,2\n1,0\n";
  EXPECT_ERROR(read_text(edges), FileError, "--layout table|edges");
  EXPECT_EQ(read_text(edges, {.layout = "edges"}), (std::vector<double>{0, 1, 0, 1, 0, 1, 0, 0, 0}));

  using Z = std::complex<double>;
  EXPECT_ERROR(read_text<Z>("1 1 4 1\n2 2 3 -1\n"), FileError, "--layout");
  EXPECT_EQ(read_text<Z>("1 1 4 1\n2 2 3 -1\n", {.layout = "triplets"}), (std::vector<Z>{{4, 1}, 0, 0, {3, -1}}));
  EXPECT_ERROR(read_text(diagonal, {.layout = "rows"}), InvalidArgument, "layout is \"rows\"");
}

TEST(TextMatrices, AreRefusedIfDamagedOrTooLarge) {
  const std::string cut = from_one.substr(0, from_one.size() - 6);
  EXPECT_ERROR(read_text("3 3 7\n" + cut), FileError, "cut short");
  EXPECT_ERROR(read_text("3 7\n" + cut), FileError, "cut short");
  EXPECT_ERROR(read_text(from_one + "1.5 1 2\n"), FileError, "line 8: the row index 1.5");
  EXPECT_ERROR(read_text("1,,3\n4,5,6\n"), FileError, "missing in column 2");
  EXPECT_ERROR(read_text("1 99 1\n", {.max_order = 50, .layout = "triplets"}), FileError, "max-order");
}

TEST(TextMatrices, StayTablesWhereATableIsAskedFor) {
  const Scratch scratch;
  const InputFile file(scratch.save("A.dat", from_one));
  EXPECT_TRUE(file.could_be_triplets(Executor::cpu()));
  EXPECT_EQ(file.read_dense<double>(Executor::cpu()).rows(), 7);
  EXPECT_FALSE(InputFile(scratch.save("S.dat", "4 1 0\n1 3 1\n0 1 2\n")).could_be_triplets(Executor::cpu()));
}

TEST(LooseMatrixMarket, IsReadWhereOnlyOneReadingIsPossible) {
  for (const std::string banner :
       {"%%MatrixMarket matrix coordinate general\n", "%%MatrixMarket matrix coordinate real\n", "%%MatrixMarket\n", "",
        "%MatrixMarket matrix sparse float unsymmetric\n", "%%MatrixMarket real general coordinate matrix\n"})
    EXPECT_EQ(read_text(std::string(banner).append("3 3 7\n").append(from_one), {}, "A.mtx"), by_row) << banner;
  for (const std::string banner : {"", "%%MatrixMarket matrix\n"}) {
    EXPECT_EQ(read_text(banner + "2 2 2\n1 2\n2 1\n", {}, "A.mtx"), (std::vector<double>{0, 1, 1, 0}));
    EXPECT_EQ(read_text(banner + "2 2\n1\n2\n3\n4\n", {}, "A.mtx"), (std::vector<double>{1, 3, 2, 4}));
    const std::string triangle = banner + "2 2 3\n1 1 4\n2 1 1\n2 2 3\n";
    EXPECT_ERROR(read_text(triangle, {}, "A.mtx"), FileError, "--mirror symmetric");
    EXPECT_EQ(read_text(triangle, {.may_be_triangle = true}, "A.mtx"), (std::vector<double>{4, 0, 1, 3}));
  }
  EXPECT_EQ(dense_from("%%MatrixMarket vector array real general\n2 1\n5\n6\n").to_vector(), (std::vector{5.0, 6.0}));
}

}  // namespace
}  // namespace krylith::test
