#ifndef GRID_H
#define GRID_H

struct grid {
  int height, width;
  double **cells;
};

void grid_init(struct grid *g, int height, int width);
void grid_cool(struct grid *g, double by);
void grid_release(struct grid *g);

#endif
