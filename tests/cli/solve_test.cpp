#include <algorithm>
#include <cmath>
#include <complex>

#include "cli/command.hpp"
#include "krylith/io.hpp"
#include "krylith/solver.hpp"
#include "support/test_data.hpp"
#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using CliSolve = Command;

TEST_F(CliSolve, PrintsAFewLinesAndWritesX) {
  const Ending run = solve("S.mtx bS.txt -o x.mtx");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
  EXPECT_THAT(run.out, HasSubstr("S.mtx: 3 x 3, 7 entries, double"));
  EXPECT_THAT(run.out, HasSubstr("converged after"));
  EXPECT_LE(std::ranges::count(run.out, '\n'), 10);
  EXPECT_THAT(read("x.mtx"), StartsWith("%%MatrixMarket matrix array real general"));
  EXPECT_THAT(entries("x.mtx"), near({1, 2, 3}));
}

TEST_F(CliSolve, AnswersForTheErrorUnlessAToleranceIsNamed) {
  // Rounding x leaves 1e-5 in the middle row, where b has nothing.
  write("stiff.mtx",
        "%%MatrixMarket matrix coordinate real general\n3 3 5\n1 1 1\n2 1 -2e11\n2 2 6e11\n2 3 -2e11\n3 3 1\n");
  write("walls.txt", "1\n0\n3\n");
  const Ending run = solve("stiff.mtx walls.txt --json -o x.txt");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(entries("x.txt"), near({1, 4.0 / 3, 3}));
  EXPECT_GT(run.number("relative_residual"), 1e-8);
  EXPECT_LE(run.number("error_estimate"), 1e-12);
  EXPECT_THAT(solve("stiff.mtx walls.txt").out, HasSubstr(run.text("note")));
  EXPECT_THAT(run.text("note"), HasSubstr("rounding keeps"));
  EXPECT_EQ(solve("stiff.mtx walls.txt --rtol 1e-8").status, 1);
}

TEST_F(CliSolve, MirrorsOneTriangleIfAsked) {
  write("upper.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 5\n1 1 4\n1 2 1\n2 2 3\n2 3 1\n3 3 2\n");
  const Ending as_stored = solve("upper.mtx bS.txt -o x.txt");
  EXPECT_THAT(entries("x.txt"), near({1, 2, 4}));
  EXPECT_THAT(as_stored.err, HasSubstr("--mirror symmetric"));

  EXPECT_EQ(solve("upper.mtx bS.txt --mirror symmetric -o x.txt").err, "");
  EXPECT_THAT(entries("x.txt"), near({1, 2, 3}));
  EXPECT_EQ(solve("S.mtx bS.txt --mirror symmetric").status, 2);
}

TEST_F(CliSolve, JsonNamesWhatReallyRan) {
  const Ending run = solve("S.mtx bS.txt --json --device cpu --threads 3 --no-direct --format auto --repeat 2");
  EXPECT_EQ(run.text("status"), "converged");
  EXPECT_TRUE(run.flag("converged"));
  EXPECT_EQ(run.number("iterations"), 3);
  EXPECT_LE(run.number("relative_residual"), 1e-8);
  EXPECT_EQ(run.text("solver"), "cg");
  EXPECT_EQ(run.text("preconditioner"), "jacobi");
  EXPECT_EQ(run.text("format"), "csr");
  EXPECT_NE(run.text("kernel"), "auto");
  EXPECT_EQ(run.text("device"), "cpu");
  EXPECT_EQ(run.text("runner"), "cpu");
  EXPECT_EQ(run.number("threads"), 3);
  EXPECT_EQ(run.number("rows"), 3);
  EXPECT_EQ(run.number("cols"), 3);
  EXPECT_EQ(run.number("nnz"), 7);
  for (const char* key : {"read_seconds", "setup_seconds", "solve_seconds"}) EXPECT_GT(run.number(key), 0) << key;
  EXPECT_NE(run.text("reason"), "");
  EXPECT_EQ(run.text("diagnosis"), "");
  EXPECT_THAT(run.out, HasSubstr(R"("warnings":[])"));
  EXPECT_FALSE(run.has("error"));
  EXPECT_FALSE(run.has("solution_error"));
}

