// expect: warn rowmap-cuda-host-table
// why: each function has a table whose extents or whose life aren't certain enough for a fix
#include <cstdlib>
#include <utility>

__global__ void wide(float **x) { ((float4 *)x[blockIdx.x])->x = 1; }
__global__ void step(float **to, float **from) { to[blockIdx.x][0] = from[blockIdx.x][0]; }
__global__ void deep(float ***cube) { cube[0][0][0] = 1; }
__global__ void rotate(float **x) {
  float *first = x[0];
  first[0] = 1;
  x[0] = x[1];
  x[1] = first;
}

static float **matrix(int n, int m) {
  float **x = (float **)malloc(n * sizeof(float *));
  for (int i = 0; i < n; i++)
    x[i] = (float *)calloc(m, sizeof(float));
  return x;
}

static void swappedWithOtherSize(int n, int m) {
  float **x = matrix(n, m), **now, **next;
  cudaMalloc(&now, n * sizeof(float *));
  cudaMalloc(&next, 3 * n * sizeof(float *));
  cudaMemcpy(now, x, n * sizeof(float *), cudaMemcpyHostToDevice);
  for (int t = 0; t < m; t++) {
    step<<<n, 1>>>(next, now);
    std::swap(now, next);
  }
}

static void extentChanges(int n, int m) {
  float **x = matrix(n, m), **device;
  m /= 2;
  cudaMalloc(&device, n * sizeof(float *));
  cudaMemcpy(device, x, n * sizeof(float *), cudaMemcpyHostToDevice);
  step<<<n, m>>>(device, device);
}

static void extentComesLater(int n) {
  float **device;
  cudaMalloc(&device, n * sizeof(float *));
  int m = rand() % 4 + 1;
  float **x = matrix(n, m);
  cudaMemcpy(device, x, n * sizeof(float *), cudaMemcpyHostToDevice);
  step<<<n, 1>>>(device, device);
}

static void someRows(int n, int m, int used) {
  float **x = matrix(n, m), **device;
  cudaMalloc(&device, n * sizeof(float *));
  cudaMemcpy(device, x, used * sizeof(float *), cudaMemcpyHostToDevice);
  step<<<used, 1>>>(device, device);
}

static void kernelMovesRows(int n, int m) {
  float **x = matrix(n, m);
  rotate<<<1, 1>>>(x);
}

static void jaggedPlanes(int n) {
  float ***cube = (float ***)malloc(n * sizeof(float **));
  for (int i = 0; i < n; i++)
    cube[i] = matrix(n, i + 1);
  deep<<<1, 1>>>(cube);
}

static void hostReadsRows(int n) {
  float **device;
  cudaMalloc(&device, n * sizeof(float *));
  for (int i = 0; i < n; i++) {
    cudaMalloc(&device[i], sizeof(float));
    device[i][0] = 0;
  }
}

static void rowsReadAsVectors(int n, int m) {
  float **x = matrix(n, m);
  wide<<<n, 1>>>(x);
}

static void hostSwapsRows(int n, int m) {
  float **x = matrix(n, m), **device;
  cudaMalloc(&device, n * sizeof(float *));
  cudaMemcpy(device, x, n * sizeof(float *), cudaMemcpyHostToDevice);
  step<<<n, 1>>>(device, device);
  std::swap(device[0], device[1]);
}

static void uploadsTheWrongTable(int n, int m) {
  float **x = matrix(n, m), **staged = new float *[n], **device;
  for (int i = 0; i < n; i++)
    cudaMalloc(&staged[i], m * sizeof(float));
  cudaMalloc(&device, n * sizeof(float *));
  cudaMemcpy(device, x, n * sizeof(float *), cudaMemcpyHostToDevice);
  step<<<n, 1>>>(device, device);
  for (int i = 0; i < n; i++)
    cudaMemcpy(x[i], staged[i], m * sizeof(float), cudaMemcpyDeviceToHost);
}

static void pitched(int n, int m) {
  float **x = matrix(n, m), **device;
  size_t pitch, width = m * sizeof(float);
  cudaMallocPitch(&device, &pitch, width, n);
  cudaMemcpy2D(device, pitch, x, width, width, n, cudaMemcpyHostToDevice);
  step<<<n, 1>>>(device, device);
}

extern "C" void calledFromElsewhere(float **x, int n, int m) {
  const size_t bytes = n * m * sizeof(float);
  float **device;
  cudaMalloc(&device, bytes);
  cudaMemcpy(device, x, bytes, cudaMemcpyHostToDevice);
  step<<<n, 1>>>(device, device);
}

static void trueArray() {
  float x[4][2] = {}, **device;
  cudaMalloc(&device, sizeof x);
  cudaMemcpy(device, x, sizeof x, cudaMemcpyHostToDevice);
  step<<<4, 1>>>(device, device);
}

static void directionUnclear(int n, int m) {
  float **x = matrix(n, m), **device;
  cudaMalloc(&device, n * sizeof(float *));
  cudaMemcpy(device, x, n * sizeof(float *), cudaMemcpyHostToDevice);
  step<<<n, 1>>>(device, device);
  cudaMemcpy(x, device, n * sizeof(float *), cudaMemcpyHostToDevice);
  step<<<n, 1>>>(device, device);
}

int main() {
  directionUnclear(3, 4);
  rowsReadAsVectors(3, 5);
  hostSwapsRows(3, 4);
  uploadsTheWrongTable(3, 4);
  pitched(3, 4);
  trueArray();
  swappedWithOtherSize(3, 4);
  extentChanges(3, rand() % 4 + 2);
  extentComesLater(3);
  someRows(3, 4, 2);
  kernelMovesRows(3, 4);
  jaggedPlanes(2);
  hostReadsRows(3);
  return cudaDeviceSynchronize() != cudaSuccess;
}
