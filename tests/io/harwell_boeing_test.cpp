#include "scratch.hpp"

namespace krylith::test {
namespace {

using Complex = std::complex<double>;
using Values = std::vector<double>;

/// [4 1 0; 2 5 1; 0 3 6], whose fields touch.
const std::string fixed_columns =
    "The matrix N                                                            KEY     \n"
    "             5             1             2             2             0\n"
    "RUA                        3             3             7             0\n"
    "(4I1)           (4I1)           (1P,4D7.1)          \n"
    "1368\n"
    "1212\n323\n"
    "4.0D+002.0D+001.0D+005.0D+00\n3.0D+001.0D+006.0D+00\n";
const Values rows_of_n{4, 1, 0, 2, 5, 1, 0, 3, 6};

std::string changed(std::string text, const std::string& old, const std::string& replacement) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + replacement.size()))
    text.replace(at, old.size(), replacement);
  return text;
}

double fortran_number(const std::string& format, const std::string& field) {
  return by_rows(matrix_from("t\n3 1 1 1\nrua 1 1 1 0\n(2I2) (2I2) " + format + "\n 1 2\n 1\n" + field, "A.rb")).at(0);
}

std::string with_right_hand_sides(const std::string& fifth_line, const std::string& cards) {
  const std::string counts = "2 " + std::to_string(std::ranges::count(cards, '\n')) + "\n";
  return changed(changed(fixed_columns, "2             0\n", counts), "          \n1368",
                 "(4F4.1)\n" + fifth_line + "\n1368") +
         cards;
}

TEST(HarwellBoeing, ReadsFieldsByTheirWidth) {
  const Scratch scratch;
  const InputFile file(scratch.save("N", fixed_columns));
  EXPECT_EQ(by_rows(file.read_matrix<double>(Executor::cpu())), rows_of_n);
  EXPECT_EQ(file.format(), "Harwell-Boeing");
  EXPECT_TRUE(file.comments().starts_with("The matrix N"));
  EXPECT_FALSE(file.right_hand_side());
}

TEST(HarwellBoeing, ReadsFilesAsPeopleSaveThem) {
  for (const auto& [old, replacement] : {std::pair("\n", "\r\n"),
                                         {"\n", "\r"},
                                         {"\n", "   \n\n"},
                                         {"RUA", "rua"},
                                         {"D+", "e+"},
                                         {"(4I1)  ", "( 4i1 )"},
                                         {"1368", "1 3\t6 8"},
                                         {"The matrix N", "\xEF\xBB\xBF% N"},
                                         {"The matrix N", "<N>"}}) {
    EXPECT_EQ(by_rows(matrix_from(changed(fixed_columns, old, replacement))), rows_of_n) << replacement;
  }
  EXPECT_EQ(by_rows(matrix_from(fixed_columns + "1" + fixed_columns)), rows_of_n);
  EXPECT_EQ(by_rows(matrix_from(fixed_columns.substr(80))), rows_of_n);  // a blank title
}

TEST(HarwellBoeing, ReadsNumbersAsFortranDoes) {
  EXPECT_EQ(fortran_number("(1E10.3)", "   1.5E 02"), 150);
  EXPECT_EQ(fortran_number("(1E10.3)", "    -1.5-2"), -0.015);
  EXPECT_EQ(fortran_number("(1F10.3)", "      1500"), 1.5);
  EXPECT_EQ(fortran_number("(1P1F10.3)", "    15.000"), 1.5);
  EXPECT_EQ(fortran_number("(1P,1E10.3)", " 1.500E+00"), 1.5);
  EXPECT_EQ(fortran_number("(2(1X,1PES9.2E2))", "  1.50E+00"), 1.5);
  EXPECT_EQ(fortran_number("(1X,3G9.2)", " 1.500E+00"), 1.5);
  EXPECT_EQ(fortran_number("(8I10)", "        15"), 15);
  EXPECT_EQ(fortran_number("(1P,2(F9.2,:,1X))", "    15.00 "), 1.5);
  EXPECT_EQ(fortran_number("(SP,2(E9.2,E9.2))", "+0.15E+01 0.00E+00"), 1.5);
  EXPECT_EQ(fortran_number("(4G12.4)", "   1.500    "), 1.5);
  EXPECT_EQ(fortran_number("(1P,4G12.4)", "       1.500"), 0.15);
  EXPECT_EQ(fortran_number("(3E5.2)", "   15"), 0.15);
  EXPECT_EQ(fortran_number("(1P,2E20.3)", "                 4.0"), 0.4);
  EXPECT_EQ(fortran_number("(1P,2E20.3)", "               12345"), 1.2345);
  EXPECT_EQ(fortran_number("(1P,2D10.3)", "   12345D2"), 1234.5);
  EXPECT_EQ(fortran_number("(-2P,2ES9.1)", "       15"), 150);
  EXPECT_EQ(fortran_number("(1P,8I10.3)", "        15"), 15);
  EXPECT_ERROR(fortran_number("(1P,4G12.4)", "   1.500    "), FileError, "could mean 1.5, as it is written, or 0.15");
  EXPECT_ERROR(fortran_number("(1E10.3)", "**********"), FileError, "line 7: \"**********\" is not a number");
  EXPECT_ERROR(fortran_number("(1E10.3)", "  1.0E+999"), FileError, "too large for double");
  EXPECT_ERROR(fortran_number("(1A10)", "1"), FileError, "line 4: can't follow the format \"(1A10)\"");
}

