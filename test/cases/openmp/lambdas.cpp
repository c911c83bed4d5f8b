// expect: fix rowmap-pointer-section
// why: references, and lambdas that capture by reference, capture 'this', or are generic
// skip: gpu-gcc -- a kernel in a lambda faults with GCC 12, and can crash GCC 16, even on a flat array
// flags: -std=c++17
#include "../tables.h"

static void through_reference(double **&a, const int &n, const int &m) {
#pragma omp target map(a[0:n][0:m])
  ADD(a, n, m, 1);
}

// Clang 22 crashes on a kernel in a generic lambda.
static void add_on_device(double **a, int n, int m, double by) {
#pragma omp target
  ADD(a, n, m, by);
}

struct Grid {
  int n = 3, m = 4;
  double **v = new_table(n, m, 0);
  void run() {
    auto step = [this] {
#pragma omp target enter data map(to: v[0:n][0:m])
      add_on_device(v, n, m, 8);
#pragma omp target exit data map(from: v[0:n][0:m])
    };
    step();
  }
};

int main() {
  int n = 5, m = 7;
  double **a = new_table(n, m, 0);
  through_reference(a, n, m);
  [&] {
#pragma omp target map(a[0:n][0:m])
    ADD(a, n, m, 2);
  }();
  [](auto table, int rows, int cols) {
#pragma omp target enter data map(to: table[0:rows][0:cols])
    add_on_device(table, rows, cols, 4);
#pragma omp target exit data map(from: table[0:rows][0:cols])
  }(a, n, m);
  Grid grid;
  grid.run();
  return differs(a, n, m, 7) || differs(grid.v, 3, 4, 8);
}
