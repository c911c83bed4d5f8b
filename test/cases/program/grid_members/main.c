// expect: fix rowmap-shallow-map
// why: the allocator fills a struct's members, and the kernel in another file maps only the table
#include "grid.h"

int main(void) {
  struct grid plate;
  grid_init(&plate, 5, 8);
  for (int y = 0; y < plate.height; y++)
    for (int x = 0; x < plate.width; x++)
      plate.cells[y][x] = 10 * y + x;

  grid_cool(&plate, 3);

  int wrong = 0;
  for (int y = 0; y < plate.height; y++)
    for (int x = 0; x < plate.width; x++)
      wrong += plate.cells[y][x] != 10 * y + x - 3;
  grid_release(&plate);
  return wrong != 0;
}
