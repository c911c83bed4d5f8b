#include "mesh.h"
#include <omp.h>

void move_to_device(Mesh &mesh) {
  int gpu = omp_get_default_device(), host = omp_get_initial_device();
  for (int p = 0; p < mesh.patches; p++) {
    auto *row = static_cast<float *>(omp_target_alloc(mesh.points * sizeof(float), gpu));
    omp_target_memcpy(row, mesh.height[p], mesh.points * sizeof(float), 0, 0, gpu, host);
    delete[] mesh.height[p];
    mesh.height[p] = row;
  }
}

void move_to_host(Mesh &mesh) {
  int gpu = omp_get_default_device(), host = omp_get_initial_device();
  for (int p = 0; p < mesh.patches; p++) {
    auto *row = new float[mesh.points];
    omp_target_memcpy(row, mesh.height[p], mesh.points * sizeof(float), 0, 0, host, gpu);
    omp_target_free(mesh.height[p], gpu);
    mesh.height[p] = row;
  }
}
