// expect: clean
// why: another file points the slots at device rows before the kernel, and at host rows after it
#include "mesh.h"

int main() {
  const int patches = 4, points = 9;
  float **height = new float *[patches];
  for (int p = 0; p < patches; p++)
    height[p] = new float[points]();
  Mesh mesh{patches, points, height};

  move_to_device(mesh);
#pragma omp target teams distribute parallel for map(to: height[0:patches])
  for (int p = 0; p < patches; p++)
    for (int k = 0; k < points; k++)
      height[p][k] += p * k;
  move_to_host(mesh);

  int wrong = 0;
  for (int p = 0; p < patches; p++) {
    for (int k = 0; k < points; k++)
      wrong += height[p][k] != p * k;
    delete[] height[p];
  }
  delete[] height;
  return wrong != 0;
}
