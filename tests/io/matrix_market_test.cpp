#include <cmath>

#include "scratch.hpp"

namespace krylith::test {
namespace {

using Complex = std::complex<double>;
using Values = std::vector<double>;

std::string file(const std::string& kind, const std::string& rest) {
  return "%%MatrixMarket matrix " + kind + "\n" + rest;
}

std::string general(const std::string& rest) { return file("coordinate real general", rest); }

template <class T = double>
T number(const std::string& word) {
  return matrix_from<T>(general("1 1 1\n1 1 " + word)).values().to_vector().at(0);
}

void expect_s(const std::string& text) {
  const auto A = matrix_from(text);
  EXPECT_EQ(A.nnz(), 7) << text;
  EXPECT_EQ(by_rows(A), (Values{4, 1, 0, 1, 3, 1, 0, 1, 2})) << text;
}

void expect_refusal(const std::string& text, const std::string& message) {
  EXPECT_ERROR(matrix_from(text), FileError, "A.mtx, " + message);
  EXPECT_ERROR(dense_from(text, "A.mtx"), FileError, "A.mtx, " + message);
}

TEST(MatrixMarket, EitherTriangleMayHoldASymmetricEntry) {
  expect_s(file("coordinate real symmetric", "3 3 5\n1 1 4\n2 1 1\n2 2 3\n3 2 1\n3 3 2\n"));
  expect_s(file("coordinate real symmetric", "3 3 5\n1 1 4\n1 2 1\n2 2 3\n2 3 1\n3 3 2\n"));
  expect_s(file("coordinate real symmetric", "3 3 5\n1 1 4\n1 2 1\n2 2 3\n3 2 1\n3 3 2\n"));
  expect_refusal(file("coordinate real symmetric", "2 2 3\n2 1 5\n1 1 4\n1 2 5\n"),
                 "line 5: entry (1, 2) mirrors entry (2, 1)");
}

TEST(MatrixMarket, ReadsEveryFieldAndSymmetry) {
  EXPECT_EQ(by_rows(matrix_from(file("coordinate pattern symmetric", "2 2 2\n2 1\n2 2"))), (Values{0, 1, 1, 1}));
  EXPECT_EQ(by_rows(matrix_from(file("coordinate integer skew-symmetric", "2 2 1\n2 1 7"))), (Values{0, -7, 7, 0}));
  EXPECT_EQ(by_rows(matrix_from(file("array double general", "2 3\n1\n2\n3\n4\n5\n6"))), (Values{1, 3, 5, 2, 4, 6}));
  EXPECT_EQ(by_rows(matrix_from(file("array real symmetric", "2 2\n1\n2\n3"))), (Values{1, 2, 2, 3}));
  EXPECT_EQ(by_rows(matrix_from(file("array real skew-symmetric", "3 3\n1\n2\n3"))),
            (Values{0, -1, -2, 1, 0, -3, 2, 3, 0}));

  for (const auto& [symmetry, above] :
       {std::pair("symmetric", Complex(2, 3)), {"hermitian", {2, -3}}, {"skew-symmetric", {-2, -3}}}) {
    EXPECT_EQ(by_rows(matrix_from<Complex>(file(std::string("coordinate complex ") + symmetry, "2 2 1\n2 1 2 3"))),
              (std::vector<Complex>{0, above, {2, 3}, 0}));
  }
  EXPECT_EQ(by_rows(matrix_from<Complex>(file("array complex hermitian", "2 2\n1 0\n2 3\n4 0"))),
            (std::vector<Complex>{1, {2, -3}, {2, 3}, 4}));
}

TEST(MatrixMarket, RepeatsAddUp) {
  const std::string text = general("2 3 3\n1 1 1\n2 3 5\n1 1 2\n");
  EXPECT_EQ(by_rows(matrix_from(text)), (Values{3, 0, 0, 0, 0, 5}));
  EXPECT_EQ(dense_from(text).to_vector(), (Values{3, 0, 0, 0, 0, 5}));
}

TEST(MatrixMarket, ReadsVectorsAndEmptyMatrices) {
  EXPECT_EQ(dense_from("%%MatrixMarket vector coordinate real general\n3 1\n2 5").to_vector(), (Values{0, 5, 0}));
  EXPECT_EQ(dense_from("%%MatrixMarket vector array real general\n2\n4\n5").to_vector(), (Values{4, 5}));
  EXPECT_EQ(by_rows(matrix_from(general("3 5 0"))), Values(15));
  EXPECT_EQ(matrix_from(general("0 0 0")).rows(), 0);
  EXPECT_EQ(dense_from(file("array real general", "3 0")).rows(), 3);
  EXPECT_EQ(dense_from(file("array real general", "0 2")).cols(), 2);
}

TEST(MatrixMarket, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = file("coordinate real symmetric", "% S\n3 3 5\n1 1 4\n2 1 1\n2 2 3\n3 2 1\n3 3 2\n");
  const auto with = [&](char old, const std::string& replacement) {
    std::string text;
    for (const char c : clean) text += c == old ? replacement : std::string(1, c);
    return text;
  };
  for (const char* line_end : {"\r\n", "\r", "\r\r\n", "\n\n", " \t\n   ", "\n% note\n", " % note\n", "\n# note\n"}) {
    expect_s(with('\n', line_end));
  }
  expect_s(with(' ', "\t"));
  expect_s(with('r', "R"));
  expect_s(with('3', "3.0e+00"));
  expect_s(clean.substr(1));
  expect_s(clean.substr(0, clean.size() - 1));
  expect_s("\xEF\xBB\xBF" + clean);
  expect_s("\n  %% my matrix\n " + clean);
  expect_s(clean + "\x1a");

  std::string little_endian = "\xFF\xFE";
  std::string big_endian = "\xFE\xFF";
  for (const char c : clean) {
    little_endian += {c, '\0'};
    big_endian += {'\0', c};
  }
  expect_s(little_endian);
  expect_s(big_endian);
}

TEST(MatrixMarket, ReadsNumbersAsPeopleWriteThem) {
  for (const auto& [word, value] : {std::pair("+1.5", 1.5),
                                    {"1.5D3", 1500},
                                    {"-1.5d-1", -0.15},
                                    {".5", 0.5},
                                    {"5.", 5},
                                    {"1E+03", 1000},
                                    {"5000000000", 5e9},
                                    {"0.25-100", 0.25e-100},
                                    {"4.9e-324", 4.9e-324}}) {
    EXPECT_EQ(number(word), value);
  }
  for (const char* word : {"+-1", "++1", "1e", "1.5.2", "0x10", "1-2", "1.5x", "-", "1_000", "5%", "1.#INF"}) {
    EXPECT_ERROR(number(word), FileError, "line 3: \"" + std::string(word) + "\" is not a number");
  }
}

TEST(MatrixMarket, UnderflowIsZeroAndOverflowIsAnError) {
  const std::string zeros(400, '0');
  EXPECT_EQ(number<float>("1e-306"), 0);
  EXPECT_TRUE(std::signbit(number("-1e-999")));
  for (const std::string& tiny : {std::string("1e-999"), "0." + zeros + "1", "0." + zeros + "1e+9", "1e-1" + zeros}) {
    EXPECT_EQ(number(tiny), 0);
  }
  for (const std::string& huge : {std::string("-1e999"), "1" + zeros, "1" + zeros + "e-9", "1e1" + zeros}) {
    EXPECT_ERROR(number(huge), FileError, "too large for double");
  }
  EXPECT_ERROR(number<float>("1e39"), FileError, "line 3: \"1e39\" is too large for float; read the file in double");
}

TEST(MatrixMarket, WrongEntriesAreNamedWithTheirLine) {
  expect_refusal(general("2 2 1\n0 1 5"), "line 3: the row index \"0\" is not a whole number from 1 to 2; this");
  expect_refusal(general("2 4 1\r\n\r\n%\r1 5 5"), "line 5: the column index \"5\" is not a whole number from 1 to 4");
  expect_refusal(general("2 2 1\n1.5 1 5"), "line 3: the row index \"1.5\"");
  expect_refusal(general("2 2 2\n1 1 5\n"), "line 3: too few entries: the file ends after 1");
  expect_refusal(general("2 2 1\n1 1 5\n2 2 5"), "line 4: too many entries");
  expect_refusal(general("2 2 1\n1 1"), "line 3: the line is \"1 1\", but the banner calls for \"ROW COLUMN VALUE\"");
  expect_refusal(general("2 2 1\n1 1 5 6"), "line 3: the line is \"1 1 5 6\"");
  expect_refusal(file("array real general", "2 2\n1 2\n3 4"), "line 3: the line is \"1 2\"");
  expect_refusal(general("2 2 1\n1 1 nan"), "line 3: \"nan\" is not finite");
  expect_refusal(general("2 2 1\n1 1 -Inf"), "line 3: \"-Inf\" is not finite");
  expect_refusal(general("2 2 1\n1 1 1,5"), "line 3: \"1,5\" is not a number: it has a comma");
  expect_refusal(general("2 2 1\n1 1 \x1b[0m"), "line 3: \"\\x1b[0m\" is not a number");
}

TEST(MatrixMarket, WrongHeadersAreNamedWithTheirLine) {
  expect_refusal("%%Matrix Market\n2 2 0", "line 1: \"%%Matrix Market\" is not a Matrix Market banner");
  expect_refusal(file("coordinate real upper", "2 2 0"), "line 1: the banner's symmetry is \"upper\"");
  expect_refusal(file("csr real general", "2 2 0"), "line 1: the banner's format is \"csr\"");
  expect_refusal(file("coordinate real general symmetric", "2 2 0"), "line 1: the banner goes on");
  expect_refusal(file("array pattern general", "2 2"), "line 1: an array's field can't be pattern");
  expect_refusal(general("% nothing"), "line 1: no size line");
  for (const char* sizes : {"2 2", "2 2 0 0", "-2 2 0", "2 2 99999999999999999999"}) {
    expect_refusal(general(sizes), "line 2: the size line is");
  }
  expect_refusal(file("coordinate real symmetric", "2 3 0"), "line 2: the matrix is 2 x 3");
}

TEST(MatrixMarket, RefusesRepeatsWhoseSumOverflows) {
  expect_refusal(general("3 2 3\n1 1 1\n3 2 1e308\n3 2 1e308"),
                 "line 2: a 3 x 2 matrix has repeated entries at (3, 2)");
  EXPECT_ERROR(matrix_from<float>(general("1 1 2\n1 1 3e38\n1 1 3e38")), FileError, "sum is too large for float");
}

TEST(MatrixMarket, AHeaderThatLiesAllocatesNothingLarge) {
  expect_refusal(general("3 3 4294967297\n1 1 1"), "line 3: too few entries");
  expect_refusal(general("3 3 9223372036854775807\n1 1 1"), "line 3: too few entries");
  expect_refusal(file("array real symmetric", "1000000000 1000000000\n1"), "line 3: too few entries");
  expect_refusal(file("array real general", "4294967296 4294967296\n1"), "line 2: no file can hold");

  const Scratch scratch;
  const auto tall = scratch.save("tall.mtx", general("9223372036854775807 2 1\n1 1 1"));
  const ReadOptions any{.max_order = std::numeric_limits<std::int64_t>::max()};
  EXPECT_ERROR(read_matrix<double>(tall, Executor::cpu()), FileError, "beyond the limit of 1000000000 rows");
  EXPECT_ERROR(read_matrix<double>(tall, Executor::cpu(), any), FileError, "too large for 32-bit indices");
  EXPECT_ERROR((read_matrix<double, std::int64_t>(tall, Executor::cpu(), any)), OutOfMemory, "tall.mtx, line 2");
  EXPECT_ERROR(read_dense<double>(tall, Executor::cpu(), any), OutOfMemory, "tall.mtx, line 2");

  const auto wide = scratch.save("wide.mtx", general("1 5000000000 1\n1 5000000000 1"));
  EXPECT_EQ((read_matrix<double, std::int64_t>(wide, Executor::cpu(), any).columns().to_vector().at(0)), 4999999999);
}

TEST(MatrixMarket, RealMayBeReadAsComplexButNotTheReverse) {
  const Scratch scratch;
  const InputFile real(scratch.save("real.mtx", general("1 1 1\n1 1 2")));
  const InputFile complex(scratch.save("complex.mtx", file("coordinate complex general", "1 1 1\n1 1 2 3")));
  EXPECT_FALSE(real.is_complex());
  EXPECT_TRUE(complex.is_complex());
  EXPECT_EQ(by_rows(real.read_matrix<Complex>(Executor::cpu())), std::vector<Complex>{2});
  EXPECT_ERROR(complex.read_matrix<double>(Executor::cpu()), FileError, "complex.mtx: its values are complex");
  EXPECT_ERROR(complex.read_dense<float>(Executor::cpu()), FileError, "complex.mtx: its values are complex");
}

TEST(MatrixMarket, KeepsItsCommentsAndMayBeReadAgain) {
  const Scratch scratch;
  const InputFile input(scratch.save("A.mtx", general("% one\r\n%two\n1 1 1\n1 1 2\n% three")));
  EXPECT_EQ(input.comments(), " one\ntwo\n");
  EXPECT_FALSE(input.is_dense());
  EXPECT_EQ(by_rows(input.read_matrix<double>(Executor::cpu())), input.read_dense<double>(Executor::cpu()).to_vector());
}

TEST(MatrixMarket, WritesTheStandardForm) {
  const Scratch scratch;
  write_matrix(scratch / "A.mtx", Csr<double>::from_triplets(Executor::cpu(), 3, 2, {{2, 1, 0.1}, {0, 0, -4}}));
  EXPECT_EQ(scratch.load("A.mtx"), general("3 2 2\n1 1 -4\n3 2 0.1\n"));
  write_dense(scratch / "x.MTX", Dense<Complex>::from_vector(Executor::cpu(), {{1, 2}, {3, -4}}));
  EXPECT_EQ(scratch.load("x.MTX"), file("array complex general", "2 1\n1 2\n3 -4\n"));
}

SCALAR_TEST(MatrixMarket, AMatrixRoundTripsExactly) {
  const Scratch scratch;
  const std::vector<std::int64_t> offsets{0, 2, 2, 6};
  const std::vector<std::int64_t> columns{1, 4, 0, 1, 2, 3};
  write_matrix(scratch / "A.mtx",
               Csr<T, std::int64_t>::from_vectors(exec, 3, 5, offsets, columns, awkward_values<T>()));
  const auto A = read_matrix<T, std::int64_t>(scratch / "A.mtx", exec);
  EXPECT_TRUE(A.executor() == exec);
  EXPECT_EQ(A.cols(), 5);
  EXPECT_EQ(A.row_offsets().to_vector(), offsets);
  EXPECT_EQ(A.columns().to_vector(), columns);
  EXPECT_EQ(bytes_of(A.values().to_vector()), bytes_of(awkward_values<T>()));
}

}  // namespace
}  // namespace krylith::test
