#include "core/cpu/memory_limits.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <iterator>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace krylith::detail::cpu {
namespace {

namespace fs = std::filesystem;

/// A file whose lines each begin with a name and a number. A missing file has none.
class Statistics {
 public:
  explicit Statistics(const fs::path& path) {
    std::ifstream file(path);
    for (std::string name, rest; file >> name && std::getline(file, rest);)
      values_[name] = std::strtod(rest.c_str(), nullptr);
  }

  double value_or(const char* name, double otherwise) const {
    const auto found = values_.find(name);
    return found != values_.end() ? found->second : otherwise;
  }

  double sum(std::initializer_list<const char*> names) const {
    double total = 0;
    for (const char* name : names) total += value_or(name, 0);
    return total;
  }

 private:
  std::map<std::string, double> values_;
};

/// Infinite if the file is missing or says "max".
double limit_in(const fs::path& path) {
  double bytes = 0;
  return std::ifstream(path) >> bytes ? bytes : HUGE_VAL;
}

bool lists_memory(const std::string& options) { return ("," + options + ",").find(",memory,") != std::string::npos; }

struct Cgroup {
  int version;
  fs::path path;
};

/// Lines are "id:controllers:path". Where both versions are mounted, memory belongs to the first if that lists it.
std::optional<Cgroup> own_cgroup(const fs::path& root) {
  std::optional<Cgroup> unified;
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(file, id, ':') && std::getline(file, controllers, ':') && std::getline(file, path);) {
    if (lists_memory(controllers)) return Cgroup{1, path};
    if (id == "0") unified = {2, path};
  }
  return unified;
}

/// The folders of a cgroup and of those above it, as far as they are mounted. A container sees only its own part.
std::vector<fs::path> folders_of(const Cgroup& cgroup, const fs::path& root) {
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (line.find(cgroup.version == 1 ? " - cgroup " : " - cgroup2 ") == std::string::npos) continue;
    std::istringstream words(line);
    const std::vector<std::string> fields(std::istream_iterator<std::string>(words), {});
    if (fields.size() < 5 || (cgroup.version == 1 && !lists_memory(fields.back()))) continue;
    const fs::path within = cgroup.path.lexically_relative(fields[3]);
    if (within.empty() || *within.begin() == "..") continue;

    std::vector folders{root / fs::path(fields[4]).relative_path()};
    for (const fs::path& name : within) {
      if (name != ".") folders.push_back(folders.back() / name);
    }
    return folders;
  }
  return {};
}

MemoryLimits limits_of_machine(const fs::path& root) {
  const Statistics kilobytes(root / "proc/meminfo");
  const double pages = static_cast<double>(sysconf(_SC_PHYS_PAGES));
  const double capacity = 1024 * kilobytes.value_or("MemTotal:", pages * getpagesize() / 1024);
  const double held = 1024 * kilobytes.sum({"AnonPages:", "Shmem:", "PageTables:", "SUnreclaim:"});
  return {.capacity = capacity, .free = capacity - held + 1024 * kilobytes.sum({"SwapFree:"})};
}

}  // namespace

MemoryLimits read_memory_limits(const fs::path& root) {
  MemoryLimits limits = limits_of_machine(root);
  const double physical = limits.capacity;
  const auto count = [&](double limit, double held) {
    if (limit >= physical) return;
    limits = {std::min(limits.capacity, limit), std::min(limits.free, limit - held), true};
  };

  const std::optional<Cgroup> cgroup = own_cgroup(root);
  if (!cgroup) return limits;
  for (const fs::path& folder : folders_of(*cgroup, root)) {
    if (cgroup->version == 1) {
      const Statistics bytes(folder / "memory.stat");
      // The hierarchical limit also covers the cgroups that aren't mounted.
      count(std::min(limit_in(folder / "memory.limit_in_bytes"), bytes.value_or("hierarchical_memory_limit", HUGE_VAL)),
            bytes.sum({"total_rss", "total_shmem"}));
    } else if (const double limit = limit_in(folder / "memory.max"); limit < physical) {
      count(limit, Statistics(folder / "memory.stat").sum({"anon", "shmem", "pagetables", "slab_unreclaimable"}));
    }
  }
  return limits;
}

}  // namespace krylith::detail::cpu
