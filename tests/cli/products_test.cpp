#include "cli/command.hpp"

// krylith multiply, krylith bench, and --format.

namespace krylith::test {
namespace {

using testing::HasSubstr;

class CliProducts : public Command {
 protected:
  CliProducts() {
    write("x.txt", "1\n2\n3\n");
    write("wide.mtx", "%%MatrixMarket matrix coordinate complex general\n1 2 2\n1 1 1 2\n1 2 3 0\n");
    std::string arrow = "%%MatrixMarket matrix coordinate pattern symmetric\n5000 5000 5000\n";
    for (int i = 1; i <= 5000; ++i) arrow += std::to_string(i) + " 1\n";
    write("arrow.mtx", arrow);
  }

  Ending multiply(const std::string& arguments) const { return shell("krylith multiply " + arguments); }

  const std::vector<std::string> formats{"csr", "coo", "ell", "sell", "dia", "hyb", "bsr", "packed"};
};

TEST_F(CliProducts, NotesAnOverflow) {
  write("huge.txt", "1e308\n0\n0\n");
  EXPECT_THAT(multiply("S.mtx huge.txt").err, HasSubstr("overflowed"));
  EXPECT_EQ(multiply("S.mtx x.txt").err, "");
}

TEST_F(CliProducts, MultiplyPrintsYAndNothingElse) {
  const Ending run = multiply("N.mtx x.txt");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "6\n15\n24\n");
  EXPECT_EQ(run.err, "");
}

TEST_F(CliProducts, MultiplyTakesEveryFormatAndSeveralColumns) {
  write("X.txt", "1 1\n2 0\n3 0\n");
  for (const std::string& format : formats) {
    const Ending run = multiply("N.mtx X.txt -o Y.npy --json --format " + format);
    EXPECT_EQ(run.text("format"), format);
    EXPECT_FALSE(run.has("y"));
    EXPECT_THAT(entries("Y.npy"), near({6, 15, 24, 4, 2, 0}, 0)) << format;
    EXPECT_THAT(multiply("N.mtx X.txt -o Y.mtx --transpose --format " + format).out, HasSubstr("Y is 3 x 2"));
    EXPECT_THAT(entries("Y.mtx"), near({8, 20, 20, 4, 1, 0}, 0)) << format;
  }
}

TEST_F(CliProducts, MultiplyPutsYInTheJsonIfThereIsNoFile) {
  const Ending real = multiply("N.mtx x.txt --json --kernel merge --device cpu");
  EXPECT_EQ(real.number("y/1/0"), 15);
  EXPECT_EQ(real.text("kernel"), "merge");

  write("two.txt", "2\n");
  EXPECT_EQ(multiply("wide.mtx two.txt --json --transpose").number("y/0/0/1"), 4);
  EXPECT_EQ(multiply("wide.mtx two.txt --json --conjugate-transpose").number("y/0/0/1"), -4);
}

TEST_F(CliProducts, MultiplyRefusesBadUsage) {
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"N.mtx", "X is required (see krylith multiply --help)"},
           {"wide.mtx x.txt", "x.txt is 3 x 1, but must have 2 rows"},
           {"wide.mtx x.txt --transpose", "must have 1 rows"},
           {"N.mtx x.txt --transpose --conjugate-transpose", "excludes"},
           {"N.mtx x.txt --format ell --kernel merge", "--kernel is for csr"},
           {"N.mtx x.txt -o x.txt", "would overwrite"},
           {"- -", "standard input"}}) {
    const Ending run = multiply(arguments + " --json");
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_THAT(run.text("error"), HasSubstr(cause));
  }
}

TEST_F(CliProducts, SolveTakesEveryFormat) {
  for (const std::string& format : formats) {
    const Ending run = solve("N.mtx bN.txt -o x.mtx --json --format " + format);
    EXPECT_EQ(run.text("format"), format);
    EXPECT_THAT(entries("x.mtx"), near({1, 2, 3})) << format;
  }
  EXPECT_EQ(solve("N.mtx --json --format ell --format auto").text("format"), "csr");
  EXPECT_THAT(solve("gallery:diffusion7:20 --format packed").out, HasSubstr("packed as diagonals, symmetric half"));
  EXPECT_EQ(solve("gallery:diffusion7:20 --json --device cpu").text("format"), "packed");
  EXPECT_EQ(solve("gallery:diffusion7:20 --json --device cpu --format csr").text("format"), "csr");

  const Ending refused = solve("arrow.mtx --format ell");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("use hyb, coo or csr"));
}

TEST_F(CliProducts, BenchListsEachFormatOrSaysWhyNot) {
  const Ending run = shell("krylith bench arrow.mtx --json");
  EXPECT_EQ(run.status, 0);
  std::string timed;
  for (int k = 0; run.has("results/" + std::to_string(k)); ++k) {
    const std::string result = "results/" + std::to_string(k);
    EXPECT_GT(run.number(result + "/microseconds"), 0);
    EXPECT_NE(run.text(result + "/kernel"), "");
    timed += run.text(result + "/format") + " ";
  }
  EXPECT_THAT(timed, testing::EndsWith("csr coo sell hyb bsr packed "));
  EXPECT_EQ(run.text("skipped/0/format"), "ell");
  EXPECT_THAT(run.text("skipped/1/reason"), HasSubstr("as dia"));
}

TEST_F(CliProducts, BenchPrintsATable) {
  const Ending run = shell("krylith bench wide.mtx --precision float");
  EXPECT_EQ(run.status, 0);
  for (const char* text : {"complex float", "GB/s", "memory", "<- auto"}) EXPECT_THAT(run.out, HasSubstr(text));
}

}  // namespace
}  // namespace krylith::test
