// expect: fix rowmap-wrong-memory-space rowmap-cuda-host-table
// why: kernels get structs by value, whose members point to host memory
#include "support.h"
#include <string.h>
#include <vector>

template <class T> struct Span {
  T *first;
  int count;
  __device__ T &operator[](int i) const { return first[i]; }
};
struct Matrix {
  int rows, columns;
  float *cells;
  __device__ float *row(int i) const { return cells + i * columns; }
};
struct Problem {
  Matrix left;
  const char *name;
  int *letters; // On the device already.
};
struct Table {
  int rows, columns;
  float **cells;
};

template <class T> __global__ void twice(Span<T> span) { span[threadIdx.x] *= 2; }
__global__ void add(Matrix a, Matrix b, Matrix sum) {
  sum.row(blockIdx.x)[threadIdx.x] = a.row(blockIdx.x)[threadIdx.x] + b.row(blockIdx.x)[threadIdx.x];
}
__global__ void inspect(Problem problem) {
  for (*problem.letters = 0; problem.name[*problem.letters];)
    ++*problem.letters;
  if (problem.left.rows > 0)
    problem.left.cells[0] = 9;
}
__global__ void bump(Table table) { table.cells[blockIdx.x][threadIdx.x] += 1; }
__global__ void capitalize(char **words) { words[threadIdx.x][0] -= 'a' - 'A'; }
__global__ void visit(Matrix **all) { all[threadIdx.x]->cells[0] = 7; }

template <class T> static int doubled(int n) {
  std::vector<T> values(n, 3);
  Span<T> span = {values.data(), n};
  for (int round = 0; round < 2; round++)
    twice<<<1, n>>>(span);
  return values[n - 1] != 12;
}

static Matrix filled(int rows, int columns, float value) {
  Matrix made = {rows, columns, (float *)malloc(rows * columns * sizeof(float))};
  for (int i = 0; i < rows * columns; i++)
    made.cells[i] = value;
  return made;
}

static void launchAdd(const Matrix &a, const Matrix &b, Matrix &sum) {
  add<<<sum.rows, sum.columns>>>(a, b, sum);
  CHECK(cudaGetLastError());
}

int main(int argc, char **) {
  const int n = 2 + argc, m = 4 * argc;
  int wrong = doubled<int>(n) + doubled<double>(m);

  Matrix a = filled(n, m, 1), sum = filled(n, m, 0);
  launchAdd(a, a, sum);
  wrong += sum.cells[n * m - 1] != 2;

  Problem problem = {filled(m, n, 0), "heat", NULL};
  CHECK(cudaMalloc(&problem.letters, sizeof(int)));
  inspect<<<1, 1>>>(problem);
  int letters = 0;
  CHECK(cudaMemcpy(&letters, problem.letters, sizeof letters, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(problem.letters));
  wrong += letters != 4 || problem.left.cells[0] != 9;

  Table table = {n, m, numbered(n, m)};
  bump<<<n, m>>>(table);
  wrong += differences(table.cells, n, m, 1);

  Matrix **all = new Matrix *[n];
  for (int i = 0; i < n; i++)
    all[i] = new Matrix{1, m, new float[m]()};
  visit<<<1, n>>>(all);
  wrong += all[2]->cells[0] != 7;

  char **words = (char **)malloc(n * sizeof(char *));
  for (int i = 0; i < n; i++)
    words[i] = strdup(i ? "other" : "one");
  capitalize<<<1, n>>>(words);
  return wrong + (strcmp(words[2], "Other") != 0);
}
