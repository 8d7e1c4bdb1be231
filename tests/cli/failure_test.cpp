#include <csignal>

#include "cli/command.hpp"

namespace krylith::test {
namespace {

using testing::HasSubstr;

class CliFailure : public Command {
 protected:
  /// The cause must reach standard error, and with --json also the one object on standard output.
  void expect_failure(int status, const std::string& arguments, const std::string& cause) const {
    SCOPED_TRACE(arguments);
    const Ending run = shell("krylith " + arguments + " --json");
    EXPECT_EQ(run.status, status);
    EXPECT_THAT(run.err, HasSubstr(cause));
    EXPECT_THAT(run.text("error"), HasSubstr(cause));
  }

  /// A solve that would take days.
  const std::string endless = "gallery:diffusion5:300 --solver gmres --restart 1 --max-iterations 9000000000 --rtol 0";
};

TEST_F(CliFailure, UnknownWordsAreBadUsage) {
  expect_failure(2, "", "no command");
  expect_failure(2, "slove S.mtx", "no command 'slove'");
  expect_failure(2, "solve", "MATRIX");
  expect_failure(2, "solve S.mtx -o", "'--json' is not a file name");
  expect_failure(2, "solve S.mtx --tolerance 1", "--tolerance");
  expect_failure(2, "solve S.mtx bS.txt bN.txt", "bN.txt");
  expect_failure(2, "solve S.mtx --solver sor", "'sor' is not available; choose from auto, cg");
  for (const std::string flag : {"--preconditioner", "--format", "--kernel", "--precision", "--device"}) {
    expect_failure(2, "solve S.mtx " + flag + " best", flag + ": 'best'");
  }
}

TEST_F(CliFailure, ImpossibleNumbersAreBadUsage) {
  for (const std::string flag :
       {"--rtol", "--atol", "--time-limit", "--max-iterations", "--restart", "--repeat", "--threads"}) {
    for (const char* value : {" -1", " nan", " 1,5", " ''"}) expect_failure(2, "solve S.mtx " + flag + value, flag);
  }
  expect_failure(2, "solve S.mtx --restart 0", "--restart: restart is 0, but must be at least 1");
  expect_failure(2, "solve S.mtx --restart 2.5", "must be a whole number");
  expect_failure(2, "solve S.mtx --rtol inf", "must be finite");
  expect_failure(2, "solve absent.mtx --shadow-vectors 9", "must be 1 to 8");
  for (const char* flags : {"--repeat 0", "--threads 0", "--threads 1000000"}) {
    expect_failure(2, std::string("solve S.mtx ") + flags, "is not");
  }
}

TEST_F(CliFailure, ABadSettingIsFoundBeforeAnyFileIsRead) {
  const std::string set = "solve absent.mtx --set ";
  expect_failure(2, set + "amg.strenght=0.5",
                 "--set: there is no option named 'amg.strenght'; did you mean 'amg.strength'?");
  expect_failure(2, set + "fill_limit=3", "did you mean 'factor.fill_limit'?");
  expect_failure(2, set + "colour=red", "no option named 'colour' (krylith options lists them)");
  expect_failure(2, set + "amg.smoother=chebychev", "did you mean 'chebyshev'?");
  expect_failure(2, set + "schwarz.overlap=-1", "schwarz.overlap is -1, but must be");
  expect_failure(2, set + "pack=", "must be true or false");
  expect_failure(2, set + "pack", "'pack' is not NAME=VALUE");
  expect_failure(2, set + "history=false --history h.csv", "drop one");
  expect_failure(2, set + "null_space=constant --null-space bS.txt", "given twice");
}

TEST_F(CliFailure, WithoutJsonStandardOutputStaysEmpty) {
  const Ending run = solve("S.mtx --quiet --rtol -1");
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, HasSubstr("--rtol"));
}

TEST_F(CliFailure, AMissingGpuIsAnError) {
  expect_failure(2, "solve S.mtx --device cuda:99", "there is no cuda:99");
  expect_failure(2, "solve S.mtx --device cuda:", "cuda:N");
  expect_failure(2, "solve S.mtx --device cpu --kernel cusparse", "GPU");
  EXPECT_EQ(shell("CUDA_VISIBLE_DEVICES=-1 krylith solve S.mtx --device cuda").status, 2);
}

TEST_F(CliFailure, BadInputIsNamed) {
  write("bad.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n0 2 1\n");
  write("wide.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 1 1\n");
  write("short.txt", "1\n2\n");
  write("two.txt", "1 1\n2 2\n3 3\n");
  expect_failure(2, "solve absent.mtx", "absent.mtx");
  expect_failure(2, "solve bad.mtx", "bad.mtx");
  expect_failure(2, "solve wide.mtx --solver gmres", "2 x 3, but gmres needs a square matrix");
  expect_failure(2, "solve wide.mtx bS.txt", "bS.txt is 3 x 1");
  expect_failure(2, "solve S.mtx short.txt", "short.txt is 2 x 1");
  expect_failure(2, "solve S.mtx --guess short.txt", "short.txt is 2 x 1");
  expect_failure(2, "solve S.mtx bS.txt --guess two.txt", "two.txt is 3 x 2");
  expect_failure(2, "solve S.mtx --null-space short.txt", "short.txt is 2 x 1");
  expect_failure(2, "solve S.mtx --null-space constant", "A doesn't take null_space to zero");
  expect_failure(2, "solve S.mtx ''", "RHS");
  expect_failure(2, "solve - -", "standard input");
  expect_failure(2, "solve gallery:diffusion7", "gallery:NAME:SIZE");
  expect_failure(2, "solve gallery:diffusion7:1e2", "gallery:NAME:SIZE");
  expect_failure(2, "solve gallery:hilbert:5", "diffusion7");
}

TEST_F(CliFailure, NamesThatAreNotUtf8KeepTheJsonValid) {
  const Ending run = solve("caf\xe9.mtx --json");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.text("error"), HasSubstr("caf\xef\xbf\xbd"));
}

