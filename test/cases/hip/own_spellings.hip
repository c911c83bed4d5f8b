// expect: fix
// why: launches by macro, copies that name their kind or wait for a stream, and a user's name with "cuda" in it
#include <hip/hip_runtime.h>
#include <stdio.h>
#include <stdlib.h>

#define HIP_CHECK(call)                                                        \
  {                                                                            \
    const hipError_t error = call;                                             \
    if (error != hipSuccess) {                                                 \
      fprintf(stderr, "line %d: %s\n", __LINE__, hipGetErrorString(error));    \
      exit(1);                                                                 \
    }                                                                          \
  }

struct Series {
  int count;
  int *values;
};

template <class T> __global__ void add(T **rows, T amount) {
  rows[hipBlockIdx_x][hipThreadIdx_x] += amount;
}
__global__ void sum(Series series, int *total) {
  *total = 0;
  for (int i = 0; i < series.count; i++)
    *total += series.values[i];
}
__global__ void twice(int *values) { values[threadIdx.x] *= 2; }

static int launch_by_macro(int n, int m) {
  int **cudaRows = new int *[n];
  for (int i = 0; i < n; i++)
    cudaRows[i] = new int[m]();
  if (n > 0)
    hipLaunchKernelGGL(HIP_KERNEL_NAME(add<int>), dim3(n), dim3(m), 0, 0, cudaRows, 2);
  else
    return 1;
  return cudaRows[n - 1][m - 1] != 2;
}

static int named_kinds(int n, int m, hipStream_t stream) {
  float **a = new float *[n], **d;
  for (int i = 0; i < n; i++)
    a[i] = new float[m]();
  HIP_CHECK(hipMalloc(&d, n * sizeof(float *)));
  HIP_CHECK(hipMemcpyHtoD((hipDeviceptr_t)d, a, n * sizeof(float *)));
  hipLaunchKernelGGL(add<float>, n, m, 0, stream, d, 3.0f);
  HIP_CHECK(hipMemcpyWithStream(a, d, n * sizeof(float *), hipMemcpyDeviceToHost, stream));
  (void)hipFree(d);
  return a[n - 1][m - 1] != 3;
}

static int struct_by_macro() {
  Series series;
  series.count = 3;
  series.values = new int[series.count]{1, 2, 3};
  int *total;
  HIP_CHECK(hipHostMalloc(&total, sizeof(int)));
  hipLaunchKernelGGL(sum, 1, 1, 0, 0, series, total);
  HIP_CHECK(hipDeviceSynchronize());
  const int got = *total;
  HIP_CHECK(hipHostFree(total));
  return got != 6;
}

static int wrong_name() {
  int values[2] = {4, 5}, *d;
  HIP_CHECK(hipMalloc(&d, sizeof values));
  HIP_CHECK(hipMemcpyHtoD(d, values, sizeof values));
  twice<<<1, 2>>>(d);
  HIP_CHECK(hipMemcpyHtoD(values, d, sizeof values));
  HIP_CHECK(hipFree(d));
  return values[1] != 10;
}

int main() {
  hipStream_t stream = nullptr;
  HIP_CHECK(hipStreamCreate(&stream));
  return launch_by_macro(3, 4) || named_kinds(2, 5, stream) || struct_by_macro() || wrong_name();
}
