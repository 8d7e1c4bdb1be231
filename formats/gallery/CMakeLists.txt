# The generated test matrices.
