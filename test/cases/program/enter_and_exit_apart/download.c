#include "transfer.h"

void download(double **result, int height, int width) {
  if (!result || height <= 0 || width <= 0)
    return;
#pragma omp target exit data map(from: result[0:height])
}
