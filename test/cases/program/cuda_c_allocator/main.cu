// expect: fix rowmap-cuda-host-table
// why: a table from a C file goes straight to a CUDA kernel
#include "ramp.h"
#include <cuda_runtime.h>

__global__ void twice(int **a) { a[blockIdx.x][threadIdx.x] *= 2; }

int main() {
  const int n = 5, m = 12;
  int **a = ramp_new(n, m);
  twice<<<n, m>>>(a);
  if (cudaDeviceSynchronize() != cudaSuccess)
    return 2;

  int wrong = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      wrong += a[i][j] != 2 * (i + j);
  return wrong != 0;
}
