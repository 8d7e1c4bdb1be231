#include "krylith/gallery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/instantiate.hpp"
#include "core/listing.hpp"
#include "core/loops/loops.hpp"
#include "core/memory/host_capacity.hpp"
#include "core/memory/host_memory.hpp"
#include "formats/host_csr.hpp"
#include "gallery/generators.hpp"

namespace krylith {
namespace {

using detail::HostMatrix;
using detail::Part;

/// What a size leads to, known before anything is allocated. In double, so that nothing wraps.
struct Extent {
  double rows;
  double entries;  ///< exact for the grids, and a little high for the others
};

Extent square_faces(double side) { return {side * side, (5 * side - 4) * side}; }
Extent cube_faces(double side) { return {side * side * side, (7 * side - 6) * side * side}; }
Extent cube_corners(double side) { return {side * side * side, std::pow(3 * side - 2, 3)}; }
Extent cube_blocks(double side) { return {3 * cube_corners(side).rows, 9 * cube_corners(side).entries}; }
Extent clamped_cube(double side) {
  return {3 * side * std::pow(side + 1, 2), 9 * (3 * side - 2) * std::pow(3 * side + 1, 2)};
}
Extent cloud(double points) { return {points, 16 * points}; }
Extent graph(double scale) { return {std::exp2(scale), 16 * std::exp2(scale)}; }
Extent relations(double order) { return {order, 53 * order}; }
Extent with_row_length(double rows, double length) { return {rows, length * rows}; }
Extent quadratic_nodes(double side) { return with_row_length(2 * side * std::pow(2 * side + 1, 2), 29); }
Extent quadratic_blocks(double side) { return with_row_length(3 * quadratic_nodes(side).rows, 87); }
Extent channel(double side) {
  return with_row_length(6 * side * std::pow(2 * side - 1, 2) + std::pow(side + 1, 3), 44);
}
Extent past_inflow(double side) { return with_row_length(side * std::pow(side + 1, 2), 15); }
Extent inner_edges(double side) { return with_row_length(((7 * side - 9) * side + 3) * side, 17); }
Extent all_vertices(double side) { return with_row_length(std::pow(side + 1, 3), 15); }
Extent two_phases(double side) { return with_row_length(2 * side * side * side, 11); }
Extent two_layers(double side) { return with_row_length(2 * side * side + 2 + std::floor(side * side / 4096), 3.3); }
Extent hubs_and_chains(double nodes) { return with_row_length(nodes, 4.8); }

struct Kind {
  std::string_view name;
  std::string_view size_means;
  std::int64_t least_size;
  Extent (*extent)(double size);
  double scratch_bytes_per_row;
  HostMatrix (*generate)(const Executor& host, std::int64_t size, Part part);
  int block_size = 1;
  std::vector<double> (*coordinates)(std::int64_t size) = nullptr;
  bool is_complex = false;
};

constexpr std::string_view grid_side = "the number of cells along a side";

constexpr std::array kinds{
    Kind{"diffusion5", grid_side, 1, square_faces, 8, detail::diffusion5},
    Kind{"diffusion7", grid_side, 1, cube_faces, 8, detail::diffusion7},
    Kind{"diffusion27", grid_side, 1, cube_corners, 8, detail::diffusion27},
    Kind{"poisson7", grid_side, 1, cube_faces, 8, detail::poisson7},
    Kind{"convection7", grid_side, 1, cube_faces, 8, detail::convection7},
    Kind{"block3", grid_side, 1, cube_blocks, 112, detail::block3, 3},
    Kind{"elasticity", "the number of elements along a side", 1, clamped_cube, 8, detail::elasticity, 3,
         detail::elasticity_coordinates},
    Kind{"mesh", "the number of points", 1000, cloud, 192, detail::mesh},
    Kind{"rmat", "the base-2 logarithm of the number of rows", 1, graph, 72, detail::rmat},
    Kind{"sieve", "the number of rows", 1, relations, 224, detail::sieve},
    Kind{"heat_p2", grid_side, 1, quadratic_nodes, 32, detail::heat_p2},
    Kind{"solid_p2", grid_side, 1, quadratic_blocks, 16, detail::solid_p2, 3, detail::solid_p2_coordinates},
    Kind{"stokes", grid_side, 2, channel, 16, detail::stokes},
    Kind{"oseen", grid_side, 2, channel, 16, detail::oseen},
    Kind{"transport", grid_side, 1, past_inflow, 64, detail::transport},
    Kind{"eddy", grid_side, 1, inner_edges, 40, detail::eddy},
    Kind{"acoustics", grid_side, 1, all_vertices, 184, detail::acoustics, 1, nullptr, true},
    Kind{"reservoir", grid_side, 1, two_phases, 8, detail::reservoir, 2},
    Kind{"power_grid", "the number of wires in a layer", 2, two_layers, 32, detail::power_grid},
    Kind{"network", "the number of nodes", 1, hubs_and_chains, 32, detail::network},
};

const Kind& find_kind(std::string_view name) {
  const auto* kind = std::ranges::find(kinds, name, &Kind::name);
  if (kind != kinds.end()) return *kind;
  throw InvalidArgument(fmt::format("the gallery has no matrix \"{}\"; its names are {}", name,
                                    detail::comma_separated(kinds, &Kind::name)));
}

std::string label_of(const Kind& kind, std::int64_t size) { return fmt::format("gallery:{}:{}", kind.name, size); }

Extent checked_extent(const Kind& kind, std::int64_t size) {
  const std::string label = label_of(kind, size);
  if (size < kind.least_size) {
    throw InvalidArgument(fmt::format("{} is too small: the size is {}, and must be at least {}", label,
                                      kind.size_means, kind.least_size));
  }
  const Extent extent = kind.extent(static_cast<double>(size));
  if (constexpr auto most_rows = std::numeric_limits<std::int32_t>::max(); extent.rows > most_rows) {
    throw InvalidArgument(fmt::format("{} is too large: the size is {}, and a gallery matrix has at most {} rows",
                                      label, kind.size_means, most_rows));
  }
  return extent;
}

/// `converted_bytes` is what an entry needs besides the generator's own copy of it.
void check_size(const Kind& kind, std::int64_t size, Part part, std::int64_t most_entries,
                std::size_t converted_bytes) {
  const std::string label = label_of(kind, size);
  const Extent whole = checked_extent(kind, size);
  const double rows = whole.rows / part.count;
  const double entries = whole.entries / part.count;
  if (entries > static_cast<double>(most_entries)) {
    throw InvalidArgument(
        fmt::format("{} has about {:.3g} entries, too many for 32-bit indices; choose a smaller size, or in C++ "
                    "std::int64_t indices",
                    part.count > 1 ? "a rank's part of " + label : label, entries));
  }
  const auto entry_bytes = static_cast<double>(sizeof(std::int32_t) + sizeof(double) + converted_bytes);
  detail::check_host_capacity(label,
                              entries * entry_bytes + rows * (sizeof(std::int64_t) + kind.scratch_bytes_per_row));
}

/// The array as `To`s on `exec`. It is copied only to change its type or its executor.
template <class To, class From>
Array<To> deliver(const Array<From>& array, const Executor& exec) {
  const Executor& host = array.executor();
  if constexpr (std::is_same_v<To, From>) {
    return host == exec ? array : array.to(exec);
  } else {
    auto converted = Array<To>::uninitialized(host, array.size());
    const From* source = array.data();
    To* target = converted.data();
    detail::cpu::for_each(host, array.size(), [=](std::int64_t i) { target[i] = static_cast<Real<To>>(source[i]); });
    return deliver<To>(converted, exec);
  }
}

template <Scalar T>
Array<T> deliver_values(const HostMatrix& A, const Executor& exec) {
  if constexpr (is_complex<T>) {
    if (A.imaginary_parts) {
      const Executor& host = A.values.executor();
      auto values = Array<T>::uninitialized(host, A.values.size());
      const double* real = A.values.data();
      const double* imaginary = A.imaginary_parts->data();
      T* target = values.data();
      detail::cpu::for_each(host, values.size(), [=](std::int64_t i) {
        target[i] = T(static_cast<Real<T>>(real[i]), static_cast<Real<T>>(imaginary[i]));
      });
      return deliver<T>(values, exec);
    }
  }
  return deliver<T>(A.values, exec);
}

HostMatrix generate(std::string_view name, std::int64_t size, Part part, const Executor& exec,
                    std::int64_t most_entries, std::size_t converted_bytes) {
  return detail::with_host_memory("generating a gallery matrix", [&] {
    const Kind& kind = find_kind(name);
    check_size(kind, size, part, most_entries, converted_bytes);
    return kind.generate(detail::host_of(exec), size, part);
  });
}

}  // namespace

template <Scalar T, Index I>
Csr<T, I> detail::gallery_part(std::string_view name, std::int64_t size, Part part, const Executor& exec) {
  if (!is_complex<T> && gallery_is_complex(name)) {
    throw InvalidArgument(fmt::format("gallery:{}:{} is complex, and needs a complex scalar type", name, size));
  }
  const HostMatrix A =
      generate(name, size, part, exec, std::numeric_limits<I>::max(),
               (std::is_same_v<T, double> ? 0 : sizeof(T)) + (std::is_same_v<I, std::int32_t> ? 0 : sizeof(I)));
  return Csr<T, I>::from_arrays(A.range.count(), A.range.order, deliver<I>(A.row_offsets, exec),
                                deliver<I>(A.columns, exec), deliver_values<T>(A, exec), Validate::no);
}

int detail::gallery_block_size(std::string_view name) { return find_kind(name).block_size; }

template <Scalar T, Index I>
Csr<T, I> gallery(std::string_view name, std::int64_t size, const Executor& exec) {
  return detail::gallery_part<T, I>(name, size, {}, exec);
}

template <Index Offset>
Pattern<Offset> gallery_pattern(std::string_view name, std::int64_t size, const Executor& exec) {
  const HostMatrix A = generate(name, size, {}, exec, std::numeric_limits<Offset>::max(), 0);
  return Pattern<Offset>::from_arrays(A.range.order, A.range.order, deliver<Offset>(A.row_offsets, exec),
                                      deliver<std::int32_t>(A.columns, exec), Validate::no);
}

template <Scalar T>
Dense<T> gallery_coordinates(std::string_view name, std::int64_t size, const Executor& exec) {
  const Kind& kind = find_kind(name);
  if (kind.coordinates == nullptr) {
    throw InvalidArgument(
        fmt::format("the gallery's \"{}\" has no coordinates; only \"elasticity\" and \"solid_p2\" have", name));
  }
  detail::check_host_capacity(label_of(kind, size), checked_extent(kind, size).rows * (sizeof(double) + sizeof(T)));
  return detail::with_host_memory("generating a gallery matrix's coordinates", [&] {
    const std::vector<double> coordinates = kind.coordinates(size);
    return Dense<T>::from_vector(exec, std::vector<T>(coordinates.begin(), coordinates.end()), 3);
  });
}

std::vector<std::string> gallery_names() {
  std::vector<std::string> names(kinds.size());
  std::ranges::transform(kinds, names.begin(), &Kind::name);
  return names;
}

bool gallery_is_complex(std::string_view name) {
  return std::ranges::any_of(kinds, [&](const Kind& kind) { return kind.name == name && kind.is_complex; });
}

#define INSTANTIATE(T, I)                                                                         \
  template Csr<T, I> detail::gallery_part(std::string_view, std::int64_t, Part, const Executor&); \
  template Csr<T, I> gallery(std::string_view, std::int64_t, const Executor&);
KRYLITH_FOR_SCALARS_AND_INDICES(INSTANTIATE)

#define INSTANTIATE_COORDINATES(T) \
  template Dense<T> gallery_coordinates(std::string_view, std::int64_t, const Executor&);
KRYLITH_FOR_SCALARS(INSTANTIATE_COORDINATES)

#define INSTANTIATE_PATTERN(I) template Pattern<I> gallery_pattern(std::string_view, std::int64_t, const Executor&);
KRYLITH_FOR_INDICES(INSTANTIATE_PATTERN)

}  // namespace krylith
