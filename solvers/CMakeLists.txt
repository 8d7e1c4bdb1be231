krylith_layer(solvers ABOVE preconditioners
  SOURCES attempt.cpp choice.cpp null_space.cpp options.cpp packing.cpp result.cpp solver.cpp cpu/drivers.cpp
  CUDA_SOURCES cuda/drivers_complex.cu cuda/drivers_double.cu cuda/drivers_float.cu)
