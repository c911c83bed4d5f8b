#include "plate.h"

void spread(double **plate, double **next, int n, int steps) {
#pragma omp target data map(tofrom: plate[0:n][0:n]) map(alloc: next[0:n][0:n])
  for (int step = 0; step < steps; step++) {
#pragma omp target teams distribute parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        next[i][j] = (plate[i - 1][j] + plate[i + 1][j] +
                      plate[i][j - 1] + plate[i][j + 1]) / 4;
#pragma omp target teams distribute parallel for
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        plate[i][j] = next[i][j];
  }
}

void row_means(double **plate, double *mean, int n) {
#pragma omp target teams distribute parallel for \
    map(to: plate[0:n][0:n]) map(to: mean[0:n])
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += plate[i][j];
    mean[i] = sum / n;
  }
}
