#include "plate.h"
#include <stdlib.h>

double **new_plate(int n, double edge) {
  double **plate = malloc(n * sizeof *plate);
  for (int i = 0; i < n; i++)
    plate[i] = calloc(n, sizeof **plate);
  for (int j = 0; j < n; j++)
    plate[0][j] = edge;
  return plate;
}

void free_plate(double **plate, int n) {
  for (int i = 0; i < n; i++)
    free(plate[i]);
  free(plate);
}
