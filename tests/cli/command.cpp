#include "cli/command.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "krylith/io.hpp"

namespace krylith::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

Json value(const std::string& out, const std::string& key) {
  return Json::parse(out).at(Json::json_pointer("/" + key));
}

/// Found from this program's own place, so that a build folder can be copied to another machine.
fs::path program_folder() { return fs::read_symlink("/proc/self/exe").parent_path() / "../bin"; }

}  // namespace

double Ending::number(const std::string& key) const { return value(out, key); }
std::string Ending::text(const std::string& key) const { return value(out, key); }
bool Ending::flag(const std::string& key) const { return value(out, key); }
bool Ending::has(const std::string& key) const { return Json::parse(out).contains(Json::json_pointer("/" + key)); }

Command::Command() : folder_(fs::temp_directory_path() / ("krylith-cli-" + std::to_string(getpid()))) {
  fs::create_directory(folder_);
  write("S.mtx", "%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 4\n2 1 1\n2 2 3\n3 2 1\n3 3 2\n");
  write("N.mtx",
        "%%MatrixMarket matrix coordinate real general\n3 3 7\n1 1 4\n1 2 1\n2 1 2\n2 2 5\n2 3 1\n3 2 3\n3 3 6\n");
  write("bS.txt", "6\n10\n8\n");
  write("bN.txt", "6\n15\n24\n");
}

Command::~Command() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

Ending Command::shell(const std::string& line) const {
  write("script", "PATH='" + program_folder().string() + "':$PATH\n" + line + "\n");
  const std::string command = "cd '" + folder_.string() + "' && bash script </dev/null >stdout 2>stderr";
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor): the shell is the point
  return {WEXITSTATUS(status), read("stdout"), read("stderr")};
}

Ending Command::interrupt(const std::string& arguments, const std::string& ready, const std::string& signal) const {
  return shell("krylith " + arguments + " &\n" +                                   //
               "until " + ready + "; do kill -0 $! || exit; sleep 0.01; done\n" +  //
               "kill -" + signal + " $!; wait $!");
}

void Command::write(const std::string& name, const std::string& content) const { std::ofstream(path(name)) << content; }

std::string Command::read(const std::string& name) const {
  return (std::ostringstream() << std::ifstream(path(name)).rdbuf()).str();
}

std::vector<double> Command::entries(const std::string& name) const {
  return read_dense<double>(path(name), Executor::cpu()).to_vector();
}

}  // namespace krylith::test
