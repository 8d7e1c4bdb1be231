krylith_layer(solvers ABOVE preconditioners
  SOURCES attempt.cpp choice.cpp options.cpp result.cpp solver.cpp cpu/drivers.cpp
  CUDA_SOURCES cuda/drivers.cu)
