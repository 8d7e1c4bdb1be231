#include <gtest/gtest.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/cpu/memory_budget.hpp"
#include "core/cpu/memory_limits.hpp"
#include "io/scratch.hpp"
#include "krylith/krylith.hpp"
#include "support/errors.hpp"

namespace krylith::test {
namespace {

/// A machine's /proc and cgroups, with 8 GB of which 1 GB is held.
class MemoryLimit : public testing::Test {
 protected:
  MemoryLimit() { write("proc/meminfo", "MemTotal: 7812500 kB\nAnonPages: 976562.5 kB\nCached: 5000000 kB\n"); }
  ~MemoryLimit() override { detail::cpu::read_limits_under("/"); }

  void write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    root_.save(name, text);
  }

  void join_version_2(const std::string& path) const {
    write("proc/self/cgroup", "0::" + path + "\n");
    write("proc/self/mountinfo",
          "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
          "30 22 0:26 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw,memory_recursiveprot\n");
  }

  /// Version 2 is mounted too, as systemd does, but has no memory controller.
  void join_version_1(const std::string& path, const std::string& mounted_part) const {
    write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:" + path + "\n0::/\n");
    write("proc/self/mountinfo",
          "29 22 0:25 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
          "30 22 0:26 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
          "31 22 0:27 " +
              mounted_part + " /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n");
  }

  void expect_limits(double capacity, double free) const {
    const detail::cpu::MemoryLimits limits = detail::cpu::read_memory_limits(root_ / "");
    EXPECT_EQ(limits.capacity, capacity);
    EXPECT_EQ(limits.free, free);
    EXPECT_EQ(limits.is_set_by_cgroup, capacity < 8e9);
  }

  /// From now on the library finds itself in a container of 1 GB, with so much left.
  void leave_megabytes(std::int64_t left) const {
    join_version_2("/");
    write("sys/fs/cgroup/memory.max", "1000000000\n");
    write("sys/fs/cgroup/memory.stat", "anon " + std::to_string((1000 - left) * 1'000'000) + "\n");
    detail::cpu::read_limits_under(root_ / "");
  }

  const Executor exec = Executor::cpu();
  const std::string naming_the_limit = "(its cgroup) is 1 GB";

 private:
  Scratch root_;
};

TEST_F(MemoryLimit, IsTheMachinesWithoutALowerOne) {
  expect_limits(8e9, 7e9);
  join_version_2("/job");
  write("sys/fs/cgroup/job/memory.max", "max\n");
  expect_limits(8e9, 7e9);
  join_version_1("/job", "/");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
  expect_limits(8e9, 7e9);
}

TEST_F(MemoryLimit, IsTheTightestOfNestedCgroupsOfVersion2) {
  join_version_2("/pod/container/task");
  write("sys/fs/cgroup/pod/memory.max", "4000\n");
  write("sys/fs/cgroup/pod/memory.stat", "anon 3000\nfile 900\nshmem 500\n");
  write("sys/fs/cgroup/pod/container/memory.max", "2000\n");
  write("sys/fs/cgroup/pod/container/memory.stat", "anon 100\nfile 900\n");
  write("sys/fs/cgroup/pod/container/task/memory.max", "max\n");
  expect_limits(2000, 500);
}

TEST_F(MemoryLimit, IsTheTightestOfNestedCgroupsOfVersion1) {
  join_version_1("/job/step", "/");
  write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "3000\n");
  write("sys/fs/cgroup/memory/job/memory.stat", "rss 0\ntotal_cache 1900\ntotal_rss 1000\n");
  write("sys/fs/cgroup/memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
  expect_limits(3000, 2000);
}

TEST_F(MemoryLimit, IsFoundWhereOnlyTheContainersOwnCgroupIsMounted) {
  join_version_1("/docker/1f3a", "/docker/1f3a");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  expect_limits(5000, 5000);
  write("sys/fs/cgroup/memory/memory.stat", "hierarchical_memory_limit 4000\ntotal_rss 1000\n");
  expect_limits(4000, 3000);
}

TEST_F(MemoryLimit, CountsArraysThatAreNotYetTouched) {
  leave_megabytes(130);
  const auto forty_megabytes = [&] { return Array<double>::uninitialized(exec, 5'000'000); };
  std::vector arrays{forty_megabytes(), forty_megabytes()};
  EXPECT_ERROR(forty_megabytes(), OutOfMemory, naming_the_limit);
  arrays.pop_back();
  EXPECT_NO_THROW(forty_megabytes());
}

TEST_F(MemoryLimit, CountsTheLibrarysStandardContainers) {
  const auto x = Dense<double>::zeros(exec, 5'000'000);
  leave_megabytes(50);
  EXPECT_ERROR(x.to_vector(), OutOfMemory, naming_the_limit);
  leave_megabytes(100);
  EXPECT_EQ(x.to_vector().size(), 5'000'000);
}

TEST_F(MemoryLimit, RefusesAMatrixBeyondIt) {
  leave_megabytes(1000);
  EXPECT_ERROR(gallery<double>("diffusion7", 250, exec), OutOfMemory, naming_the_limit);
}

TEST_F(MemoryLimit, CountsAFilesEntriesButNotTwice) {
  const Scratch scratch;
  const auto A = gallery<double>("diffusion7", 50, exec);
  write_matrix(scratch / "A.mtx", A);
  const auto read = [&] { return read_matrix<double>(scratch / "A.mtx", Executor::cpu(1)); };
  leave_megabytes(10);
  EXPECT_ERROR(read(), OutOfMemory, "while reading");
  // Beyond the reserve of 24 MB, that is less than the 11 MB of A, which take the place of its unsorted entries.
  leave_megabytes(32);
  EXPECT_EQ(read().nnz(), A.nnz());
}

TEST_F(MemoryLimit, RefusesASolveThatDoesNotFitAndAllowsALeanerOne) {
  const auto A = gallery<double>("diffusion7", 30, exec);
  const auto b = Dense<double>::filled(exec, A.rows(), 1);
  const auto x = Dense<double>::zeros(exec, A.rows());
  leave_megabytes(60);
  EXPECT_ERROR(solve(A, b, x, {.solver = "gmres", .preconditioner = "jacobi", .restart = 400}), OutOfMemory,
               naming_the_limit);
  EXPECT_TRUE(solve(A, b, x, {.solver = "cg", .preconditioner = "jacobi"}).converged());
}

}  // namespace
}  // namespace krylith::test
