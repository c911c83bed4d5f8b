#include "ramp.h"
#include <stdlib.h>

int **ramp_new(int rows, int cols) {
  int **ramp = malloc(rows * sizeof *ramp);
  for (int i = 0; i < rows; i++) {
    ramp[i] = malloc(cols * sizeof **ramp);
    for (int j = 0; j < cols; j++)
      ramp[i][j] = i + j;
  }
  return ramp;
}
