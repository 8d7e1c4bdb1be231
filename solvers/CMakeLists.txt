krylith_layer(solvers ABOVE preconditioners
  SOURCES adjoint.cpp agreed_preconditioner.cpp autopsy.cpp compare.cpp condition.cpp diagnosis.cpp equilibration.cpp
    error_estimator.cpp float_copy.cpp
    given_diagonal.cpp judge.cpp ladder.cpp named_options.cpp null_space.cpp options.cpp packing.cpp pairs.cpp plan.cpp
    preconditioners.cpp recheck.cpp refinement.cpp residual_test.cpp result.cpp solver.cpp stage.cpp cpu/driver.cpp cpu/passes.cpp
  CUDA_SOURCES cuda/driver.cu cuda/passes_complex.cu cuda/passes_double.cu cuda/passes_float.cu)
