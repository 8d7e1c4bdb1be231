#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/instantiate.hpp"
#include "core/listing.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/assembly.hpp"
#include "formats/host_csr.hpp"
#include "io/all_values.hpp"
#include "io/formats/binary.hpp"
#include "io/formats/matlab_writer.hpp"
#include "io/streams/file_name.hpp"
#include "io/streams/sink.hpp"
#include "io/text/numbers.hpp"
#include "io/text/pipeline.hpp"
#include "krylith/io.hpp"

// Text has the digits of a double even for a float, so that a program that reads it in double gets the very same value.

namespace krylith {
namespace {

using namespace detail;

/// Column after column.
struct HostTable {
  std::int64_t rows;
  std::int64_t cols;
  HostValues values;
};

/// Writes what `format(begin, end, text)` appends for each range of [0, count), on the executor's threads.
void write_items(Sink& sink, const Executor& exec, std::int64_t count,
                 const std::function<void(std::int64_t, std::int64_t, std::string&)>& format) {
  struct Range {
    std::int64_t begin = 0;
    std::int64_t end = 0;
    std::string text;
  };
  std::int64_t next = 0;
  const auto fetch = [&](Range& range) {
    range.begin = next;
    range.end = next = std::min(count, next + (1 << 13));
    range.text.clear();
    return range.begin < range.end;
  };
  const auto commit = [&](const Range& range) {
    sink.write(range.text);
    sink.report(static_cast<double>(range.end) / static_cast<double>(count));
  };
  Pipeline<Range>(fetch, [&](Range& range) { format(range.begin, range.end, range.text); }, commit).run(exec);
}

/// They are `whole` bytes together with those before and after them.
void write_bytes(Sink& sink, std::string_view bytes, std::size_t before, std::size_t whole) {
  constexpr std::size_t block = 1U << 20U;
  for (std::size_t done = 0; done < bytes.size(); done += block) {
    sink.write(bytes.substr(done, block));
    sink.report(static_cast<double>(before + std::min(done + block, bytes.size())) / static_cast<double>(whole));
  }
}

/// What comes before the elements, for a type such as "<f8". Two dimensions are stored column after column.
std::string npy_header(std::string_view type, const std::vector<std::int64_t>& shape) {
  const std::string lengths = comma_separated(shape, [](std::int64_t length) { return std::to_string(length); });
  const std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}", type,
                  shape.size() > 1 ? "True" : "False", lengths, shape.size() == 1 ? "," : "");
  // Version 1.0, with the dictionary padded so that the elements begin at byte 128.
  constexpr char length = 118;
  return fmt::format("{}{}{:<{}}\n", npy_signature, std::string{1, 0, length, 0}, dictionary, length - 1);
}

std::string numpy_type(const HostIndices& indices) { return fmt::format("<i{}", indices.element_size()); }

std::string numpy_type(const HostValues& values) {
  return fmt::format("<{}{}", values.is_complex() ? 'c' : 'f', values.element_size());
}

std::string banner_for(std::string_view layout, const HostValues& values) {
  return fmt::format("%%MatrixMarket matrix {} {} general\n", layout, values.is_complex() ? "complex" : "real");
}

void finish_line(std::string& text, const HostValues& values, std::int64_t k) {
  append_number(text, values[k].real());
  if (values.is_complex()) append_number(text += ' ', values[k].imag());
  text += '\n';
}

void write_matrix_market(Sink& sink, const Executor& exec, const HostCsr& A) {
  sink.write(fmt::format("{}{} {} {}\n", banner_for("coordinate", A.values), A.rows, A.cols, A.values.size()));
  write_items(sink, exec, A.values.size(), [&](std::int64_t begin, std::int64_t end, std::string& text) {
    std::int64_t row = A.offsets.lower_bound(0, A.rows, begin + 1) - 1;
    for (std::int64_t k = begin; k < end; ++k) {
      while (A.offsets[row + 1] <= k) ++row;
      append_number(text, row + 1);
      append_number(text += ' ', A.columns[k] + 1);
      finish_line(text += ' ', A.values, k);
    }
  });
}

void write_matrix_market(Sink& sink, const Executor& exec, const HostTable& table) {
  sink.write(fmt::format("{}{} {}\n", banner_for("array", table.values), table.rows, table.cols));
  write_items(sink, exec, table.values.size(), [&](std::int64_t begin, std::int64_t end, std::string& text) {
    for (std::int64_t k = begin; k < end; ++k) finish_line(text, table.values, k);
  });
}

void write_plain_text(Sink& sink, const Executor& exec, const HostTable& table, std::string_view separator) {
  write_items(sink, exec, table.values.size(), [&](std::int64_t begin, std::int64_t end, std::string& text) {
    for (std::int64_t k = begin; k < end; ++k) {
      const std::int64_t col = k % table.cols;
      const Value value = table.values[col * table.rows + k / table.cols];
      append_number(text, value.real());
      if (table.values.is_complex()) {
        append_number(text += std::signbit(value.imag()) ? "" : "+", value.imag());
        text += 'j';
      }
      text += col + 1 < table.cols ? separator : "\n";
    }
  });
}

/// One column is written as a one-dimensional array.
void write_npy(Sink& sink, const HostTable& table) {
  const auto shape = table.cols == 1 ? std::vector{table.rows} : std::vector{table.rows, table.cols};
  sink.write(npy_header(numpy_type(table.values), shape));
  write_bytes(sink, table.values.bytes(), 0, table.values.bytes().size());
}

