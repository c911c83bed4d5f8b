// expect: fix rowmap-shallow-map
// why: plain pointers and one struct's few members need only more clauses, except through a pointer
#include <stdlib.h>

struct vec { int n; double *x, *y; };

static struct vec *vec_new(int n) {
  struct vec *v = malloc(sizeof *v);
  v->n = n;
  v->x = calloc((size_t)n, sizeof(double));
  v->y = calloc((size_t)n, sizeof(double));
  v->x[n - 1] = 2;
  return v;
}

static int no_clause(int n) {
  double table[4] = {1, 2, 3, 4};
  const double *weight = table;
  double *out = malloc((size_t)n * sizeof *out);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    out[i] = weight[i % 4];
  return out[5] != 2;
}

static int bare_names(int n) {
  int *a = calloc((size_t)n, sizeof *a), *b = calloc((size_t)n, sizeof *b);
#pragma omp target enter data map(to: b)
#pragma omp target data map(tofrom: a)
  {
#pragma omp target
    for (int i = 0; i < n; i++)
      a[i] = b[i] = i;
  }
#pragma omp target exit data map(from: b)
  return a[n - 1] + b[n - 1] != 2 * (n - 1);
}

static int implicit_struct(int n) {
  struct vec v = *vec_new(n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < v.n; i++)
    v.y[i] = 3 * v.x[i];
  return v.y[n - 1] != 6;
}

static int pointer_in_no_clause(struct vec *v) {
#pragma omp target
  v->y[v->n - 1] = v->x[v->n - 1];
  return v->y[v->n - 1] != 2;
}

static int one_forgotten(struct vec v) {
#pragma omp target data map(tofrom: v) map(to: v.x[0:v.n])
  for (int step = 0; step < 2; step++) {
#pragma omp target map(tofrom: v)
    for (int i = 0; i < v.n; i++)
      v.y[i] += v.x[i];
  }
  return v.y[v.n - 1] != 4;
}

static int forgotten_on_entry(struct vec v) {
#pragma omp target enter data map(to: v, v.x[0:v.n])
#pragma omp target
  v.y[0] = v.x[v.n - 1];
#pragma omp target exit data map(from: v.x[0:v.n], v)
  return v.y[0] != 2;
}

static int only_the_last_link(struct vec *v) {
  const int n = v->n;
#pragma omp target map(tofrom: v->x[0:n])
  v->x[n - 1]++;
  return v->x[n - 1] != 3;
}

static int bare_member(int n) {
  struct vec v = *vec_new(n);
#pragma omp target map(to: v.n) map(tofrom: v.x)
  v.x[v.n - 1]++;
  return v.x[n - 1] != 3;
}

int main(void) {
  return no_clause(9) + bare_names(7) + implicit_struct(5) + pointer_in_no_clause(vec_new(6)) +
         one_forgotten(*vec_new(4)) + forgotten_on_entry(*vec_new(2)) + only_the_last_link(vec_new(3)) + bare_member(8);
}
