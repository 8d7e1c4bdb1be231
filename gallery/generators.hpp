#pragma once

#include <cstdint>
#include <vector>

#include "gallery/host_matrix.hpp"

// Each generator runs on the threads of `host`, and takes a size that has been checked.

namespace krylith::detail {

HostMatrix diffusion5(const Executor& host, std::int64_t side, Part part);
HostMatrix diffusion7(const Executor& host, std::int64_t side, Part part);
HostMatrix diffusion27(const Executor& host, std::int64_t side, Part part);
HostMatrix poisson7(const Executor& host, std::int64_t side, Part part);
HostMatrix convection7(const Executor& host, std::int64_t side, Part part);
HostMatrix block3(const Executor& host, std::int64_t side, Part part);
HostMatrix elasticity(const Executor& host, std::int64_t side, Part part);
HostMatrix mesh(const Executor& host, std::int64_t points, Part part);
HostMatrix rmat(const Executor& host, std::int64_t scale, Part part);
HostMatrix sieve(const Executor& host, std::int64_t order, Part part);

/// Every node's x, then every y, then every z.
std::vector<double> elasticity_coordinates(std::int64_t side);

}  // namespace krylith::detail
