// expect: fix rowmap-shallow-map
// why: two files each have a static 'state' of their own 'struct state'; only the rows in tally.c are on the host
#include "stages.h"

int main(void) {
  tally_open(3, 7);
  cache_open(4, 5);
  long cached = cache_sum(), tallied = tally_sum();
  cache_close();
  return cached != 2 * 4 * 5 || tallied != 3 * 7;
}
