#ifdef _OPENACC
#include <openacc.h>
#endif
extern double ***cube;

void down(double **a, double **b, int n, int m, int gpu) {
#ifdef _OPENACC
  {
    // Unmap the rows of a, b.
    double **const tables[] = {a, b};
    for (long t = 0; t < 2; t++) {
      double **table = tables[t];
      const int was_present = n > 0 && acc_is_present(table, sizeof *table);
      long limit = n;
      while (was_present && acc_is_present(table + limit, sizeof *table) && (const void *)&table[limit] != table[0])
        limit++;
#pragma acc exit data delete(table[0:n])
      if (was_present && !acc_is_present(table, sizeof *table)) {
        long end = n;
        while (end < limit && !acc_is_present(table + end, sizeof *table))
          end++;
        for (long i = 0; i < end; i++) {
          double *row = table[i];
#pragma acc exit data copyout(row[0:m]) if(row && m > 0 && i < n)
#pragma acc exit data delete(row[0:m]) if(row && m > 0 && !(i < n))
        }
      }
    }
  }
#endif
#ifdef _OPENACC
  {
    // Unmap the rows of cube.
    double ***cube_table = cube;
    const long cube_rows = n - 1;
    const long cube_cols = m - 1;
    if (gpu) {
      const int was_present = acc_is_present(cube_table + 1, sizeof *cube_table);
      long lowest = 1, limit = 1 + 1;
      while (lowest > 0 && acc_is_present(cube_table + lowest - 1, sizeof *cube_table))
        lowest--;
      while (was_present && acc_is_present(cube_table + limit, sizeof *cube_table) && (const void *)&cube_table[limit] != cube_table[lowest])
        limit++;
#pragma acc exit data delete(cube[1:1])
      if (was_present && !acc_is_present(cube_table + 1, sizeof *cube_table)) {
        long first = 1, end = 1 + 1;
        while (first > lowest && !acc_is_present(cube_table + first - 1, sizeof *cube_table))
          first--;
        while (end < limit && !acc_is_present(cube_table + end, sizeof *cube_table))
          end++;
        for (long i = first; i < end; i++) {
          double **cube_plane = cube_table[i];
          if (cube_plane && cube_rows > 0) {
            long lowest1 = 1, limit1 = 1 + cube_rows;
            while (lowest1 > 0 && acc_is_present(cube_plane + lowest1 - 1, sizeof *cube_plane))
              lowest1--;
            while (acc_is_present(cube_plane + limit1, sizeof *cube_plane) && (const void *)&cube_plane[limit1] != cube_plane[lowest1])
              limit1++;
#pragma acc exit data delete(cube_plane[1:cube_rows])
            if (!acc_is_present(cube_plane + 1, sizeof *cube_plane)) {
              long first1 = 1, end1 = 1 + cube_rows;
              while (first1 > lowest1 && !acc_is_present(cube_plane + first1 - 1, sizeof *cube_plane))
                first1--;
              while (end1 < limit1 && !acc_is_present(cube_plane + end1, sizeof *cube_plane))
                end1++;
              for (long j = first1; j < end1; j++) {
                double *cube_row = cube_plane[j];
#pragma acc exit data copyout(cube_row[1:cube_cols]) if(cube_row && cube_cols > 0 && i >= 1 && i < 1 + 1 && j >= 1 && j < 1 + cube_rows)
#pragma acc exit data delete(cube_row[1:cube_cols]) if(cube_row && cube_cols > 0 && !(i >= 1 && i < 1 + 1 && j >= 1 && j < 1 + cube_rows))
              }
            }
          }
        }
      }
    }
  }
#endif
}
