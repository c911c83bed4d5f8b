#ifndef RAMP_H
#define RAMP_H

#ifdef __cplusplus
extern "C" {
#endif

// A table whose element [i][j] is i + j.
int **ramp_new(int rows, int cols);

#ifdef __cplusplus
}
#endif

#endif
