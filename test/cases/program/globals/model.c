#include "model.h"
#include <stdlib.h>

float **pressure;
int levels, columns;

void model_allocate(int level_count, int column_count) {
  levels = level_count;
  columns = column_count;
  pressure = malloc(levels * sizeof *pressure);
  for (int k = 0; k < levels; k++)
    pressure[k] = calloc(columns, sizeof **pressure);
}
