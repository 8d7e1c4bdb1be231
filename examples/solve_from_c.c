/* Solves on a C program's own arrays, changes the values in place, and solves again. */

#include <krylith.h>
#include <stdio.h>
#include <stdlib.h>

static void check(krylith_code code) {
  if (code == KRYLITH_OK) return;
  fprintf(stderr, "%s\n", krylith_message());
  exit(1);
}

int main(void) {
  /* 4 1 0
     2 5 1
     0 3 6 */
  const int32_t row_offsets[] = {0, 2, 5, 7};
  const int32_t columns[] = {0, 1, 0, 1, 2, 1, 2};
  double values[] = {4, 1, 2, 5, 1, 3, 6};
  const double b[] = {6, 15, 24};
  double x[] = {0, 0, 0};

  const krylith_csr A = {.rows = 3, .cols = 3, .row_offsets = row_offsets, .columns = columns, .values = values};
  krylith_solver* solver = NULL;
  check(krylith_create(&solver, &A, "rtol=1e-10"));
  check(krylith_solve(solver, b, x));
  printf("%s\nx = %g %g %g\n", krylith_explanation(solver), x[0], x[1], x[2]);

  for (int k = 0; k < 7; ++k) values[k] *= 2;
  check(krylith_refresh(solver));
  check(krylith_solve(solver, b, x));
  printf("with A doubled, x = %g %g %g\n", x[0], x[1], x[2]);

  krylith_destroy(solver);
  return 0;
}