TEST_F(CliSolve, TakesEverySolverAndPreconditioner) {
  for (const std::string& solver : solver_names()) {
    for (const std::string& preconditioner : preconditioner_names()) {
      if (solver == "auto" || preconditioner == "auto") continue;
      std::string arguments = "S.mtx bS.txt -o x.txt --json --rtol 1e-12 --solver ";
      const Ending run = solve(arguments.append(solver).append(" --preconditioner ").append(preconditioner));
      const bool takes_few = solver == "direct" || (solver == "lsmr" && preconditioner != "jacobi");
      if (takes_few && preconditioner != "none") {
        EXPECT_THAT(run.text("error"), HasSubstr("preconditioner")) << arguments;
        continue;
      }
      EXPECT_EQ(run.text("solver"), solver);
      EXPECT_EQ(run.text("preconditioner"), preconditioner);
      EXPECT_THAT(entries("x.txt"), near({1, 2, 3})) << arguments;
    }
  }
}

TEST_F(CliSolve, TakesEveryKernelAndDeviceOfTheHost) {
  for (const std::string kernel : {"scalar", "vector", "merge"}) {
    EXPECT_EQ(solve("N.mtx bN.txt -o x.npy --json --device cpu --kernel " + kernel).text("kernel"), kernel);
    EXPECT_THAT(entries("x.npy"), near({1, 2, 3})) << kernel;
  }
  EXPECT_EQ(solve("N.mtx --json --device reference").text("device"), "reference");
  EXPECT_EQ(solve("N.mtx --json --device reference").text("kernel"), "eigen");
  EXPECT_EQ(solve("N.mtx --json").text("device"), Executor::best().name());
}

TEST_F(CliSolve, TakesEveryKernelOfTheGpu) {
  SKIP_WITHOUT_GPU();
  for (const std::string kernel : {"scalar", "vector", "merge", "cusparse"}) {
    const Ending run = solve("N.mtx bN.txt -o x.txt --json --device cuda:0 --kernel " + kernel);
    EXPECT_EQ(run.text("device"), "cuda:0");
    EXPECT_EQ(run.text("kernel"), kernel);
    EXPECT_THAT(entries("x.txt"), near({1, 2, 3})) << kernel;
  }
}

TEST_F(CliSolve, WithoutRhsFindsTheKnownSolution) {
  const Ending run = solve("N.mtx -o x.txt --json");
  EXPECT_THAT(run.err, HasSubstr("b = A x*"));
  EXPECT_THAT(entries("x.txt"), near({1 + std::sin(1) / 2, 1 + std::sin(2) / 2, 1 + std::sin(3) / 2}));
  EXPECT_LT(run.number("solution_error"), 1e-12);
  EXPECT_EQ(solve("N.mtx --json --max-iterations 0").number("solution_error"), 1);
}

TEST_F(CliSolve, ReadsTheGalleryAndStandardInput) {
  EXPECT_EQ(solve("gallery:diffusion7:5 --json").number("rows"), 125);
  EXPECT_EQ(shell("gzip <S.mtx | krylith solve - bS.txt -o x.txt").status, 0);
  EXPECT_THAT(entries("x.txt"), near({1, 2, 3}));
  EXPECT_EQ(solve("N.mtx - -o y.txt <bN.txt").status, 0);
  EXPECT_THAT(entries("y.txt"), near({1, 2, 3}));
}

TEST_F(CliSolve, SeveralColumnsAreSeveralSystems) {
  write("B.txt", "6 0 4\n10 0 1\n8 0 0\n");
  const Ending run = solve("S.mtx B.txt -o x.mtx --json");
  EXPECT_THAT(entries("x.mtx"), near({1, 2, 3, 0, 0, 0, 1, 0, 0}));
  EXPECT_EQ(run.number("systems/0/iterations"), 3);
  EXPECT_EQ(run.number("systems/1/iterations"), 0);
  EXPECT_THAT(solve("S.mtx B.txt --preconditioner jacobi --max-iterations 1").out,
              HasSubstr("1 of 3 right-hand sides solved"));
}

