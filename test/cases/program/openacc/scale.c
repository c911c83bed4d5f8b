#include "field.h"

void field_scale(double **field, int ny, int nx, double factor) {
#pragma acc parallel loop collapse(2) copy(field[0:ny])
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++)
      field[y][x] *= factor;
}
