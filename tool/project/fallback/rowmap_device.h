/*===- rowmap_device.h - What kernels have in CUDA and in HIP ---*- C++ -*-===*/

#ifndef ROWMAP_FALLBACK_ROWMAP_DEVICE_H
#define ROWMAP_FALLBACK_ROWMAP_DEVICE_H

#include "vector_types.h"

extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
const __device__ int warpSize = 32;

extern "C" {
__device__ int printf(const char *, ...);
__device__ void __assert_fail(const char *, const char *, unsigned,
                              const char *);
}

template <class T, class U, class V> __device__ T atomicCAS(T *, U, V);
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

                template <class T>
                __device__ T __ldg(const T *);
__device__ void __syncwarp(unsigned = ~0U);
__device__ unsigned __activemask();
__device__ unsigned __ballot_sync(unsigned, int);
__device__ int __all_sync(unsigned, int);
__device__ int __any_sync(unsigned, int);

#endif
