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

#include "rowmap_device.h"

extern "C" {
/* What `<<<>>>` calls. */
cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = 0);

__device__ void *malloc(size_t) __attribute__((nothrow));
__device__ void free(void *) __attribute__((nothrow));
}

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
