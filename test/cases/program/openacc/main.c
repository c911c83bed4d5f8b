// expect: fix rowmap-shallow-map
// flags: -fopenacc
// why: one file cuts the rows from a slab, and an OpenACC kernel in another copies only the table
#include "field.h"

int main(void) {
  int ny = 6, nx = 5, wrong = 0;
  double **wind = field_new(ny, nx);
  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++)
      wind[y][x] = y - x;

  field_scale(wind, ny, nx, 4);

  for (int y = 0; y < ny; y++)
    for (int x = 0; x < nx; x++)
      wrong += wind[y][x] != 4 * (y - x);
  return wrong != 0;
}
