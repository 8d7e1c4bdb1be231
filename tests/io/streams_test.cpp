#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "scratch.hpp"

// How bytes get in and out: compression, standard streams, and writes that fail.

namespace krylith::test {
namespace {

namespace fs = std::filesystem;
using Values = std::vector<double>;
using namespace std::string_literals;

constexpr std::array compressed_names{"x.gz", "x.bz2", "x.xz", "x.zst", "x.lz4"};

Dense<double> reciprocals(int count) {
  Values values(count);
  for (int i = 0; i < count; ++i) values[i] = 1.0 / (i + 1);
  return Dense<double>::from_vector(Executor::cpu(), values);
}

/// Points a standard stream at a file while the object lives.
class Redirect {
 public:
  Redirect(int stream, const fs::path& path, int flags) : stream_(stream), saved_(dup(stream)) {
    std::fflush(stdout);
    const int file = open(path.c_str(), flags);
    dup2(file, stream);
    close(file);
  }
  ~Redirect() {
    dup2(saved_, stream_);
    close(saved_);
  }

 private:
  int stream_;
  int saved_;
};

/// Makes writes beyond a size fail, as a full disk does, while the object lives.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_DFL)) {
    getrlimit(RLIMIT_FSIZE, &saved_);
    const rlimit limit{bytes, saved_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &saved_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit saved_ = {};
};

TEST(Compression, IsWrittenByNameAndReadByContent) {
  const Scratch scratch;
  const auto x = reciprocals(20000);  // several blocks
  for (const auto& [name, signature] : {std::pair("x.mtx.gz", "\x1f\x8b"),
                                        {"x.mtx.bz2", "BZh"},
                                        {"x.mtx.xz", "\xfd\x37z"},
                                        {"x.mtx.zst", "\x28\xb5"},
                                        {"x.mtx.lz4", "\x04\x22"}}) {
    write_dense(scratch / name, x);
    EXPECT_TRUE(scratch.load(name).starts_with(signature)) << name;
    EXPECT_EQ(dense_from(scratch.load(name), "renamed.mtx").to_vector(), x.to_vector()) << name;
  }
  EXPECT_EQ(dense_from("1\n2\n", "unpacked.txt.gz").to_vector(), (Values{1, 2}));
}

TEST(Compression, JoinedStreamsAreReadInFull) {
  const Scratch scratch;
  for (const char* name : compressed_names) {
    write_dense(scratch / name, reciprocals(2));
    EXPECT_EQ(dense_from(scratch.load(name) + scratch.load(name)).to_vector(), (Values{1, 0.5, 1, 0.5})) << name;
  }
}

TEST(Compression, AFileCutShortIsRefused) {
  const Scratch scratch;
  for (const char* name : compressed_names) {
    write_dense(scratch / name, reciprocals(20));
    const std::string whole = scratch.load(name);
    for (std::size_t size = 16; size < whole.size(); ++size) {
      EXPECT_ERROR(dense_from(whole.substr(0, size)), FileError, "cut short or damaged") << name << " at " << size;
    }
  }
}

TEST(Compression, DamageNeverChangesTheNumbers) {
  const Scratch scratch;
  for (const char* name : compressed_names) {
    write_dense(scratch / name, reciprocals(20));
    // Two streams, since damage where the second begins could pass for the end.
    const std::string whole = scratch.load(name) + scratch.load(name);
    const Values expected = dense_from(whole).to_vector();
    for (std::size_t bit = 0; bit < 8 * whole.size(); bit += 7) {
      std::string damaged = whole;
      damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
      try {
        EXPECT_EQ(read_dense<double>(scratch.save("b.txt", damaged), Executor::cpu(1)).to_vector(), expected)
            << name << " at bit " << bit;
      } catch (const FileError& error) {
        EXPECT_NE(std::string(error.what()).find("b.txt"), std::string::npos);
      }
    }
  }
}

TEST(Compression, PaddingMayFollow) {
  const Scratch scratch;
  for (const char* name : {"x.gz", "x.bz2", "x.lz4"}) {
    write_dense(scratch / name, reciprocals(2));
    EXPECT_EQ(dense_from(scratch.load(name) + "\n\0\0\0\0\0"s).to_vector(), (Values{1, 0.5})) << name;
  }
}

TEST(Compression, ZstdHasAChecksumAtEveryLength) {
  const Scratch scratch;
  for (std::string text = "7"; text.size() < 100; text += '\n') {
    write_text(scratch / "x.zst", text);
    std::string bytes = scratch.load("x.zst");
    EXPECT_EQ(dense_from(bytes).to_vector(), Values{7}) << text.size();
    bytes.back() = static_cast<char>(bytes.back() ^ 1);
    EXPECT_ERROR(dense_from(bytes), FileError, "cut short or damaged") << text.size();
  }
}

TEST(Compression, WhatVersion01WroteIsRead) {
  EXPECT_EQ(dense_from("\x28\xb5\x2f\xfd\x00\x58\x21\x00\x00"s + "1\n2\n", "x.zst").to_vector(), (Values{1, 2}));
  EXPECT_EQ(dense_from("1\n2\n", "x.mtx.lz4").to_vector(), (Values{1, 2}));
}

TEST(Compression, OtherKindsAreRefusedByName) {
  const Scratch scratch;
  for (const char* name : {"x.txt.lzma", "x.mtx.Z", "x.npy.7z", "x.txt.zstd", "x.br", "x.txt.lz4.gz", "x.TXT.LZ"}) {
    EXPECT_ERROR(check_writable(scratch / name), FileError, "end its name with one of .gz") << name;
    EXPECT_ERROR(write_dense(scratch / name, reciprocals(1)), FileError, "end its name with one of .gz") << name;
  }
  EXPECT_ERROR(write_dense(scratch / "x.tbz2", reciprocals(1)), FileError, "doesn't write .tbz2");
  EXPECT_EQ(scratch.file_count(), 0);
  EXPECT_ERROR(dense_from("\x1f\x9d\x90\x31\x14"), FileError, "Unix's compress");
}

TEST(Reading, NamesWhatCannotBeRead) {
  const Scratch scratch;
  EXPECT_ERROR(InputFile{scratch / "absent.mtx"}, FileError, "absent.mtx: No such file");
  EXPECT_ERROR(InputFile{scratch / "."}, FileError, "Is a directory");
  EXPECT_ERROR(matrix_from(""), FileError, "A.mtx: the file is empty");
  EXPECT_ERROR(matrix_from(" \r\n"), FileError, "A.mtx: the file is empty");
  EXPECT_ERROR(matrix_from("\n<!DOCTYPE html>\n<html>"), FileError, "an HTML or XML page");
  EXPECT_ERROR(matrix_from("MATLAB 5.0 MAT-file"), FileError, "cut short");
  EXPECT_ERROR(matrix_from("\x7f\0\0"s), FileError, "binary data");
}

TEST(Reading, ADashIsStandardInput) {
  const Scratch scratch;
  write_dense(scratch / "b.mtx.xz", reciprocals(2));
  const Redirect input(STDIN_FILENO, scratch / "b.mtx.xz", O_RDONLY);
  const InputFile file("-");
  EXPECT_EQ(file.read_dense<double>(Executor::cpu()).to_vector(), (Values{1, 0.5}));
  EXPECT_ERROR(file.read_dense<double>(Executor::cpu()), FileError, "a second time");
  EXPECT_ERROR(InputFile{"-"}, FileError, "standard input: the file is empty");
}

TEST(Writing, StandardOutputIsAppendedToAndNeverReplaced) {
  const Scratch scratch;
  {
    const Redirect output(STDOUT_FILENO, scratch.save("log", "before\n"), O_WRONLY | O_APPEND);
    write_dense("-", reciprocals(1));
    write_dense("/dev/stdout", reciprocals(2));
  }
  EXPECT_EQ(scratch.load("log"), "before\n1\n1\n0.5\n");
}

TEST(Writing, AnyRedirectedDescriptorIsAppendedTo) {
  const Scratch scratch;
  {
    const Redirect errors(STDERR_FILENO, scratch.save("log", "before\n"), O_WRONLY | O_APPEND);
    write_dense("/dev/stderr", reciprocals(1));
  }
  const int descriptor = open((scratch / "log").c_str(), O_WRONLY | O_APPEND);
  write_dense("/dev/fd/" + std::to_string(descriptor), reciprocals(2));
  close(descriptor);
  EXPECT_EQ(scratch.load("log"), "before\n1\n1\n0.5\n");
}

TEST(Writing, AFullDiskIsAnError) {
  EXPECT_ERROR(write_dense("/dev/full", reciprocals(10)), WriteError, "/dev/full failed: No space left on device");
}

TEST(Writing, AClosedPipeIsAnErrorAndNoSignal) {
  const Scratch scratch;
  const std::filesystem::path pipe = scratch / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  std::optional<int> reader = open(pipe.c_str(), O_RDONLY | O_NONBLOCK);
  const auto hang_up = [&](const FileProgress&) { return !reader || close(*std::exchange(reader, std::nullopt)) == 0; };
  fcntl(*reader, F_SETPIPE_SZ, 1 << 20);  // so that the first piece doesn't wait to be read
  const auto earlier = std::signal(SIGPIPE, SIG_DFL);
  EXPECT_ERROR(write_dense(pipe, reciprocals(20000), {.progress = hang_up}), WriteError, "pipe failed: Broken pipe");
  std::signal(SIGPIPE, earlier);
}

TEST(Writing, LeavesTheCallersPendingSignalAlone) {
  const Scratch scratch;
  sigset_t signals;
  sigset_t earlier;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, &earlier);
  std::raise(SIGPIPE);
  write_dense(scratch / "x.mtx", reciprocals(3));
  const timespec no_wait{};
  EXPECT_EQ(sigtimedwait(&signals, nullptr, &no_wait), SIGPIPE);
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
}

TEST(Writing, AFailureLeavesTheEarlierFileWhole) {
  for (const char* name : {"x.mtx", "x.mtx.gz"}) {
    const Scratch scratch;
    write_dense(scratch / name, reciprocals(20000));
    const std::string earlier = scratch.load(name);
    for (const std::size_t room : {std::size_t{0}, earlier.size() / 2, earlier.size() - 1}) {
      const auto write_with_little_room = [&] {
        const FileSizeLimit limit(room);
        write_dense(scratch / name, reciprocals(20000));
      };
      EXPECT_ERROR(write_with_little_room(), WriteError, name + " failed: File too large"s);
      EXPECT_TRUE(scratch.load(name) == earlier);
      EXPECT_EQ(scratch.file_count(), 1);
    }
  }
}

TEST(Writing, FollowsLinksAndKeepsPermissions) {
  const Scratch scratch;
  fs::create_symlink("x.txt", scratch / "link");
  write_dense(scratch / "link", reciprocals(1));
  const auto private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(scratch / "x.txt", private_file);
  write_dense(scratch / "link", reciprocals(2));
  EXPECT_TRUE(fs::is_symlink(scratch / "link"));
  EXPECT_EQ(scratch.load("x.txt"), "1\n0.5\n");
  EXPECT_EQ(fs::status(scratch / "x.txt").permissions(), private_file);
}

TEST(Writing, APipeIsWrittenDirectly) {
  const Scratch scratch;
  ASSERT_EQ(mkfifo((scratch / "pipe").c_str(), 0600), 0);
  check_writable(scratch / "pipe");  // must not wait for a reader
  const int reader = open((scratch / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  write_dense(scratch / "pipe", reciprocals(2));
  std::string received(6, ' ');
  EXPECT_EQ(read(reader, received.data(), received.size()), 6);
  close(reader);
  EXPECT_EQ(received, "1\n0.5\n");
  EXPECT_TRUE(fs::is_fifo(scratch / "pipe"));
}

TEST(Writing, ABadPathIsReportedAlikeBeforeAndAtTheWrite) {
  const Scratch scratch;
  fs::create_symlink("loop", scratch / "loop");
  for (const auto& [path, message] : {std::pair(scratch / "absent/x.mtx", "No such file"),
                                      {scratch.save("file", "") / "x.mtx", "Not a directory"},
                                      {scratch / ".", "it is a directory"},
                                      {scratch / "loop", "symbolic links"},
                                      {scratch / std::string(300, 'x'), "too long"},
                                      {scratch / "x.rsa", "doesn't write .rsa"},
                                      {"", "name is empty"}}) {
    const fs::path& target = path;
    EXPECT_ERROR(check_writable(target), FileError, message);
    EXPECT_ERROR(write_dense(target, reciprocals(1)), FileError, message);
  }
  EXPECT_ERROR(write_matrix(scratch / "A.npy", Csr<double>::from_triplets(Executor::cpu(), 20000, 20000, {})),
               FileError, "all 20000 x 20000 values for 0 entries");
  EXPECT_EQ(scratch.file_count(), 2);
}

TEST(Writing, AReadOnlyFileIsNotReplaced) {
  if (geteuid() == 0) GTEST_SKIP() << "root may write any file";
  const Scratch scratch;
  fs::permissions(scratch.save("x.txt", "kept"), fs::perms::owner_read);
  EXPECT_ERROR(write_dense(scratch / "x.txt", reciprocals(1)), FileError, "Permission denied");
  EXPECT_EQ(scratch.load("x.txt"), "kept");
}

TEST(Writing, CheckingChangesNothing) {
  const Scratch scratch;
  check_writable(scratch / "new.mtx");
  check_writable(scratch.save("old.mtx", "kept"));
  EXPECT_EQ(scratch.file_count(), 1);
  EXPECT_EQ(scratch.load("old.mtx"), "kept");
}

}  // namespace
}  // namespace krylith::test
