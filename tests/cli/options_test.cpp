// --set, and the list of options.

#include "cli/command.hpp"
#include "krylith/solve_options.hpp"

namespace krylith::test {
namespace {

using testing::HasSubstr;
using CliOptions = Command;

TEST_F(CliOptions, ListsAndTakesEveryOptionOfTheLibrary) {
  const std::string text = shell("krylith options").out;
  const Ending listed = shell("krylith options --json");
  std::string defaults;
  for (int k = 0; const OptionInfo& option : list_options()) {
    const std::string entry = "options/" + std::to_string(k++);
    EXPECT_EQ(listed.text(entry + "/name"), option.name);
    EXPECT_EQ(listed.text(entry + "/default"), option.value);
    EXPECT_THAT(text, HasSubstr(option.help));
    if (!option.value.empty()) defaults += " --set " + option.name + "=" + option.value;
  }
  EXPECT_THAT(text, HasSubstr("shadow_vectors (integer, 1 to 8; default 4)"));
  EXPECT_THAT(solve("--help").out, HasSubstr("(integer, 1 to 8; default 4)"));
  EXPECT_EQ(solve(defaults + " S.mtx bS.txt -o x.txt").status, 0);
  EXPECT_THAT(entries("x.txt"), near({1, 2, 3}));
}

TEST_F(CliOptions, NestedOptionsReachThePreconditioner) {
  const std::string grid = "gallery:diffusion5:30 --json --rtol 1e-8 --solver cg --preconditioner ";
  const Ending amg = solve(grid + "amg --set amg.smoother=chebyshev --set amg.block_size=2");
  EXPECT_EQ(amg.text("amg/smoother"), "chebyshev");
  EXPECT_EQ(amg.number("amg/block_size"), 2);
  EXPECT_LT(2 * solve(grid + "chebyshev --set chebyshev.steps=11").number("iterations"),
            solve(grid + "chebyshev --set chebyshev.steps=1").number("iterations"));
  EXPECT_EQ(solve("S.mtx --json --set preconditioner=block-jacobi --block-size 3").number("iterations"), 1);
}

TEST_F(CliOptions, TheLastSettingOverridesAFlagWhereverItStands) {
  const std::string grid = "gallery:diffusion5:30 --json ";
  EXPECT_EQ(solve(grid + "--set solver=idr --set solver=gmres --solver cg").text("solver"), "gmres");
  EXPECT_EQ(solve(grid + "--preconditioner amg --set amg.block_size=2 --block-size 3").number("amg/block_size"), 2);
  EXPECT_EQ(solve(grid + "--set mixed_precision=false --precision mixed").text("precision"), "double");
  const Ending mixed = solve(grid + "--set mixed_precision=true");
  EXPECT_EQ(mixed.text("precision"), "mixed");
  EXPECT_THAT(mixed.text("flags"), HasSubstr("--precision mixed"));

  const std::string large = "gallery:diffusion7:40 --json --device cpu --solver cg --preconditioner jacobi ";
  EXPECT_EQ(solve(large).text("format"), "packed");
  EXPECT_EQ(solve(large + "--set pack=false").text("format"), "csr");
}

TEST_F(CliOptions, AGeneratedRightHandSideIsThatOfTheMirroredMatrix) {
  write("upper.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 5\n1 1 4\n1 2 1\n2 2 3\n2 3 1\n3 3 2\n");
  const Ending run = solve("upper.mtx --json --set mirror=symmetric");
  EXPECT_EQ(run.number("nnz"), 7);
  EXPECT_LE(run.number("solution_error"), 1e-12);
}

TEST_F(CliOptions, CompareTakesThemToo) {
  const Ending run =
      shell("krylith compare S.mtx --json --set solver=gmres --set preconditioner=ilut --set factor.fill_limit=3");
  EXPECT_THAT(run.text("results/0/flags"), HasSubstr("--fill-limit 3"));
  EXPECT_FALSE(run.has("results/1"));
}

}  // namespace
}  // namespace krylith::test
