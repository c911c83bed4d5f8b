/* Vectors of doubles whose elements count up. */
#include <stdlib.h>

static inline double *counting(int n, double first) {
  double *v = (double *)malloc((size_t)n * sizeof *v);
  for (int i = 0; i < n; i++)
    v[i] = first + i;
  return v;
}

static inline int differs(const double *v, int n, double first) {
  int wrong = 0;
  for (int i = 0; i < n; i++)
    wrong += v[i] != first + i;
  return wrong;
}
