#include "grid.h"

void grid_cool(struct grid *g, double by) {
  double **cells = g->cells;
  int height = g->height, width = g->width;
#pragma omp target teams distribute parallel for map(tofrom: cells[0:height])
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      cells[y][x] -= by;
}
