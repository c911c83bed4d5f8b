#include "stages.h"
#include <stdlib.h>

// The rows are host memory.
static struct state {
  int count, length;
  long **rows;
} state;

void tally_open(int count, int length) {
  state.count = count;
  state.length = length;
  state.rows = malloc(count * sizeof(long *));
  for (int i = 0; i < count; i++)
    state.rows[i] = calloc(length, sizeof(long));
}

long tally_sum(void) {
  long **rows = state.rows, sum = 0;
  int count = state.count, length = state.length;
#pragma omp target map(tofrom: rows[0:count], sum)
  for (int i = 0; i < count; i++)
    for (int j = 0; j < length; j++)
      sum += ++rows[i][j];
  return sum;
}
