/* Heats the top edge of a plate, and prints how far the heat has spread. */
#include "plate.h"
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int n = 32, steps = 100;
  double **plate = new_plate(n, 100);
  double **next = new_plate(n, 0);
  double *mean = calloc(n, sizeof *mean);

  spread(plate, next, n, steps);
  row_means(plate, mean, n);
  for (int i = 4; i <= 12; i += 4)
    printf("row %2d: %5.2f degrees\n", i, mean[i]);

  free(mean);
  free_plate(next, n);
  free_plate(plate, n);
  return 0;
}
