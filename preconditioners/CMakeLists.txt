krylith_layer(preconditioners ABOVE formats
  SOURCES identity.cpp jacobi.cpp rigid_body_modes.cpp
  CUDA_SOURCES cuda/jacobi.cu)
