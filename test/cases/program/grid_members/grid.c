#include "grid.h"
#include <stdlib.h>

void grid_init(struct grid *g, int height, int width) {
  g->height = height;
  g->width = width;
  g->cells = malloc(height * sizeof *g->cells);
  for (int y = 0; y < height; y++)
    g->cells[y] = calloc(width, sizeof **g->cells);
}

void grid_release(struct grid *g) {
  for (int y = 0; y < g->height; y++)
    free(g->cells[y]);
  free(g->cells);
}
