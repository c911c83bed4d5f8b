// expect: fix rowmap-shallow-map
// why: one file defines the globals, a second maps the table alone, and a third has the kernel
#include "model.h"

int main(void) {
  model_allocate(4, 9);
  model_to_device();
  for (int step = 0; step < 3; step++)
    model_step();
  model_to_host();

  int wrong = 0;
  for (int k = 0; k < levels; k++)
    for (int c = 0; c < columns; c++)
      wrong += pressure[k][c] != 3 * (k + c);
  return wrong != 0;
}
