#include "solvers/cuda/drivers.cuh"

namespace krylith::detail::cuda {

template std::unique_ptr<Driver<double>> make_driver(const Problem<double>&);

}  // namespace krylith::detail::cuda
