#include "solvers/cuda/inner_solver.cuh"

namespace krylith::detail::cuda {

template std::unique_ptr<Passes<double>> make_passes(const InnerProblem<double>&);

}  // namespace krylith::detail::cuda
