// expect: warn rowmap-shallow-map
// why: this file passes host rows and another passes device rows, so mapping the rows would break that one
#include "fill.h"
#include <stdlib.h>

int main(void) {
  int n = 3, m = 5;
  long expected = n * m * (n + m - 2) / 2;
  if (fill_on_device_rows(n, m) != expected)
    return 1;

  int **local = malloc(n * sizeof *local);
  for (int i = 0; i < n; i++)
    local[i] = calloc(m, sizeof **local);
  return fill(local, n, m) != expected;
}
