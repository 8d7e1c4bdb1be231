#include "cli/command.hpp"

namespace krylith::test {
namespace {

using testing::HasSubstr;

class DistributedCommand : public Command {
 protected:
  Ending on(int ranks, const std::string& arguments) const {
    return shell(KRYLITH_MPIEXEC " -n " + std::to_string(ranks) + " krylith solve --distributed --json " + arguments);
  }
};

TEST_F(DistributedCommand, SolvesFilesWithMoreRanksThanRows) {
  write("guess.txt", "1 0\n1 0\n1 0\n");
  write("B.txt", "6 12\n15 30\n24 48\n");
  const Ending ending = on(4, "- B.txt --guess guess.txt -o x.mtx --history h.csv --report page.html <N.mtx");
  EXPECT_EQ(ending.status, 0) << ending.err;
  EXPECT_EQ(ending.number("ranks"), 4);
  EXPECT_EQ(ending.number("rows"), 3);
  EXPECT_EQ(ending.number("nnz"), 7);
  EXPECT_THAT(entries("x.mtx"), near({1, 2, 3, 2, 4, 6}, 1e-7));
  EXPECT_THAT(read("h.csv"), HasSubstr("\n1,"));
  EXPECT_THAT(read("page.html"), HasSubstr("4 ranks"));
}

TEST_F(DistributedCommand, GivesTheAnswerOfOneProcess) {
  for (const std::string system :
       {"gallery:convection7:9 --solver gmres --preconditioner ilu0", "gallery:elasticity:4 --preconditioner amg"}) {
    const Ending alone = solve(system + " --rtol 1e-12 --json -o alone.npy");
    const Ending split = on(3, system + " --rtol 1e-12 -o split.npy");
    EXPECT_EQ(split.status, 0) << split.err;
    EXPECT_FALSE(alone.has("ranks"));
    EXPECT_EQ(split.number("nnz"), alone.number("nnz"));
    EXPECT_LT(split.number("solution_error"), 1e-9);
    EXPECT_THAT(entries("split.npy"), near(entries("alone.npy"), 1e-8));
  }
}

TEST_F(DistributedCommand, TurnsComplexForTheFirstRanksFile) {
  write("b.mtx", "%%MatrixMarket matrix array complex general\n3 1\n0 6\n0 10\n0 8\n");
  const Ending ending = on(2, "S.mtx b.mtx");
  EXPECT_TRUE(ending.flag("complex"));
  EXPECT_TRUE(ending.flag("converged"));
}

TEST_F(DistributedCommand, MeasuresTheErrorOverAllRanks) {
  const std::string early = "gallery:diffusion5:9 --solver cg --preconditioner none --max-iterations 3";
  EXPECT_NEAR(on(3, early).number("solution_error"), solve(early + " --json").number("solution_error"), 1e-12);
  EXPECT_THAT(solve("S.mtx --distributed=true").err, HasSubstr("takes no value"));
}

TEST_F(DistributedCommand, ReportsAFailureOnce) {
  write("short.txt", "1\n2\n");
  write("wide.mtx", "%%MatrixMarket matrix coordinate real general\n1 2 1\n1 1 4\n");
  const std::vector<std::pair<std::string, std::string>> mistakes = {{"missing.mtx", "missing.mtx"},
                                                                     {"S.mtx short.txt", "must have 3 rows"},
                                                                     {"wide.mtx", "needs a square matrix"},
                                                                     {"S.mtx --solver sor", "'sor' is not available"}};
  for (const auto& [arguments, cause] : mistakes) {
    const Ending ending = on(2, arguments);
    EXPECT_EQ(ending.status, 2);
    EXPECT_THAT(ending.text("error"), HasSubstr(cause));
    EXPECT_EQ(ending.err.find("krylith: "), ending.err.rfind("krylith: "));
  }
  EXPECT_EQ(on(2, "S.mtx -o /dev/full").status, 3);
  EXPECT_EQ(on(2, "gallery:diffusion5:20 --max-iterations 1 --no-direct").status, 1);
}

// A launcher kills the ranks soon after, by default within a second, which a busy machine could miss.
TEST_F(DistributedCommand, WritesXWhenTheLauncherIsInterrupted) {
  shell("OMPI_MCA_odls_base_sigkill_timeout=3 " KRYLITH_MPIEXEC
        " -n 2 krylith solve --distributed gallery:diffusion5:40 "
        "--solver cg --preconditioner none --max-iterations 9000000000 --rtol 0 --repeat 1000000 -o x.txt &\n"
        "until grep -q 'b = A x' stderr; do kill -0 $! || exit; sleep 0.01; done\n"
        "kill -INT $!; wait $!");
  EXPECT_EQ(entries("x.txt").size(), 1600);
}

}  // namespace
}  // namespace krylith::test
