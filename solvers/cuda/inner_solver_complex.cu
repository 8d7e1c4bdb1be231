#include "solvers/cuda/inner_solver.cuh"

namespace krylith::detail::cuda {

template std::unique_ptr<InnerSolver<Complex<float>>> make_inner_solver(const InnerProblem<Complex<float>>&);
template std::unique_ptr<InnerSolver<Complex<double>>> make_inner_solver(const InnerProblem<Complex<double>>&);

}  // namespace krylith::detail::cuda
