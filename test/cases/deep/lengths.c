// expect: fix rowmap-shallow-map
// why: each struct gets its lengths in another way; a wrong one overruns its block or misses elements
#include <stdlib.h>
#include <string.h>

static int draw(int i) { return 2 + abs(i * 7 % 5); }

struct bin { int n; int *v; };

static void bin_init(struct bin *b, int n) {
  b->v = calloc((size_t)n, sizeof *b->v);
  b->n = n;
}

static struct bin bin_of(int n) {
  struct bin b = {n, calloc((size_t)n, sizeof(int))};
  return b;
}

static int add_to_bins(struct bin *bins, int count) {
#pragma omp target map(tofrom: bins[0:count])
  for (int i = 0; i < count; i++)
    for (int j = 0; j < bins[i].n; j++)
      bins[i].v[j] += j;
  int wrong = 0;
  for (int i = 0; i < count; i++)
    wrong += bins[i].v[bins[i].n - 1] != bins[i].n - 1;
  return wrong;
}

static int by_constructors(int count) {
  struct bin *a = malloc((size_t)count * sizeof *a), *b = malloc((size_t)count * sizeof *b);
  struct bin *c = malloc((size_t)count * sizeof *c);
  for (int i = 0; i < count; i++) {
    bin_init(&a[i], draw(i));
    b[i] = bin_of(draw(i + 1));
  }
  for (struct bin *at = c; at < c + count; at++) {
    at->n = draw((int)(at - c));
    at->v = calloc((size_t)at->n, sizeof(int));
  }
  struct bin few[2] = {{3, calloc(3, sizeof(int))}, {5, calloc(5, sizeof(int))}};
  return add_to_bins(a, count) + add_to_bins(b, count) + add_to_bins(c, count) + add_to_bins(few, 2);
}

struct list { int used, room; int *item; };

static int kernel_appends(int count) {
  struct list *l = malloc((size_t)count * sizeof *l);
  for (int i = 0; i < count; i++) {
    int room = draw(i);
    l[i].used = room;
    l[i].room = room;
    l[i].item = malloc((size_t)room * sizeof(int));
  }
  for (int i = 0; i < count; i++)
    l[i].used = 0;
#pragma omp target map(l[0:count])
  for (int i = 0; i < count; i++)
    while (l[i].used < l[i].room)
      l[i].item[l[i].used++] = i;
  return l[count - 1].item[l[count - 1].room - 1] != count - 1;
}

struct sample { float *x, *y; };

static int by_locals(int count, int width) {
  int *height = malloc((size_t)count * sizeof *height);
  struct sample *s = malloc((size_t)count * sizeof *s);
  for (int i = 0; i < count; i++)
    height[i] = draw(i);
  for (int i = 0; i < count; i++) {
    s[i].x = calloc((size_t)width, sizeof(float));
    s[i].y = calloc((size_t)height[i], sizeof(float));
  }
#pragma omp target map(s[0:count]) map(to: height[0:count])
  for (int i = 0; i < count; i++)
    s[i].x[width - 1] = s[i].y[height[i] - 1] = 1;
  return s[1].x[width - 1] + s[1].y[height[1] - 1] != 2;
}

struct matrix { int rows, columns; double **at; };
struct model { int layers; struct matrix *weight; struct bin bias; int *side[2]; const char *name; };

static int all_kinds(int layers) {
  struct model *m = malloc(sizeof *m);
  m->layers = layers;
  m->name = "model";
  m->weight = malloc((size_t)layers * sizeof *m->weight);
  for (int l = 0; l < layers; l++) {
    struct matrix *w = &m->weight[l];
    w->rows = draw(l);
    w->columns = draw(l + 2);
    w->at = malloc((size_t)w->rows * sizeof(double *));
    for (int i = 0; i < w->rows; i++)
      w->at[i] = calloc((size_t)w->columns, sizeof(double));
  }
  bin_init(&m->bias, 4);
  for (int k = 0; k < 2; k++)
    m->side[k] = calloc((size_t)layers, sizeof(int));
#pragma omp target
  for (int l = 0; l < m->layers; l++) {
    struct matrix w = m->weight[l];
    w.at[w.rows - 1][w.columns - 1] = m->name[4];
    m->side[l % 2][l] = ++m->bias.v[3];
  }
  const struct matrix *last = &m->weight[layers - 1];
  return last->at[last->rows - 1][last->columns - 1] != 'l' || m->side[1][1] != 2;
}

struct stated {
  // rowmap: window[0:last - first + 1]
  int first, last;
  int *window;
};

static int by_comment(int count) {
  int *pool = calloc(3 * (size_t)count, sizeof *pool);
  struct stated *s = malloc((size_t)count * sizeof *s);
  for (int i = 0; i < count; i++)
    s[i] = (struct stated){3 * i, 3 * i + 2, pool + 3 * i};
#pragma omp target map(s[0:count])
  for (int i = 0; i < count; i++)
    s[i].window[s[i].last - s[i].first] = i;
  return pool[3 * count - 1] != count - 1;
}

enum { PAIR = 2 };

static int table_of_arrays(int n, int m, int depth) {
  int *(**a)[PAIR] = malloc((size_t)n * sizeof *a);
  for (int i = 0; i < n; i++) {
    a[i] = malloc((size_t)m * sizeof **a);
    for (int j = 0; j < m; j++)
      for (int k = 0; k < PAIR; k++)
        a[i][j][k] = calloc((size_t)depth, sizeof(int));
  }
#pragma omp target map(a[0:n])
  for (int i = 0; i < n; i++)
    a[i][m - 1][1][depth - 1] = i;
  return a[n - 1][m - 1][1][depth - 1] != n - 1;
}

static int section_on_table(int n, int m) {
  struct bin **grid = malloc((size_t)n * sizeof *grid);
  for (int i = 0; i < n; i++) {
    grid[i] = malloc((size_t)m * sizeof **grid);
    for (int j = 0; j < m; j++)
      bin_init(&grid[i][j], draw(i + j));
  }
#pragma omp target map(grid[0:n][0:m])
  for (int i = 0; i < n; i++)
    grid[i][m - 1].v[1] = i;
  return grid[n - 1][m - 1].v[1] != n - 1;
}

static int lengths_used_up(int n) {
  int *left = malloc((size_t)n * sizeof *left), **stack = malloc((size_t)n * sizeof *stack);
  for (int i = 0; i < n; i++) {
    left[i] = draw(i);
    stack[i] = calloc((size_t)left[i], sizeof(int));
  }
#pragma omp target map(stack[0:n], left[0:n])
  for (int i = 0; i < n; i++)
    stack[i][--left[i]] = 1;
  return stack[1][left[1]] != 1;
}

int main(void) {
  return by_constructors(6) + kernel_appends(5) + by_locals(4, 3) + all_kinds(3) + by_comment(4) +
         table_of_arrays(3, 2, 4) + section_on_table(3, 2) + lengths_used_up(3);
}
