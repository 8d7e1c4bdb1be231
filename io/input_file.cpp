#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "core/cpu/chunks.hpp"
#include "core/instantiate.hpp"
#include "core/memory/host_capacity.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/assembly.hpp"
#include "formats/host_csr.hpp"
#include "io/all_values.hpp"
#include "io/formats/petsc_scalar.hpp"
#include "io/reader.hpp"
#include "krylith/io.hpp"

namespace krylith {
namespace {

using namespace detail;

/// Keeps what a reader gives in the caller's types, and makes a Csr or a Dense of it.
template <Scalar T, Index I>
class TypedCollector final : public Collector {
 public:
  TypedCollector(const Executor& exec, std::int64_t max_order)
      : Collector(host_of(exec), std::is_same_v<Real<T>, float>), exec_(exec), max_order_(max_order) {}

  void begin(const StatedSize& size) override {
    size_ = size;
    check_order(size, max_order_);
    check_indices_fit(0);
    assembly_.emplace(size.rows, size.cols, size.entries);
  }

  void add_all(std::span<const FileEntry> entries) override {
    const std::int64_t count = assembly_->size() + std::ssize(entries);
    check_indices_fit(count);
    if (count / 1'000'000 > assembly_->size() / 1'000'000) check_capacity(count, 2 * sizeof(I) + sizeof(T));
    for (const auto& [row, col, value] : entries) assembly_->add(row, col, narrowed(value));
  }

  void take(Table table) override { table_ = std::move(table); }

  bool take_if_canonical(const HostCsr& stored, bool is_transposed) override {
    const std::int64_t nnz = stored.columns.size();
    if (stored.offsets[0] != 0 || stored.offsets[stored.rows] != nnz) return false;
    for (std::int64_t i = 0; i < stored.rows; ++i) {
      if (stored.offsets[i + 1] < stored.offsets[i]) return false;
    }
    check_indices_fit(nnz);
    check_capacity(size_.rows, sizeof(I) + 2 * sizeof(T));
    auto offsets = Array<I>::uninitialized(host(), stored.rows + 1);
    auto columns = Array<I>::uninitialized(host(), nnz);
    auto values = Array<T>::uninitialized(host(), nnz);
    const auto copy_row = [stored, to_offsets = offsets.data(), to_columns = columns.data(), to_values = values.data()](
                              std::int64_t i, Total& faults) {
      const std::int64_t first = stored.offsets[i];
      const std::int64_t end = stored.offsets[i + 1];
      to_offsets[i + 1] = static_cast<I>(end);
      for (std::int64_t k = first, before = -1; k < end; before = stored.columns[k++]) {
        to_columns[k] = static_cast<I>(stored.columns[k]);
        to_values[k] = narrowed(stored.values[k]);
        faults.value += stored.columns[k] <= before || stored.columns[k] >= stored.cols || overflows(to_values[k]);
      }
    };
    offsets.data()[0] = 0;
    if (cpu::reduce<Total>(host(), stored.rows, copy_row).value > 0) return false;
    const auto A = Csr<T, I>::from_arrays(stored.rows, stored.cols, offsets, columns, values, Validate::no);
    whole_ = is_transposed ? transpose(A) : A;
    return true;
  }

  void for_each_position(const std::function<void(std::int64_t, std::int64_t)>& visit) const override {
    assembly_->for_each_position(visit);
  }

  /// A table's zeros are stored too, as the file stores them.
  Csr<T, I> to_matrix() {
    // A few bytes can state any number of rows. Each needs an offset, and a value in each vector of a product.
    check_capacity(size_.rows, sizeof(I) + 2 * sizeof(T));
    if (table_) {
      check_indices_fit(size_.rows * size_.cols);
      assembly_.emplace(size_.rows, size_.cols, size_.rows * size_.cols);
      for_each_in_table([&](std::int64_t i, std::int64_t j, T value) { assembly_->add(i, j, value); });
      table_.reset();
    }
    const Csr<T, I> A = assembled();
    return exec_.is_gpu() ? A.to(exec_) : A;
  }

