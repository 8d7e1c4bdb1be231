#include "formats/io/petsc.hpp"

#include <fmt/format.h>

#include <memory>

#include "formats/io/binary.hpp"

namespace krylith::detail {
namespace {

/// The number that each object begins with.
enum ClassId : std::int64_t {
  first_id = 1'211'211,
  vec_id = 1'211'214,
  mat_id = 1'211'216,
  is_id = 1'211'218,
  last_id = 1'211'311
};

/// How PETSc was configured, which its files don't say.
struct Build {
  std::int64_t index_size;
  std::int64_t scalar_size;  ///< 4 for float, 8 for double, 16 for complex double

  std::int64_t index(std::string_view bytes, std::int64_t k) const {
    const char* place = bytes.data() + k * index_size;
    return index_size == 4 ? load_number<std::int32_t>(place, true) : load_number<std::int64_t>(place, true);
  }

  Value value(std::string_view bytes, std::int64_t k) const {
    const char* place = bytes.data() + k * scalar_size;
    if (scalar_size == 4) return load_number<float>(place, true);
    return {load_number<double>(place, true), scalar_size == 16 ? load_number<double>(place + 8, true) : 0};
  }
};

struct PetscObject {
  std::int64_t id = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 1;
  std::int64_t entries = -1;  ///< -1 if it is dense, row after row
  std::string_view body = {};
};

/// Takes the next object. Nothing, if what follows isn't one of a known kind, whole.
std::optional<PetscObject> take_object(std::string_view& bytes, Build build) {
  const auto index = [&](std::int64_t k) {
    return (k + 1) * build.index_size <= std::ssize(bytes) ? build.index(bytes, k) : -2;
  };
  PetscObject object{index(0), index(1)};
  if (object.id == mat_id) object = {mat_id, index(1), index(2), index(3)};
  if (object.id != mat_id && object.id != vec_id && object.id != is_id) return std::nullopt;
  if (object.rows < 0 || object.cols < 0 || object.entries < -1) return std::nullopt;

  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  const double size = object.entries >= 0 ? (real(object.rows) + real(object.entries)) * real(build.index_size) +
                                                real(object.entries) * real(build.scalar_size)
                                          : real(object.rows) * real(object.cols) *
                                                real(object.id == is_id ? build.index_size : build.scalar_size);
  const std::int64_t header = (object.id == mat_id ? 4 : 2) * build.index_size;
  if (size > real(std::ssize(bytes) - header)) return std::nullopt;
  object.body = bytes.substr(header, static_cast<std::size_t>(size));
  bytes.remove_prefix(header + object.body.size());
  return object;
}

/// Its objects, up to the end or to one of a kind that we don't know. Nothing, if `build` can't have written it.
std::optional<std::vector<PetscObject>> list_objects(std::string_view bytes, Build build) {
  std::vector<PetscObject> objects;
  while (const auto object = take_object(bytes, build)) objects.push_back(*object);
  if (bytes.empty()) return objects;
  const std::int64_t id = std::ssize(bytes) < build.index_size ? 0 : build.index(bytes, 0);
  const bool is_other_kind = id >= first_id && id <= last_id && id != mat_id && id != vec_id && id != is_id;
  return is_other_kind ? std::optional(objects) : std::nullopt;
}

void read_rows(const PetscObject& A, Build build, const std::string& name, Collector& collector) {
  const std::string_view lengths = A.body;
  const std::string_view columns = lengths.substr(A.rows * build.index_size);
  const std::string_view values = columns.substr(A.entries * build.index_size);
  const auto refuse_lengths = [&] {
    Source::fail_at(name, fmt::format("the rows' lengths don't add up to the {} entries of the header", A.entries));
  };
  collector.begin({A.rows, A.cols, A.entries, name});
  EntryBuffer buffer(collector);
  std::int64_t k = 0;
  for (std::int64_t row = 0; row < A.rows; ++row) {
    const std::int64_t length = build.index(lengths, row);
    if (length < 0 || length > A.entries - k) refuse_lengths();
    for (const std::int64_t end = k + length; k < end; ++k) {
      const std::int64_t col = build.index(columns, k);
      if (col < 0 || col >= A.cols)
        Source::fail_at(name, fmt::format("row {} has the column {}, which is not from 0 to {}", row, col, A.cols - 1));
      buffer.add(checked({row, col, build.value(values, k)}, collector, name));
    }
  }
  if (k != A.entries) refuse_lengths();
  buffer.flush();
}

/// `bytes` keeps the object's body alive.
Reader reader_of(const PetscObject& object, Build build, const std::string& name,
                 const std::shared_ptr<const std::string>& bytes) {
  const bool is_complex = build.scalar_size == 16;
  const auto read = [object, build, name, bytes, is_complex](Collector& collector) {
    if (object.entries >= 0) return read_rows(object, build, name, collector);
    collect_table(collector, {object.rows, object.cols, 0, name}, is_complex,
                  [&](std::int64_t i, std::int64_t j) { return build.value(object.body, i * object.cols + j); });
  };
  const Description description{name,
                                build.scalar_size == 4 ? "PETSc binary in float" : "PETSc binary",
                                is_complex,
                                object.entries < 0,
                                {{object.rows, object.cols}}};
  return {description, read};
}

Reader choose_object(const std::vector<PetscObject>& objects, Build build, const std::string& name,
                     const std::shared_ptr<const std::string>& bytes) {
  auto first = std::ranges::find(objects, mat_id, &PetscObject::id);
  if (first == objects.end()) first = std::ranges::find(objects, vec_id, &PetscObject::id);
  if (first == objects.end()) Source::fail_at(name, "this PETSc file doesn't begin with a Mat or a Vec");
  Reader reader = reader_of(*first, build, name, bytes);

  const auto fits = [&](const PetscObject& object) { return object.id == vec_id && object.rows == first->rows; };
  if (const auto b = std::ranges::find_if(objects, fits); first->id == mat_id && b != objects.end()) {
    const auto own_bytes = std::make_shared<const std::string>(b->body);  // so that the matrix's can go
    const PetscObject vector{.id = vec_id, .rows = b->rows, .body = *own_bytes};
    reader.right_hand_side = [=] { return [=] { return reader_of(vector, build, name, own_bytes); }; };
  }
  return reader;
}

/// 0 unless it begins with a class id.
std::int64_t index_size_of(std::string_view bytes) {
  for (const std::int64_t size : {4, 8}) {
    const std::int64_t id = std::ssize(bytes) < size ? 0 : Build{size, 0}.index(bytes, 0);
    if (id >= first_id && id <= last_id) return size;
  }
  return 0;
}

}  // namespace

bool is_petsc(Stream& stream) { return index_size_of(stream.peek(8)) > 0; }

Reader read_petsc(Stream stream, const ReadOptions& options) {
  if (const std::string_view header = stream.peek(24); header.size() == 24) {
    const Build build{index_size_of(header), 0};
    const std::int64_t id = build.index(header, 0);
    if (id == mat_id || id == vec_id)
      check_order({build.index(header, 1), id == mat_id ? build.index(header, 2) : 1, 0, stream.name()},
                  options.max_order);
  }
  const auto bytes = std::make_shared<const std::string>(stream.read_all());
  for (const std::int64_t scalar_size : {8, 16, 4}) {
    const Build build{index_size_of(*bytes), scalar_size};
    if (const auto objects = list_objects(*bytes, build)) return choose_object(*objects, build, stream.name(), bytes);
  }
  stream.fail(
      fmt::format("the sizes in this PETSc file don't fit its {} bytes; it is cut short or damaged", bytes->size()));
}

}  // namespace krylith::detail
