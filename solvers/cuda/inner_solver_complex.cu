#include "solvers/cuda/inner_solver.cuh"

namespace krylith::detail::cuda {

template std::unique_ptr<Passes<Complex<float>>> make_passes(const InnerProblem<Complex<float>>&);
template std::unique_ptr<Passes<Complex<double>>> make_passes(const InnerProblem<Complex<double>>&);

}  // namespace krylith::detail::cuda
