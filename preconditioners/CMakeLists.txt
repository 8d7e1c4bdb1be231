krylith_layer(preconditioners ABOVE formats SOURCES identity.cpp jacobi.cpp CUDA_SOURCES cuda/jacobi.cu)
