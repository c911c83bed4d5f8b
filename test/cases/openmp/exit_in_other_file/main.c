// expect: fix rowmap-pointer-section
// why: the exit of a global is in another file than its entry, and names only the table
#include <stdlib.h>

int rows = 3;
double **weights;
void finish(void);

int main(void) {
  weights = (double **)malloc(rows * sizeof *weights);
  for (int i = 0; i < rows; i++)
    weights[i] = (double *)calloc(4, sizeof **weights);
  weights[2][3] = 7;
  double last = 0, **w = weights;
#pragma omp target enter data map(to: weights[:rows][:4])
#pragma omp target map(from: last)
  last = w[2][3];
  finish();
  return last != 7;
}
