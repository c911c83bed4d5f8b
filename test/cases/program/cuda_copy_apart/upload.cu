#include "weights.h"
#include <cuda_runtime.h>

float **weights_upload(float **weights, int layers, int width) {
  if (layers <= 0 || width <= 0)
    return nullptr;
  float **copy;
  cudaMalloc(&copy, layers * sizeof(float *));
  cudaMemcpy(copy, weights, layers * sizeof(float *), cudaMemcpyHostToDevice);
  return copy;
}
