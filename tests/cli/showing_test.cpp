#include "cli/command.hpp"

// compare, the page of --report, progress and help.

namespace krylith::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using CliShowing = Command;

TEST_F(CliShowing, CompareRanksPairsWithFlagsThatRepeatThem) {
  const Ending run = shell("krylith compare N.mtx bN.txt --json");
  EXPECT_EQ(run.status, 0);
  EXPECT_LE(run.number("results/0/total_seconds"), run.number("results/1/total_seconds"));
  const Ending again = solve("N.mtx bN.txt --json " + run.text("results/0/flags"));
  EXPECT_EQ(again.number("relative_residual"), run.number("results/0/relative_residual"));
  EXPECT_THAT(shell("krylith compare S.mtx").out, HasSubstr("with no settings"));

  const Ending failed = shell("krylith compare N.mtx --max-iterations 0 --json");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.text("error"), HasSubstr("no pair converged"));
}

TEST_F(CliShowing, CtrlCEndsAComparisonWithThePairsSoFar) {
  const Ending run = interrupt(
      "compare gallery:diffusion5:300 --solver gmres --restart 1 --max-iterations 9e9 --rtol 0 --time-limit 1e9 --json",
      "grep -q 'b = A x' stderr");
  EXPECT_EQ(run.status, 130);
  EXPECT_EQ(run.text("results/0/status"), "cancelled");
}

TEST_F(CliShowing, APageHasItsPlotsAndKeepsTheInputAsText) {
  std::string text = read("S.mtx");
  write("<i>'S.mtx", text.insert(text.find('\n'), "\n% </pre><script>alert(\"caf\xe9\")</script>"));
  for (const std::string command : {"info", "solve", "compare", "bench"}) {
    ASSERT_EQ(shell("krylith " + command + " \"<i>'S.mtx\" --report page.html").status, 0) << command;
    const std::string page = read("page.html");
    for (const char* part : {"aria-label=\"sparsity\"", "<h2>Row lengths", "<h2>Time", "alert(&#34;caf\uFFFD&#34;)"})
      EXPECT_THAT(page, HasSubstr(part)) << command;
    EXPECT_THAT(page,
                HasSubstr("krylith " + command + " &#39;&#60;i&#62;&#39;\\&#39;&#39;S.mtx&#39; --report page.html"));
    for (const char* part : {"<script", "<i>", "http:", "src=", "nan"})
      EXPECT_THAT(page, Not(HasSubstr(part))) << command;
    EXPECT_EQ(page.find("aria-label=\"convergence\"") != std::string::npos, command == "solve" || command == "compare");
  }
}

TEST_F(CliShowing, APageStaysSmallAndIsWrittenAfterAFailureToo) {
  EXPECT_EQ(solve("gallery:diffusion5:30 --solver gmres --restart 1 --preconditioner none --rtol 0 --max-iterations "
                  "3000 --report page.html")
                .status,
            1);
  EXPECT_THAT(read("page.html"), HasSubstr("not converged"));
  EXPECT_LT(read("page.html").size(), 40'000);
}

TEST_F(CliShowing, ProgressIsForATerminalOnly) {
  const std::string slow =
      "krylith solve gallery:diffusion5:200 --solver gmres --restart 1 --preconditioner none --max-iterations 9e9 "
      "--rtol 0";
  const Ending on_terminal =
      shell("script -qfc 'echo $$ >pid; exec " + slow + "' screen >/dev/null </dev/null &\n" +
            "until grep -qs 'iteration.*residual' screen; do kill -0 $! || exit; sleep 0.05; done\n" +
            "kill -INT $(cat pid); wait; cat screen");
  EXPECT_THAT(on_terminal.out, HasSubstr("solving: iteration"));
  EXPECT_THAT(shell(slow + " --time-limit 0.6").err, Not(HasSubstr("\r")));
}

TEST_F(CliShowing, HelpHasExamples) {
  for (const std::string command : {"solve", "info", "compare", "convert", "multiply", "bench"})
    EXPECT_THAT(shell("krylith " + command + " --help").out, HasSubstr("Examples:\n  krylith " + command));
}

TEST_F(CliShowing, AMistypedWordGetsASuggestion) {
  for (const auto& [line, meant] : {std::pair("sovle S.mtx", "solve"),
                                    {"solve S.mtx --solver GMERS", "gmres"},
                                    {"solve S.mtx --preconditioner ilu", "ilu0"},
                                    {"solve S.mtx --precond jacobi", "--preconditioner"},
                                    {"info S.mtx --device gpu", "cuda"},
                                    {"info gallery:difusion7:3", "diffusion7"}}) {
    EXPECT_THAT(shell(std::string("krylith ") + line).err, HasSubstr(std::string("did you mean '") + meant + "'?"));
  }
  EXPECT_THAT(solve("S.mtx --solver cholesky").err, Not(HasSubstr("did you mean")));
}

}  // namespace
}  // namespace krylith::test
