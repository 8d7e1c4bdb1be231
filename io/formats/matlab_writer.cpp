#include "io/formats/matlab_writer.hpp"

#include <array>
#include <vector>

#include "io/formats/matio.hpp"
#include "io/streams/temporary_file.hpp"

namespace krylith::detail {
namespace {

/// The real and imaginary parts apart, as libmatio takes them.
class SplitValues {
 public:
  explicit SplitValues(const HostValues& values) : is_complex_(values.is_complex()) {
    for (std::int64_t k = 0; k < values.size(); ++k) {
      re_.push_back(values[k].real());
      if (is_complex_) im_.push_back(values[k].imag());
    }
    split_ = {re_.data(), im_.data()};
  }

  void* data() { return is_complex_ ? static_cast<void*>(&split_) : re_.data(); }
  int flags() const { return is_complex_ ? MAT_F_DONT_COPY_DATA | MAT_F_COMPLEX : +MAT_F_DONT_COPY_DATA; }
  std::size_t bytes() const { return sizeof(double) * (re_.size() + im_.size()); }

 private:
  bool is_complex_;
  std::vector<double> re_;
  std::vector<double> im_;
  mat_complex_split_t split_{};
};

struct NewVariable {
  const char* name;
  matio_classes kind;
  std::array<std::size_t, 2> shape;
  void* data;
  int flags;
  std::size_t bytes;
};

void write_variable(Sink& sink, NewVariable given) {
  const bool fits_version_5 = given.bytes < (std::size_t{1} << 31U) - 1024 && std::ranges::max(given.shape) < INT32_MAX;
  const TemporaryFile temporary;
  const auto fail = [&] {
    sink.fail("it couldn't be made in " + temporary.path() + "; set TMPDIR to a folder with room");
  };
  {
    const auto lock = lock_matio();
    MatFile file(Mat_CreateVer(temporary.path().c_str(), nullptr, fits_version_5 ? MAT_FT_MAT5 : MAT_FT_MAT73),
                 Mat_Close);
    const MatVariable variable(
        Mat_VarCreate(given.name, given.kind, MAT_T_DOUBLE, 2, given.shape.data(), given.data, given.flags),
        Mat_VarFree);
    if (!file || !variable || Mat_VarWrite(file.get(), variable.get(), MAT_COMPRESSION_NONE) != 0 ||
        Mat_Close(file.release()) != 0)
      fail();
  }
  // libmatio doesn't notice a full disk.
  const auto size = static_cast<double>(std::filesystem::file_size(temporary.path()));
  if (size < static_cast<double>(given.bytes) + 128) fail();
  if (fits_version_5) count_sound_variables(Stream::of_file(temporary.path(), {}), {});
  Stream made = Stream::of_file(temporary.path(), {});
  double done = 0;
  for (std::string bytes; made.append_to(bytes, 8 * stream_block) > 0; bytes.clear()) {
    sink.write(bytes);
    sink.report((done += static_cast<double>(bytes.size())) / size);
  }
}

std::vector<std::uint32_t> narrowed(const HostIndices& indices) {
  std::vector<std::uint32_t> narrow(indices.size());
  for (std::int64_t k = 0; k < indices.size(); ++k) narrow[k] = static_cast<std::uint32_t>(indices[k]);
  return narrow;
}

}  // namespace

void write_matlab(Sink& sink, const HostCsr& transpose) {
  if (std::max({transpose.rows, transpose.cols, transpose.values.size()}) >= UINT32_MAX)
    sink.fail("libmatio takes fewer than 2^32 rows and entries; use .npz");
  std::vector<std::uint32_t> rows = narrowed(transpose.columns);
  std::vector<std::uint32_t> offsets = narrowed(transpose.offsets);
  SplitValues values(transpose.values);
  const auto count = static_cast<std::uint32_t>(rows.size());
  mat_sparse_t csc{
      std::max(count, 1U), rows.data(), count, offsets.data(), static_cast<std::uint32_t>(offsets.size()), count,
      values.data()};
  write_variable(sink, {"A",
                        MAT_C_SPARSE,
                        {static_cast<std::size_t>(transpose.cols), offsets.size() - 1},
                        &csc,
                        values.flags(),
                        values.bytes() + 4 * (rows.size() + offsets.size())});
}

void write_matlab(Sink& sink, std::int64_t rows, std::int64_t cols, const HostValues& values) {
  SplitValues split(values);
  write_variable(sink, {"x",
                        MAT_C_DOUBLE,
                        {static_cast<std::size_t>(rows), static_cast<std::size_t>(cols)},
                        split.data(),
                        split.flags(),
                        split.bytes()});
}

}  // namespace krylith::detail
