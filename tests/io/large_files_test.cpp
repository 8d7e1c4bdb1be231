#include "packers.hpp"
#include "scratch.hpp"

// Files of many blocks, which threads share, and the limits on them.

namespace krylith::test {
namespace {

constexpr int long_order = 50'000;

/// Entry k is at (k, 7k mod order) and has the value k / 8. They are in a scattered order, one on each line from the
/// third.
std::string long_file(const std::string& line_end = "\n", int stated = long_order) {
  const std::string order = std::to_string(long_order);
  std::string text = "%%MatrixMarket matrix coordinate real general" + line_end + order + " " + order + " " +
                     std::to_string(stated) + line_end;
  for (int line = 0; line < long_order; ++line) {
    const int k = line * 31 % long_order;
    text +=
        std::to_string(k + 1) + " " + std::to_string(7 * k % long_order + 1) + " " + std::to_string(k / 8.0) + line_end;
  }
  return text;
}

TEST(LargeFiles, GiveTheSameMatrixOnAnyThreadsWithAnyLineEnds) {
  const Scratch scratch;
  std::vector<std::int32_t> columns(long_order);
  std::vector<double> values(long_order);
  for (int k = 0; k < long_order; ++k) {
    columns[k] = 7 * k % long_order;
    values[k] = k / 8.0;
  }
  for (const auto& [threads, line_end] : {std::pair(1, "\n"), {3, "\r\n"}, {8, "\r"}}) {
    const auto A = read_matrix<double>(scratch.save("A.mtx", long_file(line_end)), Executor::cpu(threads));
    write_matrix(scratch / "B.mtx", A);
    const auto B = read_matrix<double>(scratch / "B.mtx", Executor::cpu(threads));
    EXPECT_TRUE(A.columns().to_vector() == columns && A.values().to_vector() == values) << threads;
    EXPECT_TRUE(B.columns().to_vector() == columns && B.values().to_vector() == values) << threads;
    EXPECT_EQ(B.row_offsets().to_vector().at(long_order / 2), long_order / 2);

    write_dense(scratch / "x.txt", Dense<double>::from_vector(A.executor(), values, 2));
    EXPECT_TRUE(read_dense<double>(scratch / "x.txt", A.executor()).to_vector() == values) << threads;
  }
}

TEST(LargeFiles, HaveTheirFirstFaultNamedByItsLine) {
  const Scratch scratch;
  const auto read = [&](const std::string& text) {
    read_matrix<double>(scratch.save("A.mtx", text), Executor::cpu(4));
  };
  for (const char* line_end : {"\n", "\r\n"}) {
    std::string text = long_file(line_end);
    const std::size_t first = text.find('.', text.size() / 2);
    text[first] = text[text.rfind('.')] = ',';
    EXPECT_ERROR(read(text), FileError, "line " + std::to_string(1 + std::count(&text[0], &text[first], '\n')) + ": ");
  }
  EXPECT_ERROR(read(long_file("\n", 40'000)), FileError, "line 40003: too many entries");
  EXPECT_ERROR(read(long_file("\n", 60'000) + std::string(600'000, '\n')), FileError, "line 50002: too few entries");
}

TEST(LargeFiles, MayHaveALineEndOrACharacterCutByABlock) {
  const Scratch scratch;
  const auto path = scratch.save("b.txt", "1\r\n22\r\n\r\n333\r4444\r\nx");
  for (std::int64_t block = 4; block < 20; ++block)
    EXPECT_ERROR(read_dense<double>(path, Executor::cpu(), {.max_line_length = block}), FileError, "line 6: \"x\"");

  std::string wide("\xFF\xFE#\0#\0", 6);
  for (int k = 0; k < 40'000; ++k) wide += "\x3D\xD8\x01\xDE";  // a surrogate pair
  EXPECT_EQ(dense_from(wide + std::string{'\n', 0, '7', 0}).to_vector(), std::vector<double>{7});
}

TEST(LargeFiles, ReportProgressAndCanBeCancelled) {
  const Scratch scratch;
  const auto path = scratch.save("A.mtx", long_file());
  double reached = 0;
  const auto watch = [&](const FileProgress& progress) {
    EXPECT_GE(progress.fraction, reached);
    reached = progress.fraction.value();
    return true;
  };
  const auto A = read_matrix<double>(path, Executor::cpu(4), {.progress = watch});
  EXPECT_EQ(reached, 1);

  const auto until_halfway = [](const FileProgress& progress) { return progress.fraction < 0.5; };
  EXPECT_ERROR(read_matrix<double>(path, Executor::cpu(4), {.progress = until_halfway}), Cancelled,
               "A.mtx was cancelled");
  for (const char* name : {"B.mtx", "B.npz"}) {
    EXPECT_THROW(write_matrix(scratch.save(name, "kept"), A, {until_halfway}), Cancelled);
    EXPECT_EQ(scratch.load(name), "kept");
  }
  EXPECT_EQ(scratch.file_count(), 3);
}

TEST(Limits, HoldExactlyAndSayHowToRaiseThem) {
  const Scratch scratch;
  const std::string text = "%%MatrixMarket matrix coordinate real general\n2 9 1\n1 1 " + std::string(96, '0') + "\n";
  write_text(scratch / "A.mtx.zst", text);
  const auto read = [&](const ReadOptions& options) {
    return read_matrix<double>(scratch / "A.mtx.zst", Executor::cpu(), options);
  };
  EXPECT_EQ(read({.max_line_length = 100, .max_order = 9, .max_decompressed_bytes = std::ssize(text)}).nnz(), 1);
  EXPECT_ERROR(read({.max_line_length = 99}), FileError, "line 3: the line is longer than the limit of 99 bytes");
  EXPECT_ERROR(read({.max_order = 8}), FileError, "line 2: a 2 x 9 matrix is beyond the limit of 8");
  EXPECT_ERROR(read({.max_decompressed_bytes = std::ssize(text) - 1}), FileError,
               "raise --max-decompressed-bytes, or in C++ ReadOptions::max_decompressed_bytes");
  EXPECT_ERROR(read({.max_decompressed_bytes = 0}), InvalidArgument, "max_decompressed_bytes is 0");
}

TEST(Limits, RefuseAsSoonAsTheExcessIsRead) {
  const Scratch scratch;
  const auto expect_refusal_early = [&](const std::string& opening, const std::string& filler, ReadOptions options) {
    std::string bytes = opening;
    while (bytes.size() < 3'000'000) bytes.append(bytes.substr(opening.size())).append(filler);
    options.progress = [](const FileProgress& progress) { return progress.bytes < 1'000'000; };
    EXPECT_ERROR(read_dense<double>(scratch.save("A", bytes), Executor::cpu(1), options), FileError, "the limit of")
        << opening;
  };
  const std::string banner = "%%MatrixMarket matrix coordinate real general\n9 9 1\n";
  expect_refusal_early(banner, " ", {.max_line_length = 1000});
  expect_refusal_early(banner, "\n", {.max_decompressed_bytes = 1000});
  for (const std::string& opening : {banner, std::string("t\n3 1 1 1\nPUA 9 9 1\n(9I2) (9I2)\n"), std::string("x\n"),
                                     npy("<f8", "(9,)", ""), big_endian<std::int32_t>({1211216, 9, 9, 1})})
    expect_refusal_early(opening, "1\n", {.max_order = 8});
}

}  // namespace
}  // namespace krylith::test