/// To a sink that is a zip archive.
void write_npz(Sink& sink, const HostCsr& A) {
  struct Part {
    const char* name;
    std::string header;
    std::string_view bytes;
  };
  const auto part = [](const char* name, const auto& array) {
    return Part{name, npy_header(numpy_type(array), {array.size()}), array.bytes()};
  };
  const std::array shape{A.rows, A.cols};
  const std::array parts{Part{"format.npy", npy_header("|S3", {}), "csr"},
                         part("shape.npy", HostIndices(std::span<const std::int64_t>(shape))),
                         part("indptr.npy", A.offsets), part("indices.npy", A.columns), part("data.npy", A.values)};
  std::size_t whole = 0;
  for (const Part& each : parts) whole += each.bytes.size();
  for (std::size_t before = 0; const auto& [name, header, bytes] : parts) {
    sink.begin_member(name, std::ssize(header) + std::ssize(bytes));
    sink.write(header);
    write_bytes(sink, bytes, std::exchange(before, before + bytes.size()), whole);
  }
}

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
  constexpr std::array others{".h5",  ".hdf5", ".xls",  ".xlsx", ".ods", ".zip", ".tar",
                              ".tgz", ".tbz",  ".tbz2", ".tzst", ".txz", ".tlz", ".petsc"};
  if (std::ranges::count(others, name.extension) == 0 && !name.is_harwell_boeing()) return;
  throw FileError(fmt::format("can't write {}: Krylith doesn't write {} files; use .mtx, .npz, .npy or .mat",
                              path.native(), name.extension));
}

/// A slip of one letter, from .npz to .npy, shouldn't fill the disk.
void refuse_mostly_zeros(const std::filesystem::path& path, std::int64_t rows, std::int64_t cols, std::int64_t nnz) {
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

void write_table(Sink& sink, const FileName& name, const Executor& exec, const HostTable& table) {
  if (name.is_matrix_market()) return write_matrix_market(sink, exec, table);
  if (name.extension == ".npy") return write_npy(sink, table);
  if (name.extension == ".mat") return write_matlab(sink, table.rows, table.cols, table.values);
  // The space keeps the row (1, 5) from looking like a number with a decimal comma.
  write_plain_text(sink, exec, table, name.extension == ".csv" ? ", " : (name.extension == ".tsv" ? "\t" : " "));
}

template <Scalar T, Index I>
Csr<T, I> canonical_transpose(const Csr<T, I>& A) {
  Assembly<T, I> assembly(A.cols(), A.rows(), A.nnz());
  const std::span<const I> offsets = A.row_offsets();
  const std::span<const I> columns = A.columns();
  const std::span<const T> values = A.values();
  for (std::int64_t i = 0; i < A.rows(); ++i) {
    for (I k = offsets[i]; k < offsets[i + 1]; ++k) assembly.add(columns[k], i, values[k]);
  }
  return std::move(assembly).finish(A.executor());
}

/// All but the zeros whose bits are all clear.
template <Scalar T>
Csr<T, std::int64_t> entries_of(std::int64_t rows, std::int64_t cols, const std::vector<T>& values) {
  Assembly<T, std::int64_t> assembly(rows, cols, std::ssize(values));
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
  with_host_memory("writing ", path.native(), [&] {
    const FileName name(path);
    const bool is_dense = name.extension == ".npy" || name.is_plain_text();
    if (is_dense) refuse_mostly_zeros(path, A.rows(), A.cols(), A.nnz());
    write_file(path, options, [&](Sink& sink) {
      const Csr<T, I> local = on_host(A);
      if (name.extension == ".npz") return write_npz(sink, HostCsr(local));
      if (name.extension == ".mat") return write_matlab(sink, HostCsr(canonical_transpose(local)));
      if (!is_dense) return write_matrix_market(sink, local.executor(), HostCsr(local));
      const std::vector<T> values = all_values(local);
      write_table(sink, name, local.executor(), {A.rows(), A.cols(), HostValues(std::span(values))});
    });
  });
}

template <Scalar T>
void write_dense(const std::filesystem::path& path, const Dense<T>& x, const WriteOptions& options) {
  with_host_memory("writing ", path.native(), [&] {
    write_file(path, options, [&](Sink& sink) {
      const FileName name(path);
      const std::vector<T> values = x.to_vector();
      if (name.extension == ".npz") return write_npz(sink, HostCsr(entries_of(x.rows(), x.cols(), values)));
      write_table(sink, name, host_of(x.executor()), {x.rows(), x.cols(), HostValues(std::span(values))});
    });
  });
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  with_host_memory("writing ", path.native(), [&] {
    if (FileName(path).extension == ".npz")
      throw FileError(fmt::format("can't write {}: a .npz file holds a matrix, not text", path.native()));
    write_file(path, {}, [&](Sink& sink) { sink.write(text); });
  });
}

void check_writable(const std::filesystem::path& path) {
  refuse_other_formats(path);
  Destination::check(path);
}

#define INSTANTIATE_MATRIX(T, I) \
  template void write_matrix(const std::filesystem::path&, const Csr<T, I>&, const WriteOptions&);
KRYLITH_FOR_SCALARS_AND_INDICES(INSTANTIATE_MATRIX)

#define INSTANTIATE_DENSE(T) \
  template void write_dense(const std::filesystem::path&, const Dense<T>&, const WriteOptions&);
KRYLITH_FOR_SCALARS(INSTANTIATE_DENSE)

}  // namespace krylith
