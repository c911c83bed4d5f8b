// expect: clean
// flags: --extended-lambda
// why: captures, references and nested structs lead only to memory that a kernel may use, or aren't followed
#include "support.h"

template <class F> __global__ void each(F body) { body(threadIdx.x); }
template <class F> void forAll(int n, F body) {
  each<<<1, n>>>(body);
  CHECK(cudaDeviceSynchronize());
}

struct Counter {
  int *counts, *onHost;
  __host__ __device__ int one() const { return 1; }
  void byCopy(int n) {
    forAll(n, [*this] __device__(int i) { counts[i] += 1; });
  }
  void byLocal(int n) {
    int *own = counts;
    forAll(n, [=] __device__(int i) { own[i] += one(); });
  }
  void byThis(int n) {
    forAll(n, [=] __device__(int i) { counts[i] += 1; });
  }
};
struct Row {
  int length;
  int *items;
};
struct Grid {
  Row *rows;
};

__global__ void bumpCounter(Counter &counter) { counter.counts[threadIdx.x] += 1; }
__global__ void bumpGrid(Grid grid) { grid.rows[0].items[threadIdx.x] += 1; }

int main(int argc, char **) {
  const int n = 4;
  int *host = (int *)calloc(n, sizeof(int)), *device;
  CHECK(cudaMalloc(&device, n * sizeof(int)));
  CHECK(cudaMemset(device, 0, n * sizeof(int)));

  Counter counter = {device, host}, *managed;
  counter.byCopy(n);
  counter.byLocal(n);
  CHECK(cudaMallocManaged(&managed, sizeof(Counter)));
  *managed = counter;
  managed->byThis(n);
  bumpCounter<<<1, n>>>(*managed);

  const bool isOnHost = argc > 5;
  forAll(n, [=] __device__(int i) { (isOnHost ? host : device)[i] += 1; });
  forAll(n, [=] __device__(int i) { device[i] += host != NULL; });

  // A deep copy by hand, through a staging array.
  Row rows[1] = {{n, host}}, staged[1];
  for (int i = 0; i < 1; i++) {
    staged[i] = rows[i];
    staged[i].items = device;
  }
  Grid grid;
  CHECK(cudaMalloc(&grid.rows, sizeof staged));
  CHECK(cudaMemcpy(grid.rows, staged, sizeof staged, cudaMemcpyHostToDevice));
  bumpGrid<<<1, n>>>(grid);

  CHECK(cudaMemcpy(host, device, n * sizeof(int), cudaMemcpyDeviceToHost));
  CHECK(cudaFree(grid.rows));
  CHECK(cudaFree(managed));
  CHECK(cudaFree(device));
  return host[n - 1] != 7;
}
