krylith_layer(preconditioners ABOVE formats
  SOURCES block_jacobi.cpp canonical_rows.cpp chebyshev.cpp fsai.cpp identity.cpp jacobi.cpp lanczos.cpp
          rigid_body_modes.cpp
          amg/aggregation.cpp amg/amg.cpp amg/classical.cpp amg/coarsest.cpp amg/cycle.cpp
          amg/findings.cpp amg/grid.cpp amg/hierarchy.cpp amg/input.cpp
          amg/samples.cpp amg/summary.cpp amg/transfer.cpp
          factor/augmented.cpp factor/factorisation.cpp factor/host_rows.cpp factor/inverse.cpp factor/matching.cpp
          factor/ordering.cpp factor/preparation.cpp factor/scales.cpp factor/threshold.cpp factor/triangle.cpp
          factor/zero_fill.cpp
  CUDA_SOURCES cuda/amg_cycle.cu cuda/amg_setup.cu cuda/approximate_inverses.cu cuda/chebyshev.cu cuda/factor.cu)

target_link_libraries(krylith_preconditioners PRIVATE Eigen3::Eigen)
krylith_precompile(krylith_preconditioners atomic mutex fmt/format.h)
