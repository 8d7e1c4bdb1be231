krylith_layer(preconditioners ABOVE formats
  SOURCES chebyshev.cpp identity.cpp jacobi.cpp lanczos.cpp rigid_body_modes.cpp
          amg/aggregation.cpp amg/amg.cpp amg/classical.cpp amg/coarsest.cpp amg/cycle.cpp
          amg/findings.cpp amg/grid.cpp amg/hierarchy.cpp amg/input.cpp
          amg/samples.cpp amg/summary.cpp amg/transfer.cpp
  CUDA_SOURCES cuda/amg_cycle.cu cuda/amg_setup.cu cuda/chebyshev.cu cuda/jacobi.cu)

krylith_precompile(krylith_preconditioners atomic mutex fmt/core.h)
