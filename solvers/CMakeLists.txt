krylith_layer(solvers ABOVE preconditioners)
