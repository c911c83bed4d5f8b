// expect: warn rowmap-cuda-host-table rowmap-wrong-memory-space
// why: host memory reaches a kernel through a symbol or vectors; a table has no rows, or is fetched whole
#include "support.h"
#include <vector>

__device__ float *symbol[4];

__global__ void bump(float **x) { x[blockIdx.x][threadIdx.x] += 1; }
__global__ void bumpSymbol() { symbol[blockIdx.x][threadIdx.x] += 1; }

static void inSymbol(int m) {
  float **a = numbered(4, m);
  cudaMemcpyToSymbol(symbol, a, 4 * sizeof(float *));
  bumpSymbol<<<4, m>>>();
}

static void inVectors(int n, int m) {
  std::vector<std::vector<float>> a(n, std::vector<float>(m));
  float *flat;
  cudaMalloc(&flat, n * m * sizeof(float));
  cudaMemcpy(flat, a.data(), n * m * sizeof(float), cudaMemcpyHostToDevice);
}

static void neverFilled(int n, int m) {
  float **scratch;
  cudaMalloc(&scratch, n * m * sizeof(float));
  bump<<<n, m>>>(scratch);
}

static void onlyCleared(int n, int m) {
  float **scratch;
  cudaMalloc(&scratch, n * m * sizeof(float));
  cudaMemset(scratch, 0, n * m * sizeof(float));
  bump<<<n, m>>>(scratch);
}

static void filledFromFlatBlock(int n, int m) {
  float *flat = (float *)calloc(n * m, sizeof(float)), **device;
  cudaMalloc(&device, n * m * sizeof(float));
  cudaMemcpy(device, flat, n * m * sizeof(float), cudaMemcpyHostToDevice);
  bump<<<n, m>>>(device);
}

static void fetchedWhole(int n, int m) {
  float **a = numbered(n, m), **staged = (float **)malloc(n * sizeof(float *)), **device;
  for (int i = 0; i < n; i++)
    cudaMalloc(&staged[i], m * sizeof(float));
  cudaMalloc(&device, n * sizeof(float *));
  cudaMemcpy(device, staged, n * sizeof(float *), cudaMemcpyHostToDevice);
  bump<<<n, m>>>(device);
  cudaMemcpy(a, device, n * m * sizeof(float), cudaMemcpyDeviceToHost);
}

static float fetchedAsPointers(int m) {
  float **a = numbered(2, m), *staged[2], **device;
  for (int i = 0; i < 2; i++)
    cudaMalloc(&staged[i], m * sizeof(float));
  cudaMalloc(&device, sizeof staged);
  cudaMemcpy(device, staged, sizeof staged, cudaMemcpyHostToDevice);
  bump<<<2, m>>>(device);
  cudaMemcpy(a, device, 2 * sizeof(float *), cudaMemcpyDeviceToHost);
  return a[1][0];
}

int main() {
  inSymbol(5);
  inVectors(3, 5);
  neverFilled(3, 5);
  onlyCleared(3, 5);
  filledFromFlatBlock(3, 5);
  fetchedWhole(3, 5);
  fetchedAsPointers(5);
  return cudaDeviceSynchronize() != cudaSuccess;
}
