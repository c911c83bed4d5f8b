// expect: fix rowmap-shallow-map
// flags: -fopenacc
// why: one member is mapped by hand, and GCC takes the struct only before it
#include <stdlib.h>

struct pair {
  int *u, *v;
};

int main(void) {
  struct pair p = {calloc(3, sizeof(int)), calloc(3, sizeof(int))};
  p.u[2] = 4;
#pragma acc serial copy(p, p.u[0:3])
  for (int i = 0; i < 3; i++)
    p.v[i] = ++p.u[i];
  return p.u[2] != 5 || p.v[2] != 5;
}
