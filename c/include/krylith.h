/* Krylith from C99 and later, and through krylith.f90 from Fortran. docs/c.md is its manual. */
#ifndef KRYLITH_H
#define KRYLITH_H

/* NOLINTBEGIN(modernize-use-using): this is C */

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a call returns. After any but the first, krylith_message() says what went wrong. */
typedef enum krylith_code {
  KRYLITH_OK = 0,
  KRYLITH_NOT_CONVERGED = 1, /* the solve ran: x is finite, and the result can be read */
  KRYLITH_INVALID_ARGUMENT = 2,
  KRYLITH_OUT_OF_MEMORY = 3,
  KRYLITH_DEVICE_ERROR = 4,
  KRYLITH_INTERNAL_ERROR = 5,
  KRYLITH_FILE_ERROR = 6
} krylith_code;

/* A complex number is its real part, then its imaginary part, as in C, C++ and Fortran. */
enum { KRYLITH_DOUBLE = 0, KRYLITH_FLOAT = 1, KRYLITH_COMPLEX_DOUBLE = 2, KRYLITH_COMPLEX_FLOAT = 3 };
enum { KRYLITH_INT32 = 0, KRYLITH_INT64 = 1 };
enum { KRYLITH_CPU = 0, KRYLITH_CUDA = 1 };

/* Your matrix, in compressed sparse rows. The members after `values` may be left 0, for doubles and 32-bit indices
   that start at 0, in host memory. */
typedef struct krylith_csr {
  int64_t rows;
  int64_t cols;
  const void* row_offsets; /* rows + 1 of them */
  const void* columns;
  const void* values;
  int scalar_type; /* of the values, b and x */
  int index_type;  /* of the offsets and the columns */
  int index_base;  /* 0 or 1 */
  int executor;    /* where the arrays, b and x are, and where the work is done */
  int device;      /* for KRYLITH_CUDA: the GPU's number */
  int threads;     /* for KRYLITH_CPU: 0 lets OpenMP choose */
  void* stream;    /* for KRYLITH_CUDA: a cudaStream_t, or null for the default stream */
} krylith_csr;

/* Use one from one thread at a time. */
typedef struct krylith_solver krylith_solver;

/* Sets a solver up on A's arrays, which it doesn't copy and never writes. They must outlive it.
   `options` is null, or such as "solver=cg preconditioner=amg rtol=1e-10". On failure, *solver is null. */
krylith_code krylith_create(krylith_solver** solver, const krylith_csr* A, const char* options);

/* Solves Ax = b. x holds the guess, then the answer. Returns when the answer is there. */
krylith_code krylith_solve(krylith_solver* solver, const void* b, void* x);

/* The same for `count` right-hand sides, each directly after the last. */
krylith_code krylith_solve_many(krylith_solver* solver, int64_t count, const void* b, void* x);

/* The same with options for this solve alone, such as "rtol=1e-3 transpose=true". They are rtol, atol, max_iterations
   and transpose, which is false, true or conjugate. */
krylith_code krylith_solve_with(krylith_solver* solver, int64_t count, const void* b, void* x, const char* options);

/* Follows A's values after they have changed in place. Skipping this only costs iterations. */
krylith_code krylith_refresh(krylith_solver* solver);

/* Null is ignored. */
void krylith_destroy(krylith_solver* solver);

/* The result of the solver's latest solve. Without one, these give -1, NaN and empty texts.
   A text is valid until the next solve, or until the solver is destroyed. */

int64_t krylith_iterations(const krylith_solver* solver);

/* |b - Ax| / |b|, computed from the x that was returned. */
double krylith_relative_residual(const krylith_solver* solver);

/* An estimate of x's relative error. */
double krylith_error_estimate(const krylith_solver* solver);

/* "converged", "iteration_limit", "time_limit", "stagnated", "breakdown", "indefinite" or "non_finite". */
const char* krylith_status(const krylith_solver* solver);

/* A few lines: what ran, why, how it ended, and any warnings. */
const char* krylith_explanation(const krylith_solver* solver);

/* Reads a file into new arrays on the host, with the scalar_type, index_type and index_base that A states.
   `options` is null, or such as "variable=K". On failure, A is as it was. */
krylith_code krylith_read_matrix(krylith_csr* A, const char* path, const char* options);

/* Reads A->rows values into b, on the host: the right-hand side that is stored with a file's matrix, or else the file.
 */
krylith_code krylith_read_vector(const krylith_csr* A, void* b, const char* path, const char* options);

/* Frees the arrays that krylith_read_matrix made, after any solver on them. Null is ignored. */
void krylith_free_matrix(krylith_csr* A);

/* The cause of this thread's latest failure. It is valid until the next. */
const char* krylith_message(void);

/* 0 without a driver, and in a CPU-only build. */
int krylith_gpu_count(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-use-using) */

#endif
