#include <krylith.h>

#include <assert.h>
#include <math.h>
#include <string.h>

int main(void) {
  const int64_t row_offsets[] = {1, 2, 3};
  const int64_t columns[] = {1, 2};
  float values[] = {2, 4};
  const krylith_csr A = {.rows = 2,
                         .cols = 2,
                         .row_offsets = row_offsets,
                         .columns = columns,
                         .values = values,
                         .scalar_type = KRYLITH_FLOAT,
                         .index_type = KRYLITH_INT64,
                         .index_base = 1,
                         .executor = KRYLITH_CPU,
                         .device = 0,
                         .threads = 1,
                         .stream = NULL};
  const float b[] = {2, 8, 4, 4};
  float x[4] = {0};
  krylith_solver* solver = NULL;

  assert(krylith_create(&solver, &A, "solver=nobody") == KRYLITH_INVALID_ARGUMENT &&
         strstr(krylith_message(), "nobody"));
  assert(krylith_create(&solver, &A, "solver=cg preconditioner=jacobi") == KRYLITH_OK);
  assert(krylith_solve(solver, b, x) == KRYLITH_OK && fabsf(x[1] - 2) < 1e-4F);
  assert(krylith_iterations(solver) == 1 && krylith_relative_residual(solver) <= 1e-5);
  assert(strcmp(krylith_status(solver), "converged") == 0 && strlen(krylith_explanation(solver)) > 0);

  values[1] = 1;
  assert(krylith_refresh(solver) == KRYLITH_OK);
  assert(krylith_solve_many(solver, 2, b, x) == KRYLITH_OK && fabsf(x[3] - 4) < 1e-3F);
  krylith_destroy(solver);
  assert(krylith_gpu_count() >= 0);
}
