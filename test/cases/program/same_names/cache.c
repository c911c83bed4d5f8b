#include "stages.h"
#include <omp.h>
#include <stdlib.h>

// The rows are device memory.
static struct state {
  long **rows;
  int count, length;
} state;

void cache_open(int count, int length) {
  state.count = count;
  state.length = length;
  state.rows = malloc(count * sizeof(long *));
  for (int i = 0; i < count; i++)
    state.rows[i] = omp_target_alloc(length * sizeof(long), omp_get_default_device());
}

long cache_sum(void) {
  long **rows = state.rows, sum = 0;
  int count = state.count, length = state.length;
#pragma omp target map(to: rows[0:count]) map(tofrom: sum)
  for (int i = 0; i < count; i++)
    for (int j = 0; j < length; j++)
      sum += rows[i][j] = 2;
  return sum;
}

void cache_close(void) {
  for (int i = 0; i < state.count; i++)
    omp_target_free(state.rows[i], omp_get_default_device());
  free(state.rows);
}
