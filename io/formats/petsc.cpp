#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <optional>
#include <vector>

#include "io/formats/binary.hpp"
#include "io/formats/petsc_scalar.hpp"
#include "io/formats/readers.hpp"

// What PETSc's binary viewer writes: big-endian objects, one after another.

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
  PetscScalar scalar = {};

  /// -2 beyond the end, which no id or size can be.
  std::int64_t index(std::string_view bytes, std::int64_t k) const {
    if ((k + 1) * index_size > std::ssize(bytes)) return -2;
    const char* place = bytes.data() + k * index_size;
    return index_size == 4 ? load_number<std::int32_t>(place, true) : load_number<std::int64_t>(place, true);
  }

  bool begins_object(std::string_view bytes) const { return index(bytes, 0) >= first_id && index(bytes, 0) <= last_id; }
};

struct PetscObject {
  std::int64_t id = 0;
  std::int64_t rows = 0;
  std::int64_t cols = 1;
  std::int64_t entries = -1;      ///< -1 if it is dense, row after row
  std::string_view indices = {};  ///< the rows' lengths and the columns, or those of an IS
  std::string_view values = {};
  std::int64_t value_size = 0;  ///< 0 if it has no values
};

/// Takes a Mat, a Vec or an IS, if it is whole. Its values are as wide as makes them end with the file, or where
/// another object begins. The narrowest such width is right, since a wider one may step over whole objects.
std::optional<PetscObject> take_object(std::string_view& bytes, const Build& build) {
  const auto index = [&](std::int64_t k) { return build.index(bytes, k); };
  PetscObject object{index(0), index(1)};
  if (object.id == mat_id) object = {mat_id, index(1), index(2), index(3)};
  if (object.rows < 0 || object.cols < 0 || object.entries < -1) return std::nullopt;

  // In double, since a damaged header's sizes can overflow.
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  double indices = object.entries >= 0 ? real(object.rows) + real(object.entries) : 0;
  double values = object.entries >= 0 ? real(object.entries) : real(object.rows) * real(object.cols);
  if (object.id == is_id) std::swap(indices, values);
  std::string_view rest = bytes.substr((object.id == mat_id ? 4 : 2) * build.index_size);
  if (indices * real(build.index_size) > real(std::ssize(rest))) return std::nullopt;
  object.indices = rest.substr(0, static_cast<std::size_t>(indices) * build.index_size);
  rest.remove_prefix(object.indices.size());

  for (std::int64_t size = 2; size <= 32 && values * real(size) <= real(std::ssize(rest)); size *= 2) {
    object.values = rest.substr(0, static_cast<std::size_t>(values) * size);
    object.value_size = values > 0 ? size : 0;
    bytes = rest.substr(object.values.size());
    if (bytes.empty() || build.begins_object(bytes)) return object;
  }
  return std::nullopt;
}

[[noreturn]] void refuse_sizes(const std::string& name) {
  fail_at(name, "the sizes in this PETSc file don't fit its length; it is cut short or damaged");
}

/// Up to the end, or to one of a kind that we don't know.
std::vector<PetscObject> list_objects(std::string_view bytes, const Build& build, const std::string& name) {
  std::vector<PetscObject> objects;
  for (auto id = build.index(bytes, 0); id == mat_id || id == vec_id || id == is_id; id = build.index(bytes, 0)) {
    const std::optional<PetscObject> object = take_object(bytes, build);
    if (!object) refuse_sizes(name);
    objects.push_back(*object);
  }
  return objects;
}

/// What the widths of a file's values tell.
struct Widths {
  std::int64_t scalar = 0;
  std::vector<std::string_view> arrays;  ///< of that width

  /// How many Vecs have half of it. PETSc's own data files have real Vecs after a complex system.
  std::int64_t real_vectors = 0;
};

