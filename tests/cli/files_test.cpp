#include "cli/command.hpp"

// info and convert, and the files that the other commands take.

namespace krylith::test {
namespace {

using testing::HasSubstr;
using CliFiles = Command;

const std::string make_download =
    "mkdir N; cp N.mtx N; krylith convert bN.txt N/N_b.mtx; tar czf N.tar.gz N/N.mtx N/N_b.mtx";

TEST_F(CliFiles, InfoDescribesTheMatrixAndWhatWouldSolveIt) {
  const Ending run = shell("krylith info S.mtx --json");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ((std::vector{run.number("rows"), run.number("cols"), run.number("nnz"), run.number("zero_diagonal")}),
            (std::vector<double>{3, 3, 7, 0}));
  EXPECT_TRUE(run.flag("symmetric"));
  EXPECT_DOUBLE_EQ(run.number("frobenius_norm"), std::sqrt(33));
  EXPECT_EQ(run.text("solver"), solve("S.mtx --json").text("solver"));
  EXPECT_THAT(shell("krylith info - <N.mtx").out, HasSubstr("not symmetric, but with a symmetric pattern"));
}

TEST_F(CliFiles, ConvertGoesByTheExtensionAndLosesNothing) {
  const Ending run = shell(
      "set -e; krylith convert N.mtx A.npz; krylith convert A.npz B.mtx.gz; krylith convert B.mtx.gz C.npy\n"
      "krylith convert B.mtx.gz - >D.mtx; krylith convert bN.txt b.npy; krylith convert b.npy b.mtx");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(read("D.mtx"), read("N.mtx"));
  EXPECT_EQ(entries("C.npy"), entries("N.mtx"));
  EXPECT_EQ(read("b.mtx"), "%%MatrixMarket matrix array real general\n3 1\n6\n15\n24\n");

  EXPECT_THAT(shell("krylith convert N.mtx A.nzp").err, HasSubstr("did you mean '.npz'?"));
  EXPECT_THAT(shell("krylith convert N.mtx N.mtx").err, HasSubstr("would overwrite"));
  EXPECT_THAT(shell("krylith convert N.mtx E.npz --rhs b.txt").err, HasSubstr("no right-hand side is stored"));
  EXPECT_FALSE(exists(path("E.npz")));
}

TEST_F(CliFiles, AStoredRightHandSideIsUsedUnlessAnotherIsGiven) {
  shell(make_download);
  const Ending run = shell("cat N.tar.gz | krylith solve - -o x.txt --json");
  EXPECT_EQ(run.text("right_hand_side"), "stored");
  EXPECT_FALSE(run.has("solution_error"));
  EXPECT_THAT(entries("x.txt"), near({1, 2, 3}));
  EXPECT_EQ(solve("N.tar.gz bS.txt --json").text("right_hand_side"), "given");

  EXPECT_THAT(shell("krylith convert N.tar.gz A.npz").err, HasSubstr("add --rhs FILE"));
  shell("krylith convert N.tar.gz A.npz --rhs b.npy");
  EXPECT_EQ(entries("b.npy"), entries("bN.txt"));
}

TEST_F(CliFiles, AComplexRightHandSideBehindARealMatrixMakesTheSolveComplex) {
  write("bN.txt", "6j\n15j\n24j\n");
  shell(make_download);
  solve("N.tar.gz -o x.txt --rtol 1e-12");
  EXPECT_THAT(shell("krylith multiply N.mtx x.txt").out, HasSubstr("j"));
  EXPECT_NEAR(shell("krylith multiply N.mtx x.txt --json").number("y/2/0/1"), 24, 1e-9);
}

TEST_F(CliFiles, OneRowWillDoForAVector) {
  write("row.csv", "6,10,8\n");
  EXPECT_EQ(solve("S.mtx row.csv --guess row.csv -o x.txt").status, 0);
  EXPECT_THAT(entries("x.txt"), near({1, 2, 3}));
}

TEST_F(CliFiles, AVastRightHandSideIsRefusedByItsHeader) {
  write("B.mtx", "%%MatrixMarket matrix coordinate real general\n900000000 900000000 0\n");
  EXPECT_THAT(solve("S.mtx B.mtx").err,
              HasSubstr("900000000 x 900000000, but a right-hand side for S.mtx must have 3 rows"));
}

TEST_F(CliFiles, JsonHasStandardOutputToItself) {
  for (const std::string command :
       {"solve S.mtx -o /dev/stdout", "solve S.mtx --history /dev/fd/1", "info S.mtx --report /dev/stdout",
        "multiply S.mtx bS.txt -o /dev/stdout", "convert S.mtx -"}) {
    EXPECT_THAT(shell("krylith " + command + " --json").text("error"), HasSubstr("can't both have standard output"));
  }
  EXPECT_EQ(solve("S.mtx -o /dev/null --json > /dev/null").status, 0);
}

TEST_F(CliFiles, APageDoesNotReplaceAMatrix) {
  EXPECT_EQ(shell("krylith info S.mtx --report N.mtx").status, 2);
  EXPECT_EQ(shell("krylith info S.mtx --report S.npz.html").status, 0);
}

TEST_F(CliFiles, CtrlCEndsAWriteThatNobodyReads) {
  shell("mkfifo pipe");
  EXPECT_EQ(interrupt("convert gallery:diffusion7:30 pipe", "exec 3<pipe").status, 130);
}

TEST_F(CliFiles, ACompressionIsWrittenOrRefused) {
  EXPECT_EQ(solve("S.mtx bS.txt -o x.txt.lz4").status, 0);
  EXPECT_TRUE(read("x.txt.lz4").starts_with("\x04\x22\x4D\x18"));
  EXPECT_THAT(entries("x.txt.lz4"), near({1, 2, 3}));
  EXPECT_EQ(shell("krylith convert N.mtx A.mtx.lz4 --quiet; krylith convert A.mtx.lz4 -").out, read("N.mtx"));
  EXPECT_EQ(solve("S.mtx bS.txt -o x.txt.lzma").status, 2);
  EXPECT_FALSE(exists(path("x.txt.lzma")));
}

TEST_F(CliFiles, APetscScalarCanBeStated) {
  write("b", std::string("\0\x12\x7b\x4e\0\0\0\1\x40\x80\0\0\0\0\0\0", 16));  // 4 + 0i in float, or 512 in double
  const Ending refusal = shell("krylith convert b -");
  EXPECT_EQ(refusal.status, 2);
  EXPECT_THAT(refusal.err, HasSubstr("--petsc-scalar"));
  EXPECT_EQ(shell("krylith convert b - --petsc-scalar complex64").out, "4+0j\n");
  EXPECT_EQ(shell("krylith convert b - --petsc-scalar float64").out, "512\n");
}

TEST_F(CliFiles, LimitsHaveFlags) {
  for (const std::string flag : {"--max-order", "--max-line-length", "--max-decompressed-bytes"}) {
    const Ending run = shell("krylith info S.mtx " + flag + " 2");
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("raise " + flag));
  }
  write("wide.mtx", "%%MatrixMarket matrix coordinate real general\n1 2000000000 1\n1 2000000000 5\n");
  EXPECT_EQ(shell("krylith convert wide.mtx A.npz").status, 2);
  EXPECT_EQ(shell("krylith convert wide.mtx A.npz --max-order 2e9").status, 0);
}

TEST_F(CliFiles, CtrlCInAWriteLeavesTheEarlierFileAndNoOther) {
  write("A.mtx.xz", "kept");
  const Ending run = interrupt("convert gallery:diffusion7:60 A.mtx.xz --threads 4", "test -s .krylith-*.tmp");
  EXPECT_EQ(run.status, 130);
  EXPECT_EQ(read("A.mtx.xz"), "kept");
  EXPECT_EQ(shell("ls -A | grep -c tmp").out, "0\n");
}

}  // namespace
}  // namespace krylith::test
