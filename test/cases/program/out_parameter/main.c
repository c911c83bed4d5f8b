// expect: fix rowmap-shallow-map
// why: the table comes through an out-parameter, and its extents have other names here
#include "counts.h"

int main(void) {
  int days = 7, hours = 24, wrong = 0;
  int **visits;
  if (counts_create(&visits, days, hours) != 0)
    return 2;

#pragma omp target teams distribute parallel for map(tofrom: visits[0:days])
  for (int d = 0; d < days; d++)
    for (int h = 0; h < hours; h++)
      visits[d][h] += d * h;

  for (int d = 0; d < days; d++)
    for (int h = 0; h < hours; h++)
      wrong += visits[d][h] != d * h;
  counts_destroy(visits, days);
  return wrong != 0;
}