Widths widths_of(const std::vector<PetscObject>& objects, const std::string& name) {
  Widths widths;
  for (const PetscObject& object : objects) widths.scalar = std::max(widths.scalar, object.value_size);
  for (const PetscObject& object : objects) {
    if (object.value_size == 0) continue;
    if (object.value_size == widths.scalar) {
      widths.arrays.push_back(object.values);
    } else if (object.id == vec_id && 2 * object.value_size == widths.scalar && widths.scalar >= 8) {
      ++widths.real_vectors;
    } else {
      refuse_sizes(name);
    }
  }
  return widths;
}

PetscScalar stated_scalar(std::string_view stated, const Widths& widths, const std::string& name) {
  const PetscScalar scalar = PetscScalar::named(stated);
  if (widths.scalar != 0 && widths.scalar != scalar.size()) {
    fail_at(name, fmt::format("the file has {} bytes for each value, but {} takes {}; it has another scalar "
                              "type, or is cut short",
                              widths.scalar, scalar.name, scalar.size()));
  }
  if (widths.real_vectors > 0 && !scalar.is_complex) refuse_sizes(name);
  return scalar;
}

/// Two types share each of the usual widths, and the last object could have been cut at its middle. The values never
/// choose between such readings: they only give cause to refuse the presumed one.
PetscScalar inferred_scalar(const Widths& widths, const std::string& name) {
  const auto unless_it_suits = [&](std::string_view rival_name, std::string_view presumed_name, bool is_if_cut) {
    const PetscScalar rival = PetscScalar::named(rival_name);
    const PetscScalar presumed = PetscScalar::named(presumed_name);
    if (!suits_better(widths.arrays, rival, presumed)) return presumed;
    fail_at(name, fmt::format("a PETSc file doesn't record its scalar type, and this one's values look like {} "
                              "({}){}, but could be {} ({}); state the type with --petsc-scalar, or with "
                              "petsc_scalar in C++ and Python",
                              rival.name, rival.description, is_if_cut ? " in a file that is cut short" : "",
                              presumed.name, presumed.description));
  };
  if (widths.scalar == 0) return PetscScalar::named("float64");
  if (widths.scalar == 32) return PetscScalar::named("complex256");
  if (widths.scalar < 8) {
    const std::string_view real = widths.scalar == 2 ? "float16" : "float32";
    return widths.arrays.size() > 1 ? PetscScalar::named(real) : unless_it_suits("float64", real, true);
  }
  const std::string_view real = widths.scalar == 8 ? "float64" : "float128";
  const std::string_view complex = widths.scalar == 8 ? "complex64" : "complex128";
  if (widths.real_vectors > 1) return PetscScalar::named(complex);
  if (widths.real_vectors == 1) return unless_it_suits(real, complex, true);
  return widths.scalar == 8 ? unless_it_suits(complex, real, false) : unless_it_suits(real, complex, false);
}

void read_rows(const PetscObject& A, const Build& build, const std::string& name, Collector& collector) {
  const std::string_view lengths = A.indices;
  const std::string_view columns = lengths.substr(A.rows * build.index_size);
  const auto refuse_lengths = [&] {
    fail_at(name, fmt::format("the rows' lengths don't add up to the {} entries of the header", A.entries));
  };
  collector.begin({A.rows, A.cols, A.entries, name});
  std::int64_t k = 0;
  for (std::int64_t row = 0; row < A.rows; ++row) {
    const std::int64_t length = build.index(lengths, row);
    if (length < 0 || length > A.entries - k) refuse_lengths();
    for (const std::int64_t end = k + length; k < end; ++k) {
      const std::int64_t col = build.index(columns, k);
      if (col < 0 || col >= A.cols)
        fail_at(name, fmt::format("row {} has the column {}, which is not from 0 to {}", row, col, A.cols - 1));
      collector.add(checked({row, col, build.scalar.value(A.values, k)}, collector, name));
    }
  }
  if (k != A.entries) refuse_lengths();
}