  Dense<T> to_dense() {
    if (size_.rows == 0 || size_.cols == 0) return Dense<T>::zeros(exec_, size_.rows, size_.cols);
    check_host_capacity(subject() + " stored densely",
                        static_cast<double>(size_.rows) * (static_cast<double>(size_.cols) * sizeof(T) + sizeof(I)));
    if (!table_) return Dense<T>::from_vector(exec_, all_values(assembled()), size_.cols);
    std::vector<T> values(size_.rows * size_.cols);
    for_each_in_table([&](std::int64_t i, std::int64_t j, T value) { values[j * size_.rows + i] = value; });
    return Dense<T>::from_vector(exec_, std::move(values), size_.cols);
  }

 private:
  static T narrowed(Value value) {
    if constexpr (is_complex<T>) return static_cast<T>(value);
    return static_cast<Real<T>>(value.real());
  }

  static bool overflows(T value) { return !std::isfinite(std::real(value)) || !std::isfinite(std::imag(value)); }

  /// On the host. Each value was checked as it was read, but not the sum of repeats.
  Csr<T, I> assembled() {
    if (whole_) return *whole_;
    const std::int64_t entries = assembly_->size();
    const Csr<T, I> A = std::move(*assembly_).finish(host());
    const std::span<const T> values = A.values();
    const std::int64_t k = A.nnz() < entries ? std::ranges::find_if(values, overflows) - values.begin() : A.nnz();
    if (k == A.nnz()) return A;
    const std::span<const I> offsets = A.row_offsets();
    throw FileError(fmt::format("{} has repeated entries at ({}, {}), counting from 1, whose sum is too large for {}",
                                subject(), std::ranges::upper_bound(offsets, k) - offsets.begin(),
                                A.columns().data()[k] + 1, std::is_same_v<Real<T>, float> ? "float" : "double"));
  }

  template <class Visit>
  void for_each_in_table(const Visit& visit) const {
    const auto [majors, minors] =
        table_->by_rows ? std::pair(size_.rows, size_.cols) : std::pair(size_.cols, size_.rows);
    for (std::int64_t major = 0; major < majors && minors > 0; ++major) {
      for (std::int64_t minor = 0; minor < minors; ++minor) {
        const T value = narrowed((*table_)[major * minors + minor]);
        table_->by_rows ? visit(major, minor, value) : visit(minor, major, value);
      }
    }
  }

  std::string subject() const { return fmt::format("{}: a {} x {} matrix", size_.location, size_.rows, size_.cols); }

  void check_capacity(std::int64_t count, std::size_t size) const {
    check_host_capacity(subject(), static_cast<double>(count) * static_cast<double>(size));
  }

  void check_indices_fit(std::int64_t entries) const {
    if (sizeof(I) == 8 || std::max({size_.rows, size_.cols, entries}) < std::numeric_limits<I>::max()) return;
    throw FileError(fmt::format("{}{} is too large for 32-bit indices; in C++, read it with std::int64_t indices",
                                subject(), entries > 0 ? " with so many entries" : ""));
  }

  Executor exec_;
  std::int64_t max_order_;
  StatedSize size_;
  std::optional<Assembly<T, I>> assembly_;
  std::optional<Table> table_;
  std::optional<Csr<T, I>> whole_;
};

Opener opener_of(const std::filesystem::path& path, const ReadOptions& options) {
  for (const auto& [name, limit] : {std::pair("max_line_length", options.max_line_length),
                                    {"max_order", options.max_order},
                                    {"max_decompressed_bytes", options.max_decompressed_bytes}}) {
    if (limit < 1) throw InvalidArgument(fmt::format("{} is {}, but must be at least 1", name, limit));
  }
  if (std::ranges::count(std::array{"auto", "table", "triplets", "edges"}, options.layout) == 0)
    throw InvalidArgument(fmt::format("layout is \"{}\", but must be auto, table, triplets or edges", options.layout));
  if (const std::int64_t base = options.index_base.value_or(0); base != 0 && base != 1)
    throw InvalidArgument(fmt::format("index_base is {}, but must be 0 or 1", base));
  // So that a misspelt name is refused whatever the file.
  if (options.petsc_scalar != "auto") PetscScalar::named(options.petsc_scalar);
  return [path, options, is_first = true]() mutable {
    if (std::error_code error; !std::exchange(is_first, false) && (path == "-" || is_other(status(path, error))))
      throw FileError(fmt::format("can't read {} a second time, as it is a pipe; save it to a file", path.native()));
    return open_reader(path, options);
  };
}

}  // namespace

class InputFile::Impl {
 public:
  Impl(Opener open, std::int64_t max_order)
      : open_(std::move(open)), max_order_(max_order), reader_(open_()), description_(reader_->description) {}

