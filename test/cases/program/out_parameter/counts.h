#ifndef COUNTS_H
#define COUNTS_H

// Returns 0, and sets *out to a table of zeros; or returns -1.
int counts_create(int ***out, int groups, int bins);
void counts_destroy(int **counts, int groups);

#endif
