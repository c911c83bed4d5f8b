/*===- cuda_runtime.h - The CUDA runtime's C++ overloads, for parsing *- C
 * -*-===*/

#ifndef ROWMAP_FALLBACK_CUDA_RUNTIME_H
#define ROWMAP_FALLBACK_CUDA_RUNTIME_H

#include "cuda_runtime_api.h"

/* Helper headers test for this to learn that the runtime is there. */
#define __CUDA_RUNTIME_H__

#ifdef __cplusplus
extern "C++" {

template <class T> cudaError_t cudaMalloc(T **, size_t);
template <class T> cudaError_t cudaMallocAsync(T **, size_t, cudaStream_t);
template <class T> cudaError_t cudaMallocPitch(T **, size_t *, size_t, size_t);
template <class T> cudaError_t cudaMallocManaged(T **, size_t, unsigned = 1);
template <class T> cudaError_t cudaMallocHost(T **, size_t, unsigned = 0);
template <class T> cudaError_t cudaHostAlloc(T **, size_t, unsigned);
template <class T> cudaError_t cudaHostGetDevicePointer(T **, void *, unsigned);
template <class T> cudaError_t cudaGetSymbolAddress(void **, const T &);
template <class T>
cudaError_t cudaMemcpyToSymbol(const T &, const void *, size_t, size_t = 0,
                               cudaMemcpyKind = cudaMemcpyHostToDevice);
template <class T>
cudaError_t cudaMemcpyFromSymbol(void *, const T &, size_t, size_t = 0,
                                 cudaMemcpyKind = cudaMemcpyDeviceToHost);
template <class T, class U>
cudaError_t cudaMemcpyBatchAsync(T *const *, U *const *, const size_t *, size_t,
                                 cudaMemcpyAttributes *, size_t *, size_t,
                                 cudaStream_t);
template <class T, class U>
cudaError_t cudaMemcpyBatchAsync(T *const *, U *const *, const size_t *, size_t,
                                 cudaMemcpyAttributes, cudaStream_t);
cudaError_t cudaEventCreate(cudaEvent_t *, unsigned);

template <class T>
cudaError_t cudaLaunchKernel(T *, dim3, dim3, void **, size_t = 0,
                             cudaStream_t = 0);
template <class T>
cudaError_t cudaLaunchCooperativeKernel(T *, dim3, dim3, void **, size_t = 0,
                                        cudaStream_t = 0);
template <class T> cudaError_t cudaFuncSetCacheConfig(T *, cudaFuncCache);
template <class T>
cudaError_t cudaFuncSetAttribute(T *, cudaFuncAttribute, int);
template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *, int *, T, size_t = 0,
                                               int = 0);
template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, T, int,
                                                          size_t);
}
#endif

#endif
