#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/csr.hpp"
#include "krylith/error.hpp"
#include "krylith/pattern.hpp"

namespace krylith {

/// A generated test matrix, such as gallery<double>("diffusion7", 100, exec). It is the same on every run, thread count
/// and executor. Throws if the matrix is complex and T is real.
template <Scalar T, Index I = std::int32_t>
Csr<T, I> gallery(std::string_view name, std::int64_t size, const Executor& exec);

/// The same without its values, which never reach `exec`.
template <Index Offset = std::int32_t>
Pattern<Offset> gallery_pattern(std::string_view name, std::int64_t size, const Executor& exec);

/// Where the nodes of "elasticity" or "solid_p2" lie: a row of x, y and z for each. Throws for any other matrix.
template <Scalar T>
Dense<T> gallery_coordinates(std::string_view name, std::int64_t size, const Executor& exec);

std::vector<std::string> gallery_names();

/// Whether that matrix needs a complex scalar type. False for a name that the gallery doesn't have.
bool gallery_is_complex(std::string_view name);

}  // namespace krylith