/// `bytes` keeps the object's arrays alive.
Reader reader_of(const PetscObject& object, Build build, const std::string& name,
                 const std::shared_ptr<const std::string>& bytes) {
  if (object.value_size == build.scalar.real_size) build.scalar = build.scalar.real_part();
  const auto read = [object, build, name, bytes](Collector& collector) {
    if (object.entries >= 0) return read_rows(object, build, name, collector);
    const auto at = [&](std::int64_t i, std::int64_t j) {
      return build.scalar.value(object.values, i * object.cols + j);
    };
    collect_table(collector, {object.rows, object.cols, 0, name}, build.scalar.is_complex, at);
  };
  constexpr std::array precisions{" in half precision", " in float", "", " in quadruple precision"};
  const Description description{
      name,
      std::string("PETSc binary") + precisions.at(std::countr_zero<std::uint64_t>(build.scalar.real_size) - 1),
      build.scalar.is_complex,
      object.entries < 0,
      {{object.rows, object.cols}}};
  return {description, read};
}

Reader choose_object(const std::vector<PetscObject>& objects, const Build& build, const std::string& name,
                     const std::shared_ptr<const std::string>& bytes, bool is_stated) {
  auto first = std::ranges::find(objects, mat_id, &PetscObject::id);
  if (first == objects.end()) first = std::ranges::find(objects, vec_id, &PetscObject::id);
  if (first == objects.end()) fail_at(name, "this PETSc file doesn't begin with a Mat or a Vec");
  Reader reader = reader_of(*first, build, name, bytes);

  const auto fits = [&](const PetscObject& object) { return object.id == vec_id && object.rows == first->rows; };
  if (const auto b = std::ranges::find_if(objects, fits); first->id == mat_id && b != objects.end()) {
    const auto own_bytes = std::make_shared<const std::string>(b->values);  // so that the matrix's can go
    const PetscObject vector{.id = vec_id, .rows = b->rows, .values = *own_bytes, .value_size = b->value_size};
    const bool may_be_cut =
        !is_stated && b->value_size == build.scalar.size() / 2 && b->values.end() == std::string_view(*bytes).end();
    const auto open = [=] {
      if (!may_be_cut) return reader_of(vector, build, name, own_bytes);
      fail_at(name, fmt::format("the right-hand side has half the bytes that {0} takes, so it is real or cut short; "
                                "if the file is whole, give --petsc-scalar {0}, or petsc_scalar in C++",
                                build.scalar.name));
    };
    reader.right_hand_side = [open] { return Opener(open); };
  }
  return reader;
}

/// 0 unless it begins with a class id.
std::int64_t index_size_of(std::string_view bytes) {
  for (const std::int64_t size : {4, 8}) {
    if (Build{size}.begins_object(bytes)) return size;
  }
  return 0;
}

}  // namespace

bool is_petsc(Stream& stream) { return index_size_of(stream.peek(8)) > 0; }

Reader read_petsc(Stream stream, const ReadOptions& options) {
  if (const std::string_view header = stream.peek(24); header.size() == 24) {
    const Build build{index_size_of(header)};
    const std::int64_t id = build.index(header, 0);
    if (id == mat_id || id == vec_id)
      check_order({build.index(header, 1), id == mat_id ? build.index(header, 2) : 1, 0, stream.name()},
                  options.max_order);
  }
  const auto bytes = std::make_shared<const std::string>(stream.read_all());
  Build build{index_size_of(*bytes)};
  const std::vector<PetscObject> objects = list_objects(*bytes, build, stream.name());
  const Widths widths = widths_of(objects, stream.name());
  const bool is_stated = options.petsc_scalar != "auto";
  build.scalar =
      is_stated ? stated_scalar(options.petsc_scalar, widths, stream.name()) : inferred_scalar(widths, stream.name());
  return choose_object(objects, build, stream.name(), bytes, is_stated);
}

}  // namespace krylith::detail
