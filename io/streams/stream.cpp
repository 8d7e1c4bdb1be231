#include "io/streams/stream.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>

#include "core/memory/host_capacity.hpp"

namespace krylith::detail {
namespace {

class File {
 public:
  File(const std::filesystem::path& path, std::string name, const ReadOptions& options)
      : name_(std::move(name)),
        progress_(options.progress),
        descriptor_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail();
    if (struct stat status = {}; fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  }
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(descriptor_); }

  std::size_t pull(char* buffer, std::size_t room) {
    ssize_t count = 0;
    while ((count = read(descriptor_, buffer, room)) < 0) {
      if (errno != EINTR) fail();
    }
    so_far_.bytes += count;
    if (size_ > 0) so_far_.fraction = std::min(1.0, static_cast<double>(so_far_.bytes) / static_cast<double>(size_));
    if (progress_ && !progress_(so_far_)) throw Cancelled(fmt::format("reading {} was cancelled", name_));
    return count;
  }

 private:
  [[noreturn]] void fail() const {
    throw FileError(fmt::format("can't read {}: {}", name_, std::generic_category().message(errno)));
  }

  std::string name_;
  std::function<bool(const FileProgress&)> progress_;
  int descriptor_;
  std::int64_t size_ = 0;
  FileProgress so_far_;
};

Stream from_utf16(Stream stream) {
  const std::shared_ptr<void> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  const auto input = std::make_shared<Stream>(std::move(stream));
  const auto decoded = std::make_shared<Stream>(Stream::of_bytes("", ""));
  return {input->name(), [=](char* buffer, std::size_t room) {
            if (decoded->peek(1).empty()) {
              std::string wide;
              std::size_t in_left = input->append_to(wide, stream_block);
              std::string narrow(2 * wide.size(), '\0');
              std::size_t out_left = narrow.size();
              char* in = wide.data();
              char* out = narrow.data();
              iconv(converter.get(), &in, &in_left, &out, &out_left);
              if (in_left > 0 && in == wide.data()) input->fail("it can't be decoded as UTF-16; save it as UTF-8");
              input->put_back({in, in_left});
              decoded->put_back({narrow.data(), out});
            }
            return decoded->read(buffer, room);
          }};
}

std::string flag_for(std::string_view option) {
  std::string flag = fmt::format("--{}", option);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

}  // namespace

Stream Stream::of_bytes(std::string name, std::string bytes) {
  Stream stream(std::move(name), [](char*, std::size_t) { return 0; });
  stream.ahead_ = std::move(bytes);
  return stream;
}

Stream Stream::of_file(const std::filesystem::path& path, const ReadOptions& options) {
  const std::string name = path == "-" ? "standard input" : path.string();
  return {name, std::bind_front(&File::pull, std::make_shared<File>(path, name, options))};
}

std::size_t Stream::read(char* buffer, std::size_t count) {
  std::size_t done = ahead_.copy(buffer, count, taken_);
  taken_ += done;
  while (done < count && !has_ended_) {
    const std::size_t pulled = pull_(buffer + done, count - done);
    has_ended_ = pulled == 0;
    done += pulled;
  }
  return done;
}

std::size_t Stream::append_to(std::string& bytes, std::size_t count) {
  const std::size_t before = bytes.size();
  bytes.resize(before + count);
  bytes.resize(before + read(bytes.data() + before, count));
  return bytes.size() - before;
}

std::string_view Stream::peek(std::size_t count) {
  if (ahead_.size() - taken_ < count) {
    std::string front;
    append_to(front, count);
    put_back(front);
  }
  return std::string_view(ahead_).substr(taken_, count);
}

void Stream::put_back(std::string_view bytes) {
  if (bytes.size() > taken_) {
    ahead_.replace(0, std::exchange(taken_, 0), bytes);
  } else {
    taken_ -= bytes.size();
    bytes.copy(ahead_.data() + taken_, bytes.size());
  }
}

std::string Stream::read_all() {
  std::string bytes;
  while (append_to(bytes, stream_block) > 0) check_host_capacity(name_, 2 * static_cast<double>(bytes.size()));
  return bytes;
}

void fail_at(std::string_view location, std::string_view cause) {
  throw FileError(fmt::format("{}: {}", location, cause));
}

void refuse_bytes(std::string_view file, std::int64_t limit) {
  fail_at(file,
          fmt::format("it holds more than the limit of {} bytes; {}", limit, how_to_raise("max_decompressed_bytes")));
}

Stream limited(Stream stream, const ReadOptions& options) {
  const auto input = std::make_shared<Stream>(std::move(stream));
  return {input->name(), [input, most = options.max_decompressed_bytes, total = std::int64_t{0}](
                             char* buffer, std::size_t room) mutable {
            const std::size_t count = input->read(buffer, std::min<std::size_t>(room - 1, most - total) + 1);
            total += static_cast<std::int64_t>(count);
            if (total <= most) return count;
            refuse_bytes(input->name(), most);
          }};
}

Stream as_text(Stream stream) {
  if (stream.peek(2) == "\xFF\xFE" || stream.peek(2) == "\xFE\xFF") return from_utf16(std::move(stream));
  if (std::string mark; stream.peek(3) == "\xEF\xBB\xBF") stream.append_to(mark, 3);
  return stream;
}

std::string how_to_raise(std::string_view option) {
  return fmt::format("if that is right, raise {}, or in C++ ReadOptions::{}", flag_for(option), option);
}

std::string how_to_pass(std::string_view option, std::string_view values) {
  return fmt::format("pass {} {}, or in a program the option {}", flag_for(option), values, option);
}

}  // namespace krylith::detail
