#ifndef FILL_H
#define FILL_H

// Sets element [i][j] to i + j, and returns the sum.
long fill(int **table, int rows, int cols);
long fill_on_device_rows(int rows, int cols);

#endif