TEST_F(CliFailure, AnUnwritablePathIsFoundBeforeTheSolve) {
  for (const char* flag : {" -o", " --history", " --report"}) {
    expect_failure(2, "solve " + endless + flag + " absent/x.txt", "absent/x.txt");
    expect_failure(2, "solve " + endless + flag + " S.mtx/x.txt", "S.mtx/x.txt");
  }
}

TEST_F(CliFailure, NoFileIsLost) {
  const std::string matrix = read("S.mtx");
  shell("ln -s S.mtx link.mtx");
  expect_failure(2, "solve S.mtx -o link.mtx", "would overwrite S.mtx");
  expect_failure(2, "solve S.mtx bS.txt --history ./bS.txt", "would overwrite bS.txt");
  expect_failure(2, "solve S.mtx --null-space bS.txt -o bS.txt", "would overwrite bS.txt");
  expect_failure(2, "solve S.mtx -o x.txt --history x.txt", "would overwrite x.txt");
  expect_failure(2, "solve absent.mtx -o S.mtx --history h.csv", "absent.mtx");
  EXPECT_EQ(read("S.mtx"), matrix);
  EXPECT_FALSE(exists(path("h.csv")));
}

TEST_F(CliFailure, AFailedWriteIsStatus3) {
  for (const char* flag : {"-o", "--history", "--report"}) {
    // A limit of 1 KiB on the size of files stands in for a full disk.
    write("big.txt", "kept");
    const Ending run =
        shell(std::string("ulimit -f 1; krylith solve gallery:diffusion5:30 --json ") + flag + " big.txt");
    EXPECT_EQ(run.status, 3) << flag;
    EXPECT_THAT(run.text("error"), HasSubstr("big.txt"));
    EXPECT_EQ(read("big.txt"), "kept");
  }
  const Ending run = solve("S.mtx --json >/dev/full");
  EXPECT_EQ(run.status, 3);
  EXPECT_THAT(run.err, HasSubstr("standard output"));
}

TEST_F(CliFailure, NotConvergingIsStatus1AndStillWritesX) {
  write("D.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n2 2 2\n");
  write("ones.txt", "1\n1\n");
  const Ending run = solve("D.mtx ones.txt --solver gmres --preconditioner none --max-iterations 1 -o x.txt --json");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.text("status"), "iteration_limit");
  EXPECT_FALSE(run.flag("converged"));
  EXPECT_NEAR(run.number("relative_residual"), 0.316228, 1e-6);
  EXPECT_NE(run.text("diagnosis"), "");
  EXPECT_THAT(run.err, HasSubstr(run.text("diagnosis")));
  EXPECT_THAT(entries("x.txt"), near({0.6, 0.6}));
}

TEST_F(CliFailure, TheTimeLimitIsStatus1) {
  const Ending run = solve(endless + " --time-limit 0.01 --json");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.text("status"), "time_limit");
}

TEST_F(CliFailure, CtrlCWritesTheBestX) {
  const Ending run = interrupt("solve " + endless + " --repeat 9 -o x.txt --json", "grep -q 'b = A x' stderr");
  EXPECT_EQ(run.status, 130);
  EXPECT_EQ(run.text("status"), "cancelled");
  const Ending check = solve("gallery:diffusion5:300 --guess x.txt --max-iterations 0 --json");
  EXPECT_EQ(check.number("relative_residual"), run.number("relative_residual"));
}

TEST_F(CliFailure, SigtermAndALostTerminalWriteTheBestXToo) {
  const auto inherited = std::signal(SIGHUP, SIG_DFL);  // the tests may run under nohup
  for (const std::string signal : {"TERM", "HUP"}) {
    const Ending run =
        interrupt("solve " + endless + " -o " + signal + ".txt --json", "grep -q 'b = A x' stderr", signal);
    EXPECT_EQ(run.status, 130);
    const Ending check = solve("gallery:diffusion5:300 --guess " + signal + ".txt --max-iterations 0 --json");
    EXPECT_EQ(check.number("relative_residual"), run.number("relative_residual"));
  }
  std::signal(SIGHUP, inherited);
}

TEST_F(CliFailure, ALostTerminalIsIgnoredUnderNohup) {
  const Ending run = shell(
      "mkfifo pipe; nohup krylith solve pipe --json & exec 3>pipe; kill -HUP $!; cat S.mtx >&3; exec 3>&-; wait $!");
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST_F(CliFailure, CtrlCWhileReadingEndsAtOnce) {
  shell("mkfifo pipe");
  // Opening the pipe returns once krylith has opened its other end.
  const Ending run = interrupt("solve pipe -o x.txt --json", "exec 3>pipe");
  EXPECT_EQ(run.status, 130);
  EXPECT_THAT(run.text("error"), HasSubstr("interrupted"));
  EXPECT_FALSE(exists(path("x.txt")));
}

}  // namespace
}  // namespace krylith::test
