#include "options.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "krylith/mpi.hpp"
#include "objects.hpp"

namespace krylith::petsc {
namespace {

std::optional<Executor> chosen_executor;

std::string flag_for(std::string name) {
  std::ranges::replace(name, '.', '_');
  return "-krylith_" + name;
}

// PETSc's macros look for the items under this name.
void read_option(PetscOptionItems* PetscOptionsObject, const OptionInfo& option, SolveOptions& options) {
  const std::string flag = flag_for(option.name);
  PetscBool is_set = PETSC_FALSE;
  if (option.type == "flag") {
    auto value = static_cast<PetscBool>(option.value == "true");
    check(PetscOptionsBool(flag.c_str(), option.help.c_str(), nullptr, value, &value, &is_set));
    if (is_set) set_option(options, option.name, value ? "true" : "false");
  } else {
    std::array<char, 256> value = {};
    check(PetscOptionsString(flag.c_str(), option.help.c_str(), nullptr, option.value.c_str(), value.data(),
                             value.size(), &is_set));
    if (is_set) set_option(options, option.name, value.data());
  }
}

}  // namespace

void choose_executor() {
  const std::array devices = {"auto", "cpu", "cuda"};
  PetscInt device = 0;
  check(PetscOptionsGetEList(nullptr, nullptr, "-krylith_device", devices.data(), devices.size(), &device, nullptr));
  const std::string_view name = devices[device];
  chosen_executor = name == "cpu" ? mpi::cpu_executor(PETSC_COMM_WORLD) : mpi::best_executor(PETSC_COMM_WORLD);
  if (name == "cuda" && !chosen_executor->is_gpu())
    throw InvalidArgument("-krylith_device is cuda, but a rank has no GPU that this build can use");
  check(PetscRegisterFinalize([]() -> PetscErrorCode {
    chosen_executor.reset();
    return 0;
  }));
}

const Executor& executor() { return chosen_executor.value(); }

bool read_options(PetscOptionItems* items, SolveOptions& options) {
  const std::vector<OptionInfo> before = list_options(options);
  for (const OptionInfo& option : before) read_option(items, option, options);
  check_options(options);
  return !std::ranges::equal(before, list_options(options), {}, &OptionInfo::value, &OptionInfo::value);
}

void view(PetscViewer viewer, const SolveOptions& options, const std::string& text) {
  PetscBool is_text = PETSC_FALSE;
  check(PetscObjectTypeCompare(header(viewer), PETSCVIEWERASCII, &is_text));
  if (!is_text) return;
  std::stringstream lines;
  lines << "Krylith on " << executor().name() << '\n';
  for (const OptionInfo& option : changed_options(options))
    lines << flag_for(option.name) << ' ' << option.value << '\n';
  lines << text;
  for (std::string line; std::getline(lines, line);) check(PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str()));
}

}  // namespace krylith::petsc