  const Description& description() const { return description_; }

  /// `make` is one of the collector's members.
  template <Scalar T, Index I, class Make>
  auto read(const Executor& exec, Make make, bool wants_table) {
    return with_host_memory("reading ", description_.name, [&] {
      TypedCollector<T, I> collector(exec, max_order_);
      read_into(collector, krylith::is_complex<T>, wants_table);
      return (collector.*make)();
    });
  }

  std::optional<InputFile> right_hand_side() {
    return with_host_memory("reading ", description_.name, [&]() -> std::optional<InputFile> {
      if (!right_hand_side_ && description_.is_workspace && reader_) right_hand_side_ = reader_->right_hand_side();
      if (!right_hand_side_) right_hand_side_ = take_reader().right_hand_side();
      if (!*right_hand_side_) return std::nullopt;
      return InputFile(std::make_shared<Impl>(*right_hand_side_, max_order_));
    });
  }

  bool could_be_triplets(const Executor& exec) {
    return with_host_memory("reading ", description_.name, [&] {
      if (!reader_) reader_ = open_();
      return reader_->could_be_triplets && reader_->could_be_triplets(host_of(exec));
    });
  }

 private:
  Reader take_reader() { return reader_ ? *std::exchange(reader_, std::nullopt) : open_(); }

  /// The reader goes, with any text that it holds, before the matrix is made.
  void read_into(Collector& collector, bool takes_complex, bool wants_table) {
    const auto check = [&](const Description& description) {
      if (takes_complex || !description.is_complex) return;
      fail_at(description.name,
              "its values are complex, and can't be read as real numbers; read it with a complex scalar type");
    };
    check(description_);
    const Reader reader = take_reader();
    check(reader.description);  // the file may have changed since it was first opened
    (wants_table && reader.read_table ? reader.read_table : reader.read)(collector);
    collector.flush();
    right_hand_side_ = reader.right_hand_side();
  }

  Opener open_;
  std::int64_t max_order_;
  std::optional<Reader> reader_;
  Description description_;
  std::optional<Opener> right_hand_side_;  ///< once it has been looked for
};

InputFile::InputFile(const std::filesystem::path& path, ReadOptions options)
    : impl_(with_host_memory("reading ", path.native(),
                             [&] { return std::make_shared<Impl>(opener_of(path, options), options.max_order); })) {}

InputFile::InputFile(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

const std::string& InputFile::format() const { return impl_->description().format; }
const std::string& InputFile::comments() const { return impl_->description().comments; }
const std::string& InputFile::variable() const { return impl_->description().variable; }
bool InputFile::is_complex() const { return impl_->description().is_complex; }
bool InputFile::is_dense() const { return impl_->description().is_dense; }
std::optional<InputFile::Size> InputFile::size() const { return impl_->description().size; }
std::optional<InputFile> InputFile::right_hand_side() const { return impl_->right_hand_side(); }
bool InputFile::could_be_triplets(const Executor& exec) const { return impl_->could_be_triplets(exec); }

InputFile InputFile::as_right_hand_side() const {
  return impl_->description().is_workspace ? right_hand_side().value_or(*this) : *this;
}

template <Scalar T, Index I>
Csr<T, I> InputFile::read_matrix(const Executor& exec) const {
  return impl_->read<T, I>(exec, &TypedCollector<T, I>::to_matrix, /*wants_table=*/false);
}

template <Scalar T>
Dense<T> InputFile::read_dense(const Executor& exec) const {
  return impl_->read<T, std::int64_t>(exec, &TypedCollector<T, std::int64_t>::to_dense, /*wants_table=*/true);
}

#define INSTANTIATE_MATRIX(T, I) template Csr<T, I> InputFile::read_matrix(const Executor&) const;
KRYLITH_FOR_SCALARS_AND_INDICES(INSTANTIATE_MATRIX)

#define INSTANTIATE_DENSE(T) template Dense<T> InputFile::read_dense(const Executor&) const;
KRYLITH_FOR_SCALARS(INSTANTIATE_DENSE)

}  // namespace krylith
