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

void up(double **a, double **b, int n, int m, int gpu) {
#ifdef _OPENMP
  {
    // Map the rows of a, b.
    const int device = omp_get_default_device();
    const int host = omp_get_initial_device();
#pragma omp critical(rowmap)
    if (omp_get_num_devices() > 0) {
      double **const tables[] = {a, b};
      for (long t = 0; t < 2; t++) {
        double **table = tables[t];
        const int is_new = n > 0 && !omp_target_is_present(table, device);
#pragma omp target enter data map(alloc: table[0:n])
        if (is_new) {
          const void **addresses = (const void **)omp_target_alloc(n * sizeof(void *), host);
          for (long i = 0; i < n; i++) {
            double *row = table[i];
            addresses[i] = row;
            if (row && m > 0) {
#pragma omp target enter data map(to: row[0:m])
#pragma omp target data use_device_ptr(row)
              addresses[i] = row;
            }
          }
#pragma omp target data use_device_ptr(table)
          omp_target_memcpy(table, addresses, n * sizeof(void *), 0, 0, device, host);
          omp_target_free(addresses, host);
        }
      }
    }
  }
#endif
#ifdef _OPENMP
  {
    // Map the rows of cube.
    const int device = omp_get_default_device();
    const int host = omp_get_initial_device();
    double ***cube_table = cube;
    const long cube_rows = n - 1;
    const long cube_cols = m - 1;
#pragma omp critical(rowmap)
    if (gpu && omp_get_num_devices() > 0) {
      const int is_new = !omp_target_is_present(cube_table + 1, device);
#pragma omp target enter data map(alloc: cube[1:1])
      if (is_new) {
        const void **addresses = (const void **)omp_target_alloc(1 * sizeof(void *), host);
        double ***cube_first = cube_table + 1;
        for (long i = 1; i < 1 + 1; i++) {
          double **cube_plane = cube_table[i];
          addresses[i - 1] = cube_plane;
          if (cube_plane && cube_rows > 0) {
            const int is_new1 = !omp_target_is_present(cube_plane + 1, device);
#pragma omp target enter data map(alloc: cube_plane[1:cube_rows])
            if (is_new1) {
              const void **addresses1 = (const void **)omp_target_alloc(cube_rows * sizeof(void *), host);
              for (long j = 1; j < 1 + cube_rows; j++) {
                double *cube_row = cube_plane[j];
                addresses1[j - 1] = cube_row;
                if (cube_row && cube_cols > 0) {
#pragma omp target enter data map(to: cube_row[1:cube_cols])
                  cube_row += 1;
#pragma omp target data use_device_ptr(cube_row)
                  addresses1[j - 1] = cube_row - 1;
                }
              }
              cube_plane += 1;
#pragma omp target data use_device_ptr(cube_plane)
              omp_target_memcpy(cube_plane, addresses1, cube_rows * sizeof(void *), 0, 0, device, host);
              cube_plane -= 1;
              omp_target_free(addresses1, host);
            }
            cube_plane += 1;
#pragma omp target data use_device_ptr(cube_plane)
            addresses[i - 1] = cube_plane - 1;
          }
        }
#pragma omp target data use_device_ptr(cube_first)
        omp_target_memcpy(cube_first, addresses, 1 * sizeof(void *), 0, 0, device, host);
        omp_target_free(addresses, host);
      }
    }
  }
#endif
}
