#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/host_memory.hpp"
#include "core/instantiate.hpp"
#include "formats/io/file_name.hpp"
#include "formats/io/matrix_market.hpp"
#include "formats/io/npy.hpp"
#include "formats/io/plain_text.hpp"
#include "krylith/io.hpp"

namespace krylith {
namespace {

/// Text under one of these names would only fail later, in the program that opens it.
void refuse_other_formats(const std::filesystem::path& path) {
  constexpr std::array others{".npz", ".mat", ".h5", ".xlsx", ".zip", ".tar", ".tgz", ".hb", ".rb", ".rua", ".petsc"};
  const std::string extension = detail::FileName(path).extension;
  if (std::ranges::find(others, extension) == others.end()) return;
  throw FileError(fmt::format("can't write {}: Krylith doesn't write {} files; use .mtx", path.native(), extension));
}

template <class Write>
void write_file(const std::filesystem::path& path, const Write& write) {
  refuse_other_formats(path);
  detail::with_host_memory("writing " + path.string(), [&] {
    detail::Sink sink(path);
    write(sink);
    sink.commit();
  });
}

}  // namespace

template <Scalar T, Index I>
void write_matrix(const std::filesystem::path& path, const Csr<T, I>& A) {
  if (detail::FileName(path).extension == ".npy") {
    throw FileError(fmt::format("can't write {}: a .npy file can't hold a sparse matrix; use .mtx", path.native()));
  }
  write_file(path, [&](detail::Sink& sink) {
    detail::write_matrix_market_coordinate(sink, A.cols(), A.row_offsets().to_vector(), A.columns().to_vector(),
                                           A.values().to_vector());
  });
}

template <Scalar T>
void write_dense(const std::filesystem::path& path, const Dense<T>& x) {
  write_file(path, [&](detail::Sink& sink) {
    const detail::FileName name(path);
    const detail::Table<T> table = x.to_vector();
    if (name.is_matrix_market()) return detail::write_matrix_market_array(sink, x.rows(), x.cols(), table);
    if (name.extension == ".npy") return detail::write_npy(sink, x.rows(), x.cols(), table);
    // The space keeps the row (1, 5) from looking like a number with a decimal comma.
    const std::string_view separator = name.extension == ".csv" ? ", " : (name.extension == ".tsv" ? "\t" : " ");
    detail::write_plain_text(sink, x.rows(), x.cols(), table, separator);
  });
}

void check_writable(const std::filesystem::path& path) {
  refuse_other_formats(path);
  detail::Destination::check(path);
}

#define INSTANTIATE_MATRIX(T, I) template void write_matrix(const std::filesystem::path&, const Csr<T, I>&);
KRYLITH_FOR_SCALARS_AND_INDICES(INSTANTIATE_MATRIX)

#define INSTANTIATE_DENSE(T) template void write_dense(const std::filesystem::path&, const Dense<T>&);
KRYLITH_FOR_SCALARS(INSTANTIATE_DENSE)

}  // namespace krylith