TEST_F(CliSolve, AnyComplexFileMakesTheSolveComplex) {
  using Complex = std::complex<double>;
  const std::string banner = "%%MatrixMarket matrix array complex general\n";
  write("iI.mtx", "%%MatrixMarket matrix coordinate complex general\n3 3 3\n1 1 0 1\n2 2 0 1\n3 3 0 1\n");
  write("ibS.mtx", banner + "3 1\n0 6\n0 10\n0 8\n");
  const auto expect_x = [&](const std::string& files, const std::vector<Complex>& expected) {
    EXPECT_TRUE(solve(files + " -o x.mtx --json").flag("complex"));
    const auto x = read_dense<Complex>(path("x.mtx"), Executor::cpu()).to_vector();
    for (int i = 0; i < 3; ++i) EXPECT_LT(std::abs(x.at(i) - expected[i]), 1e-4) << files;
  };
  expect_x("iI.mtx bS.txt", {{0, -6}, {0, -10}, {0, -8}});
  expect_x("S.mtx ibS.mtx", {{0, 1}, {0, 2}, {0, 3}});
  expect_x("S.mtx ibS.mtx --precision float", {{0, 1}, {0, 2}, {0, 3}});
  expect_x("S.mtx bS.txt --guess ibS.mtx", {1, 2, 3});
}

TEST_F(CliSolve, ToleranceFollowsThePrecisionAndTheFlags) {
  const auto residual = [&](const std::string& flags) {
    const Ending run = solve("gallery:diffusion5:30 --json " + flags);
    EXPECT_EQ(run.status, 0) << flags;
    return run.number("relative_residual");
  };
  const auto just_under = [](double limit) { return testing::AllOf(testing::Le(limit), testing::Gt(limit / 10)); };
  EXPECT_THAT(residual(""), just_under(1e-8));
  EXPECT_THAT(residual("--precision float"), just_under(1e-5));
  EXPECT_THAT(residual("--rtol 1e-3"), just_under(1e-3));
  EXPECT_EQ(residual("--atol 1e30"), 1);
}

TEST_F(CliSolve, CountsAreDecimalHoweverWritten) {
  for (const std::string ten : {"10", "010", "1e1"}) {
    EXPECT_EQ(solve("gallery:diffusion5:30 --json --max-iterations " + ten).number("iterations"), 10) << ten;
  }
}

TEST_F(CliSolve, RestartSetsTheCycle) {
  write("shift.mtx", "%%MatrixMarket matrix coordinate pattern general\n4 4 4\n2 1\n3 2\n4 3\n1 4\n");
  write("e0.txt", "1\n0\n0\n0\n");
  const std::string plain_gmres = "shift.mtx e0.txt --json --solver gmres --preconditioner none --restart ";
  EXPECT_EQ(solve(plain_gmres + "2").text("status"), "stagnated");
  EXPECT_EQ(solve(plain_gmres + "4").text("status"), "converged");
}

TEST_F(CliSolve, XRoundTripsAsAGuess) {
  for (const std::string x : {"x.mtx", "x.npy", "x.txt"}) {
    const Ending first = solve("gallery:diffusion5:10 --json -o " + x);
    const Ending second = solve(std::string("gallery:diffusion5:10 --json --guess ").append(x).append(" -o " + x));
    EXPECT_EQ(second.number("iterations"), 0) << x;
    EXPECT_EQ(second.number("relative_residual"), first.number("relative_residual")) << x;
  }
}

TEST_F(CliSolve, EveryRepeatStartsFromTheGuess) {
  EXPECT_EQ(solve("S.mtx bS.txt --json --repeat 3").number("iterations"), 3);
}

TEST_F(CliSolve, HistoryHasALineAnIteration) {
  const Ending run = solve("S.mtx bS.txt --json --history h.csv");
  EXPECT_THAT(read("h.csv"), StartsWith("iteration,relative_residual\n0,1\n1,"));
  shell("tail -n 1 h.csv | tr , ' ' >last.txt");
  EXPECT_THAT(entries("last.txt"), ElementsAre(3, run.number("relative_residual")));
}

TEST_F(CliSolve, WarnsUnlessQuiet) {
  write("Z.mtx", "%%MatrixMarket matrix array real general\n2 2\n0\n2\n3\n1\n");
  const Ending run = solve("Z.mtx --json --preconditioner jacobi");
  EXPECT_THAT(run.text("warnings/0"), HasSubstr("diagonal"));
  EXPECT_THAT(run.err, HasSubstr(run.text("warnings/0")));

  const Ending quiet = solve("Z.mtx --quiet --preconditioner jacobi");
  EXPECT_EQ(quiet.status, 0);
  EXPECT_EQ(quiet.out + quiet.err, "");
}

