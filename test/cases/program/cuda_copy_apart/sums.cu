#include "weights.h"
#include <cuda_runtime.h>

__global__ void sum_kernel(float **weights, int width, float *sums) {
  int layer = threadIdx.x;
  sums[layer] = 0;
  for (int k = 0; k < width; k++)
    sums[layer] += weights[layer][k];
}

bool layer_sums(float **device_weights, int layers, int width, float *sums) {
  float *device_sums;
  cudaMalloc(&device_sums, layers * sizeof(float));
  sum_kernel<<<1, layers>>>(device_weights, width, device_sums);
  cudaError_t status = cudaMemcpy(sums, device_sums, layers * sizeof(float), cudaMemcpyDeviceToHost);
  cudaFree(device_sums);
  return status == cudaSuccess;
}