Values fortran_column(const std::string& format, const std::string& lines, std::size_t count) {
  const std::string n = std::to_string(count);
  const std::string indices = std::string(" 1 2 3 4").substr(0, 2 * count);
  return by_rows(matrix_from("t\n4 1 1 2\nrra " + n + " 1 " + n + " 0\n(2I2) (4I2) " + format + "\n 1 " +
                                 std::to_string(count + 1) + "\n" + indices + "\n" + lines,
                             "A.rb"));
}

TEST(HarwellBoeing, LaterLinesRevertToTheLastGroupAndKeepTheScale) {
  EXPECT_EQ(fortran_column("(F4.1,1P,F4.1)", " 1.0 2.0\n 3.0 4.0\n", 4), (Values{1, 0.2, 0.3, 0.4}));
  EXPECT_EQ(fortran_column("(2X,2(F3.1))", "  123456\n789123\n", 4), (Values{12.3, 45.6, 78.9, 12.3}));
}

TEST(HarwellBoeing, NumbersThatMissTheColumnsImplyNothing) {
  EXPECT_EQ(fortran_column("(1P,2E20.12)", "4 1.5\n3\n", 3), (Values{4, 1.5, 3}));
  EXPECT_EQ(fortran_column("(2E8.1)", " 4.0E+00 1.0E+00\n3.5 2.5\n", 4), (Values{4, 1, 3.5, 2.5}));
  EXPECT_ERROR(fortran_column("(2E8.1)", "      40      10\n30 20\n", 4), FileError, "line 8: \"30\" could mean 30");
  EXPECT_ERROR(fortran_column("(2E8.1)", "40 10\n      30      20\n", 4), FileError, "only some lines keep");
}

TEST(HarwellBoeing, TheLinesOfRightHandSidesMayBeMiscounted) {
  const Scratch scratch;
  const std::string b = " 6.015.024.0\n";
  const std::vector<std::pair<std::string, std::string>> kinds{
      {"F    1", b}, {"FGX  1", b + b + b}, {"M  1  3", "14\n123\n" + b}};
  for (const auto& [type, cards] : kinds) {
    const std::string counts = "2 " + std::to_string(std::ranges::count(cards, '\n')) + "\n";
    for (const char* miscounted : {"2 2\n", "2 9\n"}) {
      const InputFile file(scratch.save("N.rua", changed(with_right_hand_sides(type, cards), counts, miscounted)));
      EXPECT_EQ(by_rows(file.read_matrix<double>(Executor::cpu())), rows_of_n);
      EXPECT_EQ(file.right_hand_side().value().read_dense<double>(Executor::cpu()).to_vector(), (Values{6, 15, 24}));
    }
  }
  const std::string loose = changed(with_right_hand_sides("F    1", b), "2 1\n", "2 9\n");
  EXPECT_ERROR(matrix_from(loose + b), FileError, "a line may be missing or repeated");
}

