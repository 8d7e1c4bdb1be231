#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/assembly.hpp"
#include "io/all_values.hpp"
#include "io/streams/file_name.hpp"
#include "io/writers.hpp"
#include "krylith/io.hpp"

namespace krylith {
namespace {

using detail::FileName;
using detail::HostCsr;
using detail::Sink;

/// Text under one of these names would only fail later, in the program that opens it.
void refuse_other_formats(const std::filesystem::path& path) {
  const FileName name(path);
  // Those that Krylith writes are here for a name that has two. A lower-case .z is more often a component.
  constexpr std::array compressions{".gz",     ".bz2", ".xz",   ".zst",  ".lz4",  ".gzip", ".bgz", ".bz",
                                    ".bzip2",  ".bz3", ".zstd", ".lzma", ".lzip", ".lz",   ".lzo", ".lrz",
                                    ".snappy", ".sz",  ".br",   ".zlib", ".7z",   ".rar"};
  if (std::ranges::count(compressions, name.extension) > 0 || path.extension() == ".Z") {
    throw FileError(fmt::format("can't write {}: to compress it, end its name with one of .gz, .bz2, .xz, .zst or .lz4",
                                path.native()));
  }
  constexpr std::array others{".mat", ".h5",  ".hdf5", ".xls",  ".xlsx", ".ods", ".zip",  ".tar",
                              ".tgz", ".tbz", ".tbz2", ".tzst", ".txz",  ".tlz", ".petsc"};
  if (std::ranges::count(others, name.extension) == 0 && !name.is_harwell_boeing()) return;
  throw FileError(fmt::format("can't write {}: Krylith doesn't write {} files; use .mtx, .npz or .npy", path.native(),
                              name.extension));
}

/// A slip of one letter, from .npz to .npy, shouldn't fill the disk.
void refuse_sea_of_zeros(const std::filesystem::path& path, std::int64_t rows, std::int64_t cols, std::int64_t nnz) {
  const double values = static_cast<double>(rows) * static_cast<double>(cols);
  if (cols == 1 || values <= std::max(1e8, 16 * static_cast<double>(nnz))) return;
  throw FileError(fmt::format("can't write {}: it would hold all {} x {} values for {} entries; use .npz or .mtx",
                              path.native(), rows, cols, nnz));
}

void write_file(const std::filesystem::path& path, const WriteOptions& options,
                const std::function<void(Sink&)>& write) {
  refuse_other_formats(path);
  Sink sink(path, options);
  write(sink);
  sink.commit();
}

void write_csr(Sink& sink, const FileName& name, const Executor& exec, const HostCsr& A) {
  name.extension == ".npz" ? write_npz(sink, A) : write_matrix_market(sink, exec, A);
}

void write_table(Sink& sink, const FileName& name, const Executor& exec, const detail::HostTable& table) {
  if (name.is_matrix_market()) return write_matrix_market(sink, exec, table);
  if (name.extension == ".npy") return write_npy(sink, table);
  // The space keeps the row (1, 5) from looking like a number with a decimal comma.
  write_plain_text(sink, exec, table, name.extension == ".csv" ? ", " : (name.extension == ".tsv" ? "\t" : " "));
}

template <Scalar T>
detail::HostTable table_of(std::int64_t rows, std::int64_t cols, const std::vector<T>& values) {
  return {rows, cols, detail::HostValues(std::span(values))};
}

/// All but the zeros whose bits are all clear.
template <Scalar T>
Csr<T, std::int64_t> entries_of(std::int64_t rows, std::int64_t cols, const std::vector<T>& values) {
  detail::Assembly<T, std::int64_t> assembly(rows, cols, std::ssize(values));
  for (std::int64_t k = 0; const T value : values) {
    if (value != T{0} || std::signbit(std::real(value)) || std::signbit(std::imag(value)))
      assembly.add(k % rows, k / rows, value);
    ++k;
  }
  return std::move(assembly).finish(Executor::cpu());
}

}  // namespace

template <Scalar T, Index I>
void write_matrix(const std::filesystem::path& path, const Csr<T, I>& A, const WriteOptions& options) {
  detail::with_host_memory("writing ", path.native(), [&] {
    const FileName name(path);
    const bool is_dense = name.extension == ".npy" || name.is_plain_text();
    if (is_dense) refuse_sea_of_zeros(path, A.rows(), A.cols(), A.nnz());
    write_file(path, options, [&](Sink& sink) {
      const Csr<T, I> on_host = detail::on_host(A);
      const Executor& host = on_host.executor();
      if (!is_dense) return write_csr(sink, name, host, HostCsr(on_host));
      write_table(sink, name, host, table_of(A.rows(), A.cols(), detail::all_values(on_host)));
    });
  });
}

template <Scalar T>
void write_dense(const std::filesystem::path& path, const Dense<T>& x, const WriteOptions& options) {
  detail::with_host_memory("writing ", path.native(), [&] {
    write_file(path, options, [&](Sink& sink) {
      const FileName name(path);
      const std::vector<T> values = x.to_vector();
      if (name.extension == ".npz") return write_npz(sink, HostCsr(entries_of(x.rows(), x.cols(), values)));
      write_table(sink, name, detail::host_of(x.executor()), table_of(x.rows(), x.cols(), values));
    });
  });
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  detail::with_host_memory("writing ", path.native(), [&] {
    if (FileName(path).extension == ".npz")
      throw FileError(fmt::format("can't write {}: a .npz file holds a matrix, not text", path.native()));
    write_file(path, {}, [&](Sink& sink) { sink.write(text); });
  });
}

void check_writable(const std::filesystem::path& path) {
  refuse_other_formats(path);
  detail::Destination::check(path);
}

#define INSTANTIATE_MATRIX(T, I) \
  template void write_matrix(const std::filesystem::path&, const Csr<T, I>&, const WriteOptions&);
KRYLITH_FOR_SCALARS_AND_INDICES(INSTANTIATE_MATRIX)

#define INSTANTIATE_DENSE(T) \
  template void write_dense(const std::filesystem::path&, const Dense<T>&, const WriteOptions&);
KRYLITH_FOR_SCALARS(INSTANTIATE_DENSE)

}  // namespace krylith
