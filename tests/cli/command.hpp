#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

namespace krylith::test {

/// How a run of the real program ended.
struct Ending {
  int status;
  std::string out;
  std::string err;

  /// A value, by its JSON pointer less the first slash. Throws unless `out` is exactly one object with that value.
  double number(const std::string& key) const;
  std::string text(const std::string& key) const;
  bool flag(const std::string& key) const;
  bool has(const std::string& key) const;
};

/// Runs the shell in a scratch folder, with the `krylith` of this build on the PATH. The folder starts with
/// S.mtx = [4 1 0; 1 3 1; 0 1 2], N.mtx = [4 1 0; 2 5 1; 0 3 6], and bS.txt and bN.txt, for which x = (1, 2, 3).
class Command : public testing::Test {
 protected:
  Command();
  ~Command() override;

  Ending shell(const std::string& line) const;
  Ending solve(const std::string& arguments) const { return shell("krylith solve " + arguments); }

  /// Sends a signal once `ready`, a shell command, has succeeded.
  Ending interrupt(const std::string& arguments, const std::string& ready, const std::string& signal = "INT") const;

  std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& content) const;
  std::string read(const std::string& name) const;

  /// The entries of a dense file, column after column.
  std::vector<double> entries(const std::string& name) const;

 private:
  std::filesystem::path folder_;
};

inline auto near(const std::vector<double>& expected, double tolerance = 1e-9) {
  return testing::Pointwise(testing::DoubleNear(tolerance), expected);
}

}  // namespace krylith::test
