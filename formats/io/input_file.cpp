#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "core/host_capacity.hpp"
#include "core/host_memory.hpp"
#include "core/instantiate.hpp"
#include "formats/io/reader.hpp"
#include "krylith/io.hpp"

namespace krylith {
namespace {

using detail::Contents;
using detail::Table;
using detail::Triplets;

template <class T>
std::string describe(const Contents<T>& contents) {
  return fmt::format("{}: a {} x {} matrix", contents.size_stated_at, contents.rows, contents.cols);
}

/// A table's zeros are stored too, as the file stores them.
template <class T>
Triplets<T> to_entries(Contents<T>& contents) {
  if (auto* entries = std::get_if<Triplets<T>>(&contents.values)) return std::move(*entries);
  const Table<T>& table = std::get<Table<T>>(contents.values);
  Triplets<T> entries(table.size());
  for (std::int64_t i = 0; i < std::ssize(table); ++i) entries[i] = {i % contents.rows, i / contents.rows, table[i]};
  return entries;
}

template <class T>
Table<T> to_table(Contents<T>& contents) {
  if (auto* table = std::get_if<Table<T>>(&contents.values)) return std::move(*table);
  detail::check_host_capacity(describe(contents) + " stored densely",
                              static_cast<double>(contents.rows) * static_cast<double>(contents.cols) * sizeof(T));
  Table<T> table(contents.rows * contents.cols);
  for (const auto& [row, col, value] : std::get<Triplets<T>>(contents.values))
    table[col * contents.rows + row] += value;
  return table;
}

}  // namespace

struct InputFile::Impl {
  explicit Impl(const std::filesystem::path& path)
      : source(path), reader(detail::choose_reader(source, detail::FileName(path))) {}

  bool is_complex() const {
    return std::visit([](const auto& format) { return format.is_complex(); }, reader);
  }

  template <class T>
  Contents<T> read() const {
    if (is_complex() && !krylith::is_complex<T>) {
      source.fail("its values are complex, and can't be read as real numbers; read it with a complex scalar type");
    }
    return std::visit([](const auto& format) { return format.template read<T>(); }, reader);
  }

  detail::Source source;
  detail::Reader reader;
};

InputFile::InputFile(const std::filesystem::path& path)
    : impl_(detail::with_host_memory("reading " + path.string(), [&] { return std::make_shared<const Impl>(path); })) {}

bool InputFile::is_complex() const { return impl_->is_complex(); }

template <Scalar T, Index I>
Csr<T, I> InputFile::read_matrix(const Executor& exec) const {
  if (std::holds_alternative<detail::PlainTextReader>(impl_->reader)) {
    detail::fail_without_banner(impl_->source);  // its lines could be rows, or triplets counted from 0 or from 1
  }
  return detail::with_host_memory("reading " + impl_->source.name(), [&] {
    Contents<T> contents = impl_->read<T>();
    const Triplets<T> entries = to_entries(contents);
    if (std::max({contents.rows, contents.cols, std::ssize(entries)}) > std::numeric_limits<I>::max()) {
      throw FileError(
          fmt::format("{} with {} entries is too large for 32-bit indices; read it with std::int64_t indices",
                      describe(contents), entries.size()));
    }
    // A few bytes can state any number of rows. Each needs an offset, a cursor for sorting, and a value in a product.
    detail::check_host_capacity(describe(contents),
                                static_cast<double>(contents.rows) * (sizeof(I) + sizeof(std::int64_t) + sizeof(T)));
    return Csr<T, I>::from_triplets(exec, contents.rows, contents.cols, entries);
  });
}

template <Scalar T>
Dense<T> InputFile::read_dense(const Executor& exec) const {
  return detail::with_host_memory("reading " + impl_->source.name(), [&] {
    Contents<T> contents = impl_->read<T>();
    if (contents.cols == 0) return Dense<T>::zeros(exec, contents.rows, 0);
    return Dense<T>::from_vector(exec, to_table(contents), contents.cols);
  });
}

#define INSTANTIATE_MATRIX(T, I) template Csr<T, I> InputFile::read_matrix(const Executor&) const;
KRYLITH_FOR_SCALARS_AND_INDICES(INSTANTIATE_MATRIX)

#define INSTANTIATE_DENSE(T) template Dense<T> InputFile::read_dense(const Executor&) const;
KRYLITH_FOR_SCALARS(INSTANTIATE_DENSE)

}  // namespace krylith
