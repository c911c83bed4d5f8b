/*===- rowmap_cuda.h - What nvcc gives every .cu file -------------*- C++ -*-===
 *
 * Comes before the first line of a CUDA file. Without a toolkit it declares the
 * runtime and the common device functions, with the help of Clang's own
 * headers. It serves for parsing alone.
 *
 *===----------------------------------------------------------------------===*/

#ifndef ROWMAP_FALLBACK_ROWMAP_CUDA_H
#define ROWMAP_FALLBACK_ROWMAP_CUDA_H
#pragma clang system_header

#ifndef __CLANG_CUDA_RUNTIME_WRAPPER_H__
#define __CUDACC__ 1

/* clang-format off */
#include <__clang_cuda_math_forward_declares.h>
#include "cuda.h"
#include "cuda_runtime.h"
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <cmath>
#include <cstdlib>
#include <__clang_cuda_libdevice_declares.h>
#include <__clang_cuda_device_functions.h>
#include <__clang_cuda_math.h>
#include <__clang_cuda_cmath.h>
/* clang-format on */

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
const __device__ int warpSize = 32;

extern "C" {
/* What `<<<>>>` calls. */
cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = 0);

__device__ int printf(const char *, ...);
__device__ void *malloc(size_t) __attribute__((nothrow));
__device__ void free(void *) __attribute__((nothrow));
__device__ void __assert_fail(const char *, const char *, unsigned,
                              const char *);
}

#define ROWMAP_ATOMIC(name)                                                    \
  template <class T, class U> __device__ T atomic##name(T *, U);               \
  template <class T, class U> __device__ T atomic##name##_block(T *, U);       \
  template <class T, class U> __device__ T atomic##name##_system(T *, U);
#define ROWMAP_SHUFFLE(name)                                                   \
  template <class T> __device__ T name(T, int, int = 32);                      \
  template <class T> __device__ T name##_sync(unsigned, T, int, int = 32);
/* clang-format off */
ROWMAP_ATOMIC(Add) ROWMAP_ATOMIC(Sub) ROWMAP_ATOMIC(Min) ROWMAP_ATOMIC(Max)
ROWMAP_ATOMIC(Inc) ROWMAP_ATOMIC(Dec) ROWMAP_ATOMIC(And) ROWMAP_ATOMIC(Or)
ROWMAP_ATOMIC(Xor) ROWMAP_ATOMIC(Exch)
ROWMAP_SHUFFLE(__shfl) ROWMAP_SHUFFLE(__shfl_xor)
ROWMAP_SHUFFLE(__shfl_up) ROWMAP_SHUFFLE(__shfl_down)
/* clang-format on */
#undef ROWMAP_ATOMIC
#undef ROWMAP_SHUFFLE

                template <class T, class U, class V>
                __device__ T atomicCAS(T *, U, V);
template <class T> __device__ T __ldg(const T *);
__device__ void __syncwarp(unsigned = ~0U);
__device__ unsigned __activemask();
__device__ unsigned __ballot_sync(unsigned, int);
__device__ int __all_sync(unsigned, int);
__device__ int __any_sync(unsigned, int);

/* Clang has these for `int` alone. */
#define ROWMAP_MIN_MAX_SIDES __host__ __device__
#else
#define ROWMAP_MIN_MAX_SIDES __host__
#endif

/* Clang ignores this qualifier, and would take the variable for the host's. */
#undef __managed__
#define __managed__ __device__

/* nvcc has these on the host too. As templates, they yield to any other. */
template <class T, class U>
ROWMAP_MIN_MAX_SIDES __typeof__(T() * U()) min(T, U);
template <class T, class U>
ROWMAP_MIN_MAX_SIDES __typeof__(T() * U()) max(T, U);
template <class T> double rsqrt(T);
template <class T> float rsqrtf(T);
#undef ROWMAP_MIN_MAX_SIDES

#endif
