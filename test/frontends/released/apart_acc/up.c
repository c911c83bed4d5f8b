#ifdef _OPENACC
#include <openacc.h>
#endif
extern double ***cube;

void up(double **a, double **b, int n, int m, int gpu) {
#ifdef _OPENACC
  {
    // Map the rows of a, b.
    double **const tables[] = {a, b};
    for (long t = 0; t < 2; t++) {
      double **table = tables[t];
      const int is_new = n > 0 && !acc_is_present(table, sizeof *table);
#pragma acc enter data create(table[0:n])
      if (is_new) {
        for (long i = 0; i < n; i++) {
          double *row = table[i];
          if (row && m > 0) {
#pragma acc enter data copyin(row[0:m])
            row = (double *)acc_deviceptr(row);
          }
          acc_memcpy_to_device(acc_deviceptr(table + i), &row, sizeof row);
        }
      }
    }
  }
#endif
#ifdef _OPENACC
  {
    // Map the rows of cube.
    double ***cube_table = cube;
    const long cube_rows = n - 1;
    const long cube_cols = m - 1;
    if (gpu) {
      const int is_new = !acc_is_present(cube_table + 1, sizeof *cube_table);
#pragma acc enter data create(cube[1:1])
      if (is_new) {
        for (long i = 1; i < 1 + 1; i++) {
          double **cube_plane = cube_table[i];
          if (cube_plane && cube_rows > 0) {
            const int is_new1 = !acc_is_present(cube_plane + 1, sizeof *cube_plane);
#pragma acc enter data create(cube_plane[1:cube_rows])
            if (is_new1) {
              for (long j = 1; j < 1 + cube_rows; j++) {
                double *cube_row = cube_plane[j];
                if (cube_row && cube_cols > 0) {
#pragma acc enter data copyin(cube_row[1:cube_cols])
                  cube_row = (double *)acc_deviceptr(cube_row + 1) - 1;
                }
                acc_memcpy_to_device(acc_deviceptr(cube_plane + j), &cube_row, sizeof cube_row);
              }
            }
            cube_plane = (double **)acc_deviceptr(cube_plane + 1) - 1;
          }
          acc_memcpy_to_device(acc_deviceptr(cube_table + i), &cube_plane, sizeof cube_plane);
        }
      }
    }
  }
#endif
}
