// expect: fix rowmap-cuda-host-table
// why: one file copies a table of host rows to the device, and another launches the kernel that follows them
#include "weights.h"
#include <cstdlib>
#include <cuda_runtime.h>

int main() {
  const int layers = 4, width = 10;
  float **weights = (float **)malloc(layers * sizeof(float *));
  for (int l = 0; l < layers; l++) {
    weights[l] = (float *)malloc(width * sizeof(float));
    for (int k = 0; k < width; k++)
      weights[l][k] = l + 1;
  }

  float sums[layers];
  float **on_device = weights_upload(weights, layers, width);
  if (!layer_sums(on_device, layers, width, sums))
    return 2;
  cudaFree(on_device);

  int wrong = 0;
  for (int l = 0; l < layers; l++)
    wrong += sums[l] != (l + 1) * width;
  return wrong != 0;
}