TEST_F(CliSolve, WarnsOfARightHandSideThatVanishesInFloat) {
  write("tiny.txt", "1 1e-60\n2 0\n3 1e-50\n");
  EXPECT_THAT(solve("S.mtx tiny.txt --precision float").err, testing::HasSubstr("column 2 of b is zero in float"));
  EXPECT_THAT(solve("S.mtx tiny.txt --precision float --json --quiet").text("warnings/0"), HasSubstr("zero in float"));
  const std::string compare = "krylith compare S.mtx tiny.txt --precision float";
  const Ending loud = shell(compare + " --report page.html");
  EXPECT_THAT(loud.err, HasSubstr("zero in float"));
  EXPECT_THAT(loud.out, testing::Not(HasSubstr("zero in float")));
  EXPECT_THAT(read("page.html"), HasSubstr("zero in float"));
  const Ending quiet = shell(compare + " --json --quiet");
  EXPECT_THAT(quiet.text("results/0/warnings/0"), HasSubstr("zero in float"));
  EXPECT_EQ(quiet.err, "");
  EXPECT_EQ(solve("S.mtx tiny.txt").err, "");
  EXPECT_EQ(solve("S.mtx bS.txt --precision float").err, "");
}

TEST_F(CliSolve, RemovesANullSpace) {
  write("L.mtx", "%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 1\n2 1 -1\n2 2 2\n3 2 -1\n3 3 1\n");
  write("b.txt", "0 -1\n1 0\n2 1\n");
  write("basis.txt", "2\n2\n2\n");
  for (const std::string space : {"constant", "basis.txt"}) {
    const Ending run = solve("L.mtx b.txt -o x.txt --json --null-space " + space);
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(entries("x.txt"), near({-1, 0, 1, -1, 0, 1}));
    EXPECT_NEAR(run.number("removed_fraction"), std::sqrt(0.6), 1e-14);
    EXPECT_NEAR(run.number("systems/1/removed_fraction"), 0, 1e-14);
  }
  EXPECT_THAT(solve("L.mtx b.txt --null-space constant").out, HasSubstr("null space| / |b| = 7.75e-01"));
  EXPECT_LE(solve("L.mtx --null-space constant --json").number("solution_error"), 1e-8);
  EXPECT_EQ(solve("S.mtx --json").number("removed_fraction"), 0);
}

TEST_F(CliSolve, SumsUpAnAmgHierarchy) {
  const Ending run = solve("gallery:elasticity:5 --preconditioner amg --json");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.text("solver") + run.text("preconditioner") + run.text("amg/coarsening"), "cgamgaggregation");
  EXPECT_EQ(run.number("amg/levels/0/rows"), 540);
  EXPECT_LE(run.number("iterations"), 14);
  EXPECT_THAT(solve("S.mtx --preconditioner amg --block-size 3").out, HasSubstr("classical coarsening, block size 3"));
}

TEST_F(CliSolve, TakesANearNullSpaceOrCoordinates) {
  const std::string with_amg = "S.mtx --preconditioner amg --json ";
  EXPECT_EQ(solve(with_amg + "--near-null-space bS.txt").text("amg/coarsening"), "aggregation");
  write("nodes.txt", "0 0\n1 0\n");
  EXPECT_EQ(solve("gallery:diffusion5:2 --preconditioner amg --json --coordinates nodes.txt").number("amg/block_size"),
            2);
  EXPECT_THAT(solve(with_amg + "--coordinates nodes.txt").text("error"), HasSubstr("nodes.txt is 2 x 2"));
  EXPECT_THAT(solve(with_amg + "--near-null-space nodes.txt").text("error"), HasSubstr("must have 3 rows"));
  EXPECT_THAT(solve("S.mtx --preconditioner jacobi --block-size 3").err, HasSubstr("need --preconditioner amg"));
}

TEST_F(CliSolve, HelpListsTheChoices) {
  const Ending run = solve("--help");
  EXPECT_EQ(run.status, 0);
  for (const char* word : {"bicgstab", "jacobi", "merge", "diffusion7"}) EXPECT_THAT(run.out, HasSubstr(word));
  EXPECT_THAT(shell("krylith --version").out, StartsWith("krylith "));
}

TEST_F(CliSolve, SolvesARealStiffnessMatrix) {
  SKIP_WITHOUT_TEST_DATA("matrices");
  const std::string matrix = std::filesystem::absolute(test_data() / "matrices/bcsstk16.mtx.gz");
  const Ending run = solve("'" + matrix + "' --solver cg --preconditioner jacobi -o x.mtx --json");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.number("nnz"), 290378);
  EXPECT_LE(run.number("relative_residual"), 1e-8);
  EXPECT_EQ(entries("x.mtx").size(), 4884);
}

}  // namespace
}  // namespace krylith::test
