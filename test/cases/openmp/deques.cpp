// expect: warn rowmap-pointer-section
// why: a class other than a vector has no table of pointers to map
#include <deque>

int main() {
  std::deque<std::deque<double>> a(3, std::deque<double>(4));
#pragma omp target map(tofrom: a[0:3][0:4])
  a[1][2] = 1;
  return a[1][2] != 1;
}
