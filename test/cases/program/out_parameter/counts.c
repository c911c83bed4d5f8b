#include "counts.h"
#include <stdlib.h>

int counts_create(int ***out, int groups, int bins) {
  *out = malloc(groups * sizeof **out);
  if (!*out)
    return -1;
  for (int g = 0; g < groups; g++)
    (*out)[g] = calloc(bins, sizeof(int));
  return 0;
}

void counts_destroy(int **counts, int groups) {
  for (int g = 0; g < groups; g++)
    free(counts[g]);
  free(counts);
}
