/*===- hip_runtime.h - HIP's launches and kernels, for parsing ----*- C -*-===*/

#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H

#include "hip_runtime_api.h"
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#if defined(__HIP__) || defined(__CUDA__)
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...)           \
  do {                                                                         \
    (kernel)<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__);            \
  } while (0)
#endif

#ifdef __HIP__
#include <rowmap_device.h>

extern "C" {
/* What `<<<>>>` calls. */
hipError_t hipConfigureCall(dim3, dim3, size_t = 0, hipStream_t = 0);
hipError_t __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = 0);
}

__device__ void *memcpy(void *, const void *, size_t);
__device__ void *memset(void *, int, size_t);
__device__ void __syncthreads();
__device__ int __syncthreads_count(int);
__device__ int __syncthreads_and(int);
__device__ int __syncthreads_or(int);
__device__ void __threadfence();
__device__ void __threadfence_block();
__device__ void __threadfence_system();
__device__ unsigned long long __ballot(int);
__device__ int __all(int);
__device__ int __any(int);
__device__ unsigned __popc(unsigned);
__device__ unsigned __popcll(unsigned long long);
__device__ int __clz(int);
__device__ unsigned __ffs(int);
__device__ int __mul24(int, int);
__device__ int __float_as_int(float);
__device__ float __int_as_float(int);
__device__ long long __double_as_longlong(double);
__device__ double __longlong_as_double(long long);
__device__ long long clock64();
template <class T, class U> __device__ T unsafeAtomicAdd(T *, U);

/* HIP's vectors have arithmetic. As templates, these yield to any other. */
#define ROWMAP_OPERATOR(Vector, T, op)                                         \
  template <int = 0> __host__ __device__ Vector operator op(Vector, Vector);   \
  template <int = 0> __host__ __device__ Vector operator op(Vector, T);        \
  template <int = 0> __host__ __device__ Vector operator op(T, Vector);        \
  template <class U> __host__ __device__ Vector &operator op## = (Vector &, U);
/* clang-format off */
#define ROWMAP_OPERATORS(Vector, T)                                            \
  ROWMAP_OPERATOR(Vector, T, +) ROWMAP_OPERATOR(Vector, T, -)                  \
  ROWMAP_OPERATOR(Vector, T, *) ROWMAP_OPERATOR(Vector, T, /)
/* clang-format on */
#define ROWMAP_ARITHMETIC(T)                                                   \
  ROWMAP_OPERATORS(T##2, T) ROWMAP_OPERATORS(T##3, T) ROWMAP_OPERATORS(T##4, T)
ROWMAP_ARITHMETIC(int)
ROWMAP_ARITHMETIC(float)
ROWMAP_ARITHMETIC(double)
#undef ROWMAP_ARITHMETIC
#undef ROWMAP_OPERATORS
#undef ROWMAP_OPERATOR
#endif

#endif
