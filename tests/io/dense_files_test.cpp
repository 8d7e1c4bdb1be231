#include <cmath>

#include "packers.hpp"
#include "scratch.hpp"

namespace krylith::test {
namespace {

using Complex = std::complex<double>;
using Values = std::vector<double>;
using namespace std::string_literals;

SCALAR_TEST(DenseFiles, EveryFormatRoundTripsExactly) {
  const Scratch scratch;
  for (const char* name : {"x.mtx", "x.npy", "x.txt", "x.csv", "x.tsv", "x", "x.npy.gz", "x.npz"}) {
    for (const int cols : {1, 2, 6}) {
      write_dense(scratch / name, Dense<T>::from_vector(exec, awkward_values<T>(), cols));
      EXPECT_EQ(InputFile(scratch / name).is_complex(), is_complex<T>) << name;
      const auto x = read_dense<T>(scratch / name, exec);
      EXPECT_TRUE(x.executor() == exec);
      EXPECT_EQ(x.cols(), cols) << name;
      EXPECT_EQ(bytes_of(x.to_vector()), bytes_of(awkward_values<T>())) << name;
    }
  }
}

TEST(PlainText, WritesOneRowALine) {
  const Scratch scratch;
  const Values row_major{1, 5, 2, 6};
  const auto x = Dense<double>::view(Executor::cpu(), row_major.data(), 2, 2, Strides{2, 1});
  write_dense(scratch / "x.txt", x);
  write_dense(scratch / "x.csv", x);
  write_dense(scratch / "z.txt", Dense<Complex>::from_vector(Executor::cpu(), {{1, 2}, {0.5, -3}}));
  EXPECT_EQ(scratch.load("x.txt"), "1 5\n2 6\n");
  EXPECT_EQ(scratch.load("x.csv"), "1, 5\n2, 6\n");
  EXPECT_EQ(scratch.load("z.txt"), "1+2j\n0.5-3j\n");
}

TEST(PlainText, ReadsTablesAsPeopleSaveThem) {
  for (const char* text :
       {"1 2\n3 4\n", "  1.0e+00\t+2 \r\n\r\n 3 4", "# x y\n1 2\n%\n3 4 # end", "1.0,2\n3,4", "1, 2\r3, 4", "1;2\n3;4",
        "\xEF\xBB\xBF\"b1\",\"b2\"\n\"1\",\"2\"\n\"3\",\"4\"", "Load case 3,,\n\"\"\n,,\nx,y,\n1,2,\n,,\n3,4,\n"}) {
    const auto b = dense_from(text);
    EXPECT_EQ(b.rows(), 2) << text;
    EXPECT_EQ(b.to_vector(), (Values{1, 3, 2, 4})) << text;
  }
}

TEST(PlainText, DropsHeadingsAndTheRowNumbersOfPandasAndR) {
  for (const char* text : {",b\n0,7\n1,8\n", ",0\n0,7.0\n1,8.0\n", "\"\",\"x\"\n\"1\",7\n\"2\",8\n", ";b\n1;7\n2;8",
                           "\tb\n0\t7\n1\t8", "\"x\"\n\"1\" 7\n\"2\" 8", "Column 1\n7\n8", "Force (N) - x\n7\n8"})
    EXPECT_EQ(dense_from(text).to_vector(), (Values{7, 8})) << text;
  EXPECT_ERROR(dense_from(",b\n0, 7\n2, 8\n"), FileError, "line 1: the first column has no heading");
  EXPECT_EQ(dense_from("Loads\nCase 1,Case 2\n0,7\n1,8\n").to_vector(), (Values{0, 1, 7, 8}));
}

TEST(DenseFiles, FloatsAreWrittenSoThatDoubleReadsTheSameValue) {
  const Scratch scratch;
  const auto floats = awkward_values<float>();
  write_dense(scratch / "x.mtx", Dense<float>::from_vector(Executor::cpu(), floats));
  EXPECT_EQ(dense_from(scratch.load("x.mtx")).to_vector(), Values(floats.begin(), floats.end()));
  EXPECT_EQ(dense_from<float>("7.038531e-26").to_vector().at(0), 7.038531e-26F);  // not rounded twice
}

TEST(PlainText, ReadsComplexNumbersAsNumpyAndMatlabWriteThem) {
  EXPECT_EQ(dense_from<Complex>("7\n (1.0e+00-2.5e-01j)\n-1e+1+2i\n-3j\n").to_vector(),
            (std::vector<Complex>{7, {1, -0.25}, {-10, 2}, {0, -3}}));
  EXPECT_ERROR(dense_from("7\n1+2j"), FileError, "its values are complex");
}

TEST(PlainText, RefusesWhatIsWrongOrAmbiguous) {
  for (const auto& [text, message] :
       {std::pair("1,5\n2,5", "line 1: in \"1,5\", a comma could be a decimal comma"),
        {"1,5 2,5\n3 4", "line 1: in \"1,5 2,5\", a comma could be"},
        {"1\n2,5", "line 2: \"2,5\" is not a number: it has a comma"},
        {"1,5;2\n", "line 1: \"1,5\" is not a number: it has a comma"},
        {"1 2\n\n3", "line 3: rows must be equally long"},
        {"1;;2", "line 1: a value is missing"},
        {"NaN\n1", "line 1: \"NaN\" is not finite"},
        {"NA\n1", "line 1: \"NA\" is not a number"},
        {"1\nTotal", "line 2: \"Total\" is not a number"},
        {"n/a 1\n2 3", "line 1: \"n/a\" is not a number"},
        {"1,234.5\n-2,000.1", "line 1: in \"1,234.5\", a comma"},
        {"Force, N\n1.234,5", "line 2: in \"1.234,5\", a comma"},
        {"1\n#SPILL!", "line 2: \"#SPILL!\" is not a number"},
        {"x,6\n1, 2", "line 1: \"x\" is not a number"},
        {"b\nabout 6\n1", "line 2: \"about\" is not a number"},
        {"1\n#DIV/0!\n2", "line 2: \"#DIV/0!\" is not a number"},
        {"b\n\"\"\n2", "line 2: a value is missing"},
        {"\uff16\n2", "line 1: \"\\xef\\xbc\\x96\" is not a number"},
        {"(1.5)", "line 1: \"(1.5)\" is not a number"},
        {"\u22121\n2", "line 1: \"\\xe2\\x88\\x921\" is not a number: it has a character beyond ASCII"},
        {"x y\n", "line 1: the file has no numbers"}}) {
    EXPECT_ERROR(dense_from(text), FileError, "b.txt, "s + message);
  }
  EXPECT_ERROR(matrix_from("1 1 5\n2 2 5\n3 3 5", "A.txt"), FileError, "line 1: its lines could be the rows");
}

TEST(PlainText, NoCellOrRowVanishes) {
  for (const auto& [text, message] :
       {std::pair("1\t\t3\n\t5\t6\n", "line 1: a value is missing in column 2"),
        {"1\t\t3\n4\t\t6\n", "line 1: a value is missing in column 2"},
        {"1\t2\t\n\t5\t6\n", "line 2: a value is missing in the first column"},
        {"x\ty\tz\n\t2\t3\n4\t5\t\n", "line 2: a value is missing in the first column"},
        {"x,y,z\n1,2,\n4,5,\n", "line 2: a value is missing in column 3, which has a heading"},
        {"\ty\tz\n0\t2\t\n1\t5\t\n", "line 2: a value is missing in column 3, which has a heading"},
        {"\tb\n0\t7\n2\t8\n", "line 1: the first column has no heading"},
        {"about 6.5\n2\n", "line 1: \"about\" is not a number"},
        {"x 2 3\n4 5 6\n", "line 1: \"x\" is not a number"},
        {",5,6\n1,2,3\n", "line 1: a value is missing in column 1"},
        {"1\t####\t7\n2\t####\t8\n", "line 1: \"####\" is not a number: a spreadsheet shows that"},
        {"1, ###\n2, ###\n", "line 1: \"###\" is not a number"},
        {"1\n####\n3\n", "line 2: \"####\" is not a number"},
        {"####\n2\n3\n", "line 1: \"####\" is not a number"},
        {"b\n1\n2\n##", "line 4: \"##\" is not a number"},
        {"1;2\n####;4\n", "line 2: \"####\" is not a number"},
        {"1 2\n#### ####\n", "line 2: \"####\" is not a number"},
        {"1\n#NV\n3", "line 2: \"#NV\" is not a number"},
        {"1\t#N/D\n2\t#N/D", "line 1: \"#N/D\" is not a number"},
        {"1\n#\u00a1VALOR!\n3", "line 2: \"#\\xc2\\xa1VALOR!\" is not a number"},
        {"5 %\n7 %\n", "line 1: \"%\" is not a number"},
        {"Err:502\n2\n", "line 1: \"Err:502\" is not a number"},
        {"-nan(ind)\n2\n", "line 1: \"-nan(ind)\" is not finite"},
        {"?\n2\n", "line 1: \"?\" is not a number"},
        {"b\n******\n2\n", "line 2: \"******\" is not a number"}}) {
    EXPECT_ERROR(dense_from(text), FileError, "b.txt, "s + message);
  }
}

TEST(PlainText, TellsCommentsAndIndentationFromCells) {
  for (const char* text : {"#####\n# Loads\n#####\n7\n8\n", "#\n## 2 loads\n7 ### first\n#9\n%%%\n8 # 2",
                           "\t7\t\n\t8\t\n", "*****\nLoads\n*****\n7\n8\n", "\t0\n0\t7\n1\t8\n", "7\t\t# first\n8\n",
                           "\tload case\n0\t7\n1\t8", "h = 0.5\n7\n8"})
    EXPECT_EQ(dense_from(text).to_vector(), (Values{7, 8})) << text;
  EXPECT_EQ(dense_from("1 2\n########\n3 4\n").to_vector(), (Values{1, 3, 2, 4}));
}

TEST(Npy, WritesWhatNumpyWrites) {
  const Scratch scratch;
  write_dense(scratch / "x.npy", Dense<double>::from_vector(Executor::cpu(), {1, 2}));
  EXPECT_EQ(scratch.load("x.npy"), npy("<f8", "(2,)", bytes_of(Values{1, 2})));
}

TEST(Npy, ReadsEitherOrderAndOtherElementTypes) {
  const std::string six = bytes_of(Values{1, 2, 3, 4, 5, 6});
  EXPECT_EQ(dense_from(npy("<f8", "(2, 3)", six)).to_vector(), (Values{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(dense_from(npy("<f8", "(2L, 3L)", six, true)).to_vector(), (Values{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(by_rows(matrix_from(npy("<f8", "(2, 3)", six), "A.npy")), (Values{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(dense_from(npy("<i8", "(1,)", bytes_of<std::int64_t>({-5000000000}))).to_vector(), Values{-5e9});
  EXPECT_EQ(dense_from(npy(">i2", "(2,)", "\1\2\xff\xfe")).to_vector(), (Values{258, -2}));
  EXPECT_EQ(dense_from(npy("|u1", "()", "\xff")).to_vector(), Values{255});
  EXPECT_EQ(dense_from<Complex>(npy(">c8", "(1,)", "\x3f\x80\0\0\xc0\0\0\0"s)).to_vector().at(0), Complex(1, -2));
  EXPECT_EQ(dense_from(npy("<f8", "(0, 2)", "")).cols(), 2);
}

TEST(Npy, RefusesWhatIsWrong) {
  const std::string one = bytes_of(Values{1});
  EXPECT_ERROR(dense_from(npy("<f8", "(1000000000, 1000000000)", "")), FileError, "but 0 bytes follow");
  EXPECT_ERROR(dense_from(npy("<f8", "(1,)", one + one)), FileError, "in 8 bytes, but 16 bytes follow");
  EXPECT_ERROR(dense_from(npy("<f8", "(1, 1, 1)", one)), FileError, "one or two dimensions");
  EXPECT_ERROR(dense_from(npy("<f8", "(-1,)", one)), FileError, "shape is \"(-1,)\"");
  EXPECT_ERROR(dense_from(npy("|O", "(1,)", one)), FileError, "element type \"|O\"");
  EXPECT_ERROR(dense_from(npy("<f8", "(2,)", bytes_of(Values{1, HUGE_VAL}))), FileError, "[1, 0] is inf");
  EXPECT_ERROR(dense_from<float>(npy("<f8", "(1,)", bytes_of(Values{1e39}))), FileError, "too large for float");
  const std::string whole = npy("<f8", "(1,)", one);
  for (std::size_t size = 0; size < whole.size(); ++size) EXPECT_THROW(dense_from(whole.substr(0, size)), FileError);
}

}  // namespace
}  // namespace krylith::test
