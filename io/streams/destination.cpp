#include "io/streams/destination.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <optional>
#include <system_error>
#include <utility>

#include "krylith/error.hpp"

namespace krylith::detail {
namespace {

namespace fs = std::filesystem;

std::string last_error() { return std::generic_category().message(errno); }

[[noreturn]] void fail_to_open(const fs::path& path, std::string_view cause) {
  throw FileError(fmt::format("can't write {}: {}", path.native(), cause));
}

/// The process's own descriptor that `path` names, as /dev/fd/N does, or a standard stream by any name. Renaming over
/// the file that it is redirected to would lose what else is written there.
std::optional<int> descriptor_named(const fs::path& path) {
  if (path == "-") return STDOUT_FILENO;
  struct stat named = {};
  if (stat(path.c_str(), &named) != 0) return std::nullopt;
  if (std::error_code missing; fs::is_symlink(path) && fs::equivalent(path.parent_path(), "/dev/fd", missing))
    return std::stoi(path.filename());
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat stream = {};
    if (fstat(descriptor, &stream) == 0 && named.st_dev == stream.st_dev && named.st_ino == stream.st_ino)
      return descriptor;
  }
  return std::nullopt;
}

/// What is at `path` now. Throws if that may not be written: a rename wouldn't notice a read-only file.
fs::file_status inspect(const fs::path& path) {
  if (path.empty()) throw FileError("can't write a file whose name is empty");
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found) return status;
  if (error) fail_to_open(path, error.message());
  if (fs::is_directory(status)) fail_to_open(path, "it is a directory; name a file inside it");
  if (access(path.c_str(), W_OK) != 0) fail_to_open(path, last_error());
  return status;
}

/// Unlike fs::canonical, this also follows a link to a file that doesn't exist yet.
fs::path follow_links(fs::path path) {
  std::error_code not_a_link;
  for (fs::path link; link = fs::read_symlink(path, not_a_link), !not_a_link;) path = path.parent_path() / link;
  return path;
}

/// A write to a closed pipe, or past a limit on file sizes, raises a signal that would end the caller's process.
/// While this lives, such a write on this thread only fails.
class WriteSignalsDropped {
 public:
  WriteSignalsDropped() {
    sigemptyset(&signals_);
    for (const int signal : {SIGPIPE, SIGXFSZ}) sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, &callers_mask_);
    sigset_t callers_own;
    sigpending(&callers_own);
    for (const int signal : {SIGPIPE, SIGXFSZ}) {
      if (sigismember(&callers_own, signal) == 1) sigdelset(&signals_, signal);
    }
  }
  WriteSignalsDropped(const WriteSignalsDropped&) = delete;
  WriteSignalsDropped& operator=(const WriteSignalsDropped&) = delete;

  ~WriteSignalsDropped() {
    const timespec no_wait{};
    sigtimedwait(&signals_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &callers_mask_, nullptr);
  }

 private:
  sigset_t signals_{};
  sigset_t callers_mask_{};
};

}  // namespace

Destination::Destination(fs::path path) : path_(std::move(path)) {
  if (const std::optional<int> own = descriptor_named(path_)) {
    std::fflush(stdout);
    descriptor_ = fcntl(*own, F_DUPFD_CLOEXEC, 0);
  } else if (const fs::file_status status = inspect(path_); fs::is_other(status)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    open_temporary();
    if (fs::exists(status)) fchmod(descriptor_, static_cast<mode_t>(status.permissions()));
  }
  if (descriptor_ < 0) fail_to_open(path_, last_error());
}

void Destination::open_temporary() {
  target_ = follow_links(path_);
  const fs::path directory = target_.has_parent_path() ? target_.parent_path() : ".";
  // mkstemp would ignore the umask.
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    temporary_ = directory / fmt::format(".krylith-{}-{}.tmp", getpid(), attempt);
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) {
      fail_to_open(path_, fmt::format("no file can be created in {}: {}", directory.native(), last_error()));
    }
  }
}

Destination::~Destination() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Destination::check(const fs::path& path) {
  // Opening a pipe would wait for its reader, and closing it would end that reader's input.
  if (descriptor_named(path) || fs::is_other(inspect(path))) return;
  const Destination trial(path);
}

void Destination::write(std::string_view bytes) const {
  const WriteSignalsDropped dropped;
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(last_error());
    if (written > 0) bytes.remove_prefix(written);
  }
}

void Destination::commit() {
  // Without fsync, a crash could leave the new name on data that never reached the disk.
  if (!temporary_.empty() && fsync(descriptor_) != 0) fail(last_error());
  if (close(std::exchange(descriptor_, -1)) != 0) fail(last_error());
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail(last_error());
  temporary_.clear();
}

void Destination::fail(std::string_view cause) const {
  throw WriteError(fmt::format("writing {} failed: {}", path_.native(), cause));
}

}  // namespace krylith::detail
