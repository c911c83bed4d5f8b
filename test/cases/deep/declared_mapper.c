// expect: clean
// skip: gpu-gcc -- GCC 12 has no mappers, and 16 applies none to an array's elements
// why: the default mapper of the element type maps each element's member
#include <stdlib.h>

typedef struct {
  int degree;
  long *coef;
} poly;
#pragma omp declare mapper(poly p) map(p, p.coef[0:p.degree + 1])

int main(void) {
  int count = 5;
  poly *basis = malloc(count * sizeof *basis);
  for (int i = 0; i < count; i++) {
    basis[i].degree = i;
    basis[i].coef = malloc((i + 1) * sizeof(long));
    for (int k = 0; k <= i; k++)
      basis[i].coef[k] = i + k;
  }

#pragma omp target enter data map(to: basis[0:count])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; i++)
    for (int k = 0; k <= basis[i].degree; k++)
      basis[i].coef[k] *= k;
#pragma omp target update from(basis[0:count])
#pragma omp target exit data map(delete: basis[0:count])

  int wrong = 0;
  for (int i = 0; i < count; i++) {
    for (int k = 0; k <= i; k++)
      wrong += basis[i].coef[k] != (i + k) * k;
    free(basis[i].coef);
  }
  free(basis);
  return wrong != 0;
}
