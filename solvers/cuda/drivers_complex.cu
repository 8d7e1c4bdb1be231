#include "solvers/cuda/drivers.cuh"

namespace krylith::detail::cuda {

template std::unique_ptr<Driver<Complex<float>>> make_driver(const Problem<Complex<float>>&);
template std::unique_ptr<Driver<Complex<double>>> make_driver(const Problem<Complex<double>>&);

}  // namespace krylith::detail::cuda
