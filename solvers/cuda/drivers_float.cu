#include "solvers/cuda/drivers.cuh"

namespace krylith::detail::cuda {

template std::unique_ptr<Driver<float>> make_driver(const Problem<float>&);

}  // namespace krylith::detail::cuda
