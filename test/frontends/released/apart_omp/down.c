#ifdef _OPENMP
#include <omp.h>
#ifdef __clang__ /* which lacks these unless it offloads */
#pragma weak omp_target_alloc
#pragma weak omp_target_free
#pragma weak omp_target_is_present
#pragma weak omp_target_memcpy
#endif
#endif
extern double ***cube;

void down(double **a, double **b, int n, int m, int gpu) {
#ifdef _OPENMP
  {
    // Unmap the rows of a, b.
    const int device = omp_get_default_device();
#pragma omp critical(rowmap)
    if (omp_get_num_devices() > 0) {
      double **const tables[] = {a, b};
      for (long t = 0; t < 2; t++) {
        double **table = tables[t];
        const int was_present = n > 0 && omp_target_is_present(table, device);
        long limit = n;
        while (was_present && omp_target_is_present(table + limit, device) && (const void *)&table[limit] != table[0])
          limit++;
#pragma omp target exit data map(release: table[0:n])
        if (was_present && !omp_target_is_present(table, device)) {
          long end = n;
          while (end < limit && !omp_target_is_present(table + end, device))
            end++;
          for (long i = 0; i < end; i++) {
            double *row = table[i];
#pragma omp target exit data map(from: row[0:m]) if(row && m > 0 && i < n)
#pragma omp target exit data map(release: row[0:m]) if(row && m > 0 && !(i < n))
          }
        }
      }
    }
  }
#endif
#ifdef _OPENMP
  {
    // Unmap the rows of cube.
    const int device = omp_get_default_device();
    double ***cube_table = cube;
    const long cube_rows = n - 1;
    const long cube_cols = m - 1;
#pragma omp critical(rowmap)
    if (gpu && omp_get_num_devices() > 0) {
      const int was_present = omp_target_is_present(cube_table + 1, device);
      long lowest = 1, limit = 1 + 1;
      while (lowest > 0 && omp_target_is_present(cube_table + lowest - 1, device))
        lowest--;
      while (was_present && omp_target_is_present(cube_table + limit, device) && (const void *)&cube_table[limit] != cube_table[lowest])
        limit++;
#pragma omp target exit data map(release: cube[1:1])
      if (was_present && !omp_target_is_present(cube_table + 1, device)) {
        long first = 1, end = 1 + 1;
        while (first > lowest && !omp_target_is_present(cube_table + first - 1, device))
          first--;
        while (end < limit && !omp_target_is_present(cube_table + end, device))
          end++;
        for (long i = first; i < end; i++) {
          double **cube_plane = cube_table[i];
          if (cube_plane && cube_rows > 0) {
            long lowest1 = 1, limit1 = 1 + cube_rows;
            while (lowest1 > 0 && omp_target_is_present(cube_plane + lowest1 - 1, device))
              lowest1--;
            while (omp_target_is_present(cube_plane + limit1, device) && (const void *)&cube_plane[limit1] != cube_plane[lowest1])
              limit1++;
#pragma omp target exit data map(release: cube_plane[1:cube_rows])
            if (!omp_target_is_present(cube_plane + 1, device)) {
              long first1 = 1, end1 = 1 + cube_rows;
              while (first1 > lowest1 && !omp_target_is_present(cube_plane + first1 - 1, device))
                first1--;
              while (end1 < limit1 && !omp_target_is_present(cube_plane + end1, device))
                end1++;
              for (long j = first1; j < end1; j++) {
                double *cube_row = cube_plane[j];
#pragma omp target exit data map(from: cube_row[1:cube_cols]) if(cube_row && cube_cols > 0 && i >= 1 && i < 1 + 1 && j >= 1 && j < 1 + cube_rows)
#pragma omp target exit data map(release: cube_row[1:cube_cols]) if(cube_row && cube_cols > 0 && !(i >= 1 && i < 1 + 1 && j >= 1 && j < 1 + cube_rows))
              }
            }
          }
        }
      }
    }
  }
#endif
}
