// expect: fix rowmap-pointer-section
// flags: -Wno-openmp-mapping
// why: sections on nested vectors move the elements that they name, and no others
#include <cstddef>
#include <vector>

using Table = std::vector<std::vector<int>>;

struct Board {
  Table cell;
};

template <typename T> static void scale(std::vector<std::vector<T>> &v, std::size_t n, std::size_t m) {
#pragma omp target teams distribute parallel for map(tofrom: v[0:n][0:m])
  for (std::size_t i = 0; i < n; i++)
    for (std::size_t j = 0; j < m; j++)
      v[i][j] *= 2;
}

int main() {
  const std::size_t n = 4, m = 3;
  Board board{Table(n, std::vector<int>(m, 1))};
  scale(board.cell, n, m);
  Table &a = board.cell;
#pragma omp target enter data map(to: board.cell[0:n][0:m])
#pragma omp target map(alloc: a)
  for (std::size_t i = 0; i < n; i++)
    a[i][1] += 1;
#pragma omp target update from(a[2][1:1])
  int wrong = a[2][1] != 3 || a[1][1] != 2;
#pragma omp target exit data map(from: a)
  return wrong + (a[1][1] != 3);
}
