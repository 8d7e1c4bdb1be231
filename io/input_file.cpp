#include <fmt/format.h>

#include <utility>

#include "core/instantiate.hpp"
#include "core/memory/host_memory.hpp"
#include "io/formats/petsc_scalar.hpp"
#include "io/reader.hpp"
#include "io/typed_collector.hpp"
#include "krylith/io.hpp"

namespace krylith {
namespace {

using detail::Opener;
using detail::Reader;

Opener opener_of(const std::filesystem::path& path, const ReadOptions& options) {
  for (const auto& [name, limit] : {std::pair("max_line_length", options.max_line_length),
                                    {"max_order", options.max_order},
                                    {"max_decompressed_bytes", options.max_decompressed_bytes}}) {
    if (limit < 1) throw InvalidArgument(fmt::format("{} is {}, but must be at least 1", name, limit));
  }
  // So that a misspelt name is refused whatever the file.
  if (options.petsc_scalar != "auto") detail::PetscScalar::named(options.petsc_scalar);
  return [path, options, is_first = true]() mutable {
    if (std::error_code error; !std::exchange(is_first, false) && (path == "-" || is_other(status(path, error))))
      throw FileError(fmt::format("can't read {} a second time, as it is a pipe; save it to a file", path.native()));
    return detail::open_reader(detail::Stream::of_file(path, options), detail::FileName(path), options);
  };
}

}  // namespace

class InputFile::Impl {
 public:
  Impl(Opener open, std::int64_t max_order)
      : open_(std::move(open)), max_order_(max_order), reader_(open_()), description_(reader_->description) {}

  const detail::Description& description() const { return description_; }

  /// `make` is one of the collector's members.
  template <Scalar T, Index I, class Make>
  auto read(const Executor& exec, Make make) {
    return detail::with_host_memory("reading ", description_.name, [&] {
      detail::TypedCollector<T, I> collector(exec, max_order_);
      read_into(collector, krylith::is_complex<T>);
      return (collector.*make)();
    });
  }

  std::optional<InputFile> right_hand_side() {
    return detail::with_host_memory("reading ", description_.name, [&]() -> std::optional<InputFile> {
      if (!right_hand_side_) right_hand_side_ = take_reader().right_hand_side();
      if (!*right_hand_side_) return std::nullopt;
      return InputFile(std::make_shared<Impl>(*right_hand_side_, max_order_));
    });
  }

 private:
  Reader take_reader() { return reader_ ? *std::exchange(reader_, std::nullopt) : open_(); }

  /// The reader goes, with any text that it holds, before the matrix is made.
  void read_into(detail::Collector& collector, bool takes_complex) {
    const auto check = [&](const detail::Description& description) {
      if (takes_complex || !description.is_complex) return;
      throw FileError(
          description.name +
          ": its values are complex, and can't be read as real numbers; read it with a complex scalar type");
    };
    check(description_);
    const Reader reader = take_reader();
    check(reader.description);  // the file may have changed since it was first opened
    reader.read(collector);
    right_hand_side_ = reader.right_hand_side();
  }

  Opener open_;
  std::int64_t max_order_;
  std::optional<Reader> reader_;
  detail::Description description_;
  std::optional<Opener> right_hand_side_;  ///< once it has been looked for
};

InputFile::InputFile(const std::filesystem::path& path, ReadOptions options)
    : impl_(detail::with_host_memory("reading ", path.native(), [&] {
        return std::make_shared<Impl>(opener_of(path, options), options.max_order);
      })) {}

InputFile::InputFile(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

const std::string& InputFile::format() const { return impl_->description().format; }
const std::string& InputFile::comments() const { return impl_->description().comments; }
bool InputFile::is_complex() const { return impl_->description().is_complex; }
bool InputFile::is_dense() const { return impl_->description().is_dense; }
std::optional<InputFile::Size> InputFile::size() const { return impl_->description().size; }
std::optional<InputFile> InputFile::right_hand_side() const { return impl_->right_hand_side(); }

template <Scalar T, Index I>
Csr<T, I> InputFile::read_matrix(const Executor& exec) const {
  if (const std::string& objection = impl_->description().objection; !objection.empty()) throw FileError(objection);
  return impl_->read<T, I>(exec, &detail::TypedCollector<T, I>::to_matrix);
}

template <Scalar T>
Dense<T> InputFile::read_dense(const Executor& exec) const {
  return impl_->read<T, std::int64_t>(exec, &detail::TypedCollector<T, std::int64_t>::to_dense);
}

#define INSTANTIATE_MATRIX(T, I) template Csr<T, I> InputFile::read_matrix(const Executor&) const;
KRYLITH_FOR_SCALARS_AND_INDICES(INSTANTIATE_MATRIX)

#define INSTANTIATE_DENSE(T) template Dense<T> InputFile::read_dense(const Executor&) const;
KRYLITH_FOR_SCALARS(INSTANTIATE_DENSE)

}  // namespace krylith
