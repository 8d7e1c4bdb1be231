#include "preconditioners/amg/rigid_body_modes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/instantiate.hpp"
#include "krylith/error.hpp"

namespace krylith {
namespace {

/// The coordinates less their mean, which keeps the rotations of a distant body apart from its translations.
template <class T>
Dense<T> centred(const Dense<T>& coordinates, const detail::RowDistribution& ranks) {
  const double nodes = std::max(ranks.total(static_cast<double>(coordinates.rows())), 1.0);
  const auto ones = Dense<T>::filled(coordinates.executor(), coordinates.rows(), T{1});
  // With these, the mean is finite whenever the coordinates are.
  const auto weights = Dense<T>::filled(ones.executor(), ones.rows(), T{1} / static_cast<Real<T>>(nodes));
  Dense<T> offsets = coordinates.clone();
  for (std::int64_t axis = 0; axis < offsets.cols(); ++axis) {
    const T mean =
        static_cast<T>(ranks.total(static_cast<std::conditional_t<is_complex<T>, std::complex<double>, double>>(
            dot(weights, offsets.column(axis)))));
    if (!std::isfinite(std::abs(mean))) {
      throw InvalidArgument(
          fmt::format("the coordinates have an infinity or a NaN in column {}; they must be finite", axis));
    }
    axpy(-mean, ones, offsets.column(axis));
  }
  return offsets;
}

}  // namespace

template <Scalar T>
Dense<T> detail::rigid_body_modes(const Dense<T>& coordinates, const RowDistribution& ranks) {
  const std::int64_t nodes = coordinates.rows();
  const std::int64_t dimensions = coordinates.cols();
  if (dimensions != 2 && dimensions != 3) {
    throw InvalidArgument(fmt::format(
        "the coordinates are {} x {}, but must have a row for each node, and 2 or 3 columns", nodes, dimensions));
  }
  const std::int64_t rotations = dimensions == 2 ? 1 : 3;
  auto modes = Dense<T>::zeros(coordinates.executor(), dimensions * nodes, dimensions + rotations);
  const Dense<T> offsets = centred(coordinates, ranks);
  if (nodes == 0) return modes;

  const auto motion = [&](std::int64_t mode, std::int64_t axis) {
    return Dense<T>::view(modes.executor(), modes.column(mode).data() + axis, nodes, 1, Strides{.row = dimensions},
                          Validate::no);
  };
  for (std::int64_t axis = 0; axis < dimensions; ++axis) fill(motion(axis, axis), 1);

  for (std::int64_t k = 0; k < rotations; ++k) {
    const std::int64_t about = dimensions == 2 ? 2 : k;
    const std::int64_t from = (about + 1) % 3;
    const std::int64_t towards = (about + 2) % 3;
    axpy(-1, offsets.column(towards), motion(dimensions + k, from));
    copy(offsets.column(from), motion(dimensions + k, towards));
  }
  return modes;
}

template <Scalar T>
Dense<T> rigid_body_modes(const Dense<T>& coordinates) {
  return detail::rigid_body_modes(coordinates, {});
}

#define KRYLITH_INSTANTIATE(T)                         \
  template Dense<T> rigid_body_modes(const Dense<T>&); \
  template Dense<T> detail::rigid_body_modes(const Dense<T>&, const detail::RowDistribution&);
KRYLITH_FOR_SCALARS(KRYLITH_INSTANTIATE)

}  // namespace krylith