TEST(HarwellBoeing, ReadsEveryTypeOfValueAndSymmetry) {
  const auto lower = [](const std::string& type, const std::string& values) {
    return by_rows(
        matrix_from<Complex>("t\n3 1 1 1\n" + type + " 2 2 1 0\n(3I2) (3I2) (2F4.1)\n 1 2 2\n 2\n" + values));
  };
  EXPECT_EQ(lower("PSA", ""), (std::vector<Complex>{0, 1, 1, 0}));
  EXPECT_EQ(lower("RZA", " 2.0"), (std::vector<Complex>{0, -2, 2, 0}));
  EXPECT_EQ(lower("CSA", " 2.0 3.0"), (std::vector<Complex>{0, {2, 3}, {2, 3}, 0}));
  EXPECT_EQ(lower("CHA", " 2.0 3.0"), (std::vector<Complex>{0, {2, -3}, {2, 3}, 0}));
}

TEST(HarwellBoeing, AssemblesElements) {
  const std::string lists = "\n(9I2) (9I2) (9F3.0)\n 1 3 5\n 1 2 3 2\n";
  EXPECT_EQ(by_rows(matrix_from("t\n3 1 1 1\nRSE 3 2 4 6" + lists + " 1. 2. 3. 4. 5. 6.")),
            (Values{1, 2, 0, 2, 9, 5, 0, 5, 4}));
  EXPECT_EQ(by_rows(matrix_from("t\n3 1 1 1\nRUE 3 2 4 8" + lists + " 1. 2. 3. 4. 5. 6. 7. 8.")),
            (Values{1, 3, 0, 2, 12, 6, 0, 7, 5}));
  EXPECT_ERROR(matrix_from("t\n3 1 1 1\nRUE 3 2 4 6" + lists + " 1. 2. 3. 4. 5. 6."), FileError,
               "don't fit the 6 values");
}

TEST(HarwellBoeing, GivesItsRightHandSides) {
  const Scratch scratch;
  const auto stored = [&](const std::string& text) {
    const InputFile file(scratch.save("N.rua", text));
    EXPECT_EQ(by_rows(file.read_matrix<double>(Executor::cpu())), rows_of_n);
    return file.right_hand_side().value().read_dense<double>(Executor::cpu()).to_vector();
  };
  EXPECT_EQ(stored(with_right_hand_sides("F X    2", " 6.015.024.0 1.0\n 2.0 3.0\n 9.0 9.0 9.0 9.0\n 9.0 9.0\n")),
            (Values{6, 15, 24, 1, 2, 3}));
  EXPECT_EQ(stored(with_right_hand_sides("M  2  2", "123\n31\n 7.0 8.0\n")), (Values{0, 0, 7, 8, 0, 0}));
  EXPECT_ERROR(stored(with_right_hand_sides("F  2  0", " 1.0 2.0 3.0 4.0\n")), FileError, "the file ends");
  EXPECT_ERROR(stored(with_right_hand_sides("Q  1  0", " 1.0\n")), FileError, "line 5: the right-hand sides must");
}

TEST(HarwellBoeing, NamesTheLineAndTheCause) {
  for (const auto& [old, replacement, message] :
       {std::tuple("1368", "1638", "line 5: pointer 3 is 3, but the pointers must rise from 1 to 8"),
        {"1368", "1367", "line 5: pointer 4 is 7"},
        {"323", "343", "line 7: the row index \"4\" is not a whole number from 1 to 3"},
        {"323", "3231", "line 7: the line is \"3231\""},
        {"6.0D+00\n", "6.0D+00\n1.0D+00\n",
         "line 10: 1 lines of numbers follow the matrix, but the header calls for 0"},
        {"323", "32", "line 7: the line is \"32\", but the header calls for 3"},
        {"6.0D+00\n", "6.0D+0", "line 9: the file ends"},
        {"3.0D+001.0D+006.0D+00\n", "", "line 8: the file ends"},
        {"RUA", "RSA", "line 6: entry (1, 2) mirrors entry (2, 1)"},
        {"   7   ", " 99999999999999 ", "line 9: the file ends"},
        {"   7   ", " -7 ", "line 3: the header has"},
        {"RUA", "XYZ", "line 1: a Harwell-Boeing file begins with"}}) {
    const std::string text = changed(fixed_columns, old, replacement);
    EXPECT_ERROR(matrix_from(text, "N.rua"), FileError, std::string("N.rua, ") + message);
  }
}

}  // namespace
}  // namespace krylith::test
