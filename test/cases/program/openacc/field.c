#include "field.h"
#include <stdlib.h>

double **field_new(int ny, int nx) {
  double **field = malloc(ny * sizeof *field);
  double *slab = calloc(ny * nx, sizeof *slab);
  for (int y = 0; y < ny; y++)
    field[y] = slab + y * nx;
  return field;
}
