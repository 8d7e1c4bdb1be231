// The automatic choice and its explanations, least squares, and the flags of the stronger methods.

#include <cmath>

#include "cli/command.hpp"

namespace krylith::test {
namespace {

using testing::HasSubstr;

class CliChoice : public Command {
 protected:
  CliChoice() {
    std::string shift = "%%MatrixMarket matrix coordinate pattern general\n400 400 400\n";
    for (int j = 1; j <= 400; ++j) shift += std::to_string(j % 400 + 1) + " " + std::to_string(j) + "\n";
    write("shift.mtx", shift);
    write("e0.mtx", "%%MatrixMarket matrix coordinate real general\n400 1 1\n1 1 1\n");
    write("line.mtx", "%%MatrixMarket matrix array real general\n3 2\n1\n1\n1\n0\n1\n2\n");
    write("heights.txt", "0\n0\n6\n");
  }

  double iterations(const std::string& flags) const {
    const Ending run = solve("gallery:convection7:10 --json --solver gmres " + flags);
    EXPECT_EQ(run.status, 0) << flags;
    return run.number("iterations");
  }
};

TEST_F(CliChoice, ListsItsAttemptsAndTheFlagsOfTheWinner) {
  const Ending run = solve("shift.mtx e0.mtx --json --no-direct -o x.txt");
  EXPECT_EQ(entries("x.txt").back(), 1);
  EXPECT_EQ(run.text("attempts/0/solver"), "bicgstab");
  EXPECT_NE(run.text("attempts/0/status"), "converged");
  EXPECT_EQ(run.text("attempts/1/status"), "converged");
  EXPECT_EQ(run.text("attempts/1/flags"), run.text("flags"));

  const Ending again = solve("shift.mtx e0.mtx --json " + run.text("flags"));
  EXPECT_EQ(again.number("relative_residual"), run.number("relative_residual"));
  EXPECT_EQ(again.text("attempts/0/preconditioner"), run.text("preconditioner"));
  EXPECT_FALSE(again.has("attempts/1"));

  const std::string text = solve("shift.mtx e0.mtx --no-direct").out;
  for (const char* key : {"attempts/0/reason", "attempts/1/reason", "flags"})
    EXPECT_THAT(text, HasSubstr(run.text(key)));
}

TEST_F(CliChoice, ReportsTheDirectSolversFactors) {
  write("two.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 1\n2 1 3\n");
  const Ending run = solve("two.mtx --solver direct --json");
  EXPECT_EQ(run.text("factors/method"), "ldl");
  EXPECT_EQ(run.number("factors/inertia/negative"), 1);
  EXPECT_EQ(run.number("factors/sign/0"), -1);
  EXPECT_NEAR(run.number("factors/log_determinant"), std::log(9), 1e-14);
  EXPECT_THAT(solve("two.mtx --solver direct").out, HasSubstr("determinant -exp(2.1972"));
}

TEST_F(CliChoice, SaysWhatIsWrongWithASingularSystem) {
  write("gap.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 1 1\n1 2 1\n3 3 1\n");
  const Ending run = solve("gap.mtx bS.txt --json");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.text("diagnosis"), HasSubstr("row 1, counting from 0, is empty"));
  EXPECT_FALSE(run.has("attempts/1"));

  write("twice.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 4\n1 1 1\n2 1 1\n3 2 1\n3 3 1\n");
  EXPECT_THAT(solve("twice.mtx bS.txt --json").out, HasSubstr("--solver direct"));
  EXPECT_THAT(solve("twice.mtx bS.txt --json --no-direct").out, testing::Not(HasSubstr("--solver direct")));
}

TEST_F(CliChoice, FitsALineByLeastSquares) {
  const Ending run = solve("line.mtx heights.txt --json -o x.txt");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.text("solver"), "lsmr");
  EXPECT_THAT(entries("x.txt"), near({-1, 3}));
  EXPECT_NEAR(run.number("relative_residual"), std::sqrt(6) / 6, 1e-12);
  EXPECT_LE(run.number("normal_residual"), 1e-8);
  EXPECT_FALSE(solve("S.mtx --json").has("normal_residual"));
}

TEST_F(CliChoice, MixedPrecisionGivesADoubleAnswer) {
  const Ending run = solve("gallery:diffusion5:30 --json --precision mixed --rtol 1e-12");
  EXPECT_LE(run.number("relative_residual"), 1e-12);
  EXPECT_THAT(run.text("attempts/0/flags"), HasSubstr("--precision mixed"));
}

TEST_F(CliChoice, PassesTheFlagsOfAFactorisationOn) {
  EXPECT_EQ(iterations("--preconditioner ilut --drop-tolerance 0 --fill-limit 1000"), 1);
  EXPECT_GT(iterations("--preconditioner ilut --drop-tolerance 0 --fill-limit 1"), 5);
  EXPECT_GT(iterations("--preconditioner ilut --drop-tolerance 0.1 --fill-limit 1000"), 5);
  EXPECT_GT(iterations("--preconditioner ilu0 --ordering amd"), iterations("--preconditioner ilu0"));
  EXPECT_LT(iterations("--preconditioner block-jacobi --block-size 10"), iterations("--preconditioner jacobi"));
  EXPECT_THAT(solve("shift.mtx e0.mtx --preconditioner ilu0 --no-matching").err, HasSubstr("zero pivot"));
  EXPECT_THAT(solve("S.mtx --fill-limit 0.5").err, HasSubstr("--fill-limit"));
}

}  // namespace
}  // namespace krylith::test
