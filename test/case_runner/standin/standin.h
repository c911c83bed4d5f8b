//===- standin.h - Lets a C++ compiler build a CUDA program -----*- C++ -*-===//
//
// Comes before the first line of a program whose launches __init__.py has
// turned into calls of launch(). A kernel's threads run one after the other, so
// it can't use shared memory or barriers. For HIP, __init__.py changes the
// prefix of each name, here and in standin.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_TEST_STANDIN_H
#define ROWMAP_TEST_STANDIN_H

// The templates below take the place of that header's.
#define ROWMAP_FALLBACK_CUDA_RUNTIME_H

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace standin {

/// Calls \p Thread with \p Closure once for each thread, as device code.
void run(dim3 Grid, dim3 Block, void (*Thread)(void *), void *Closure);

/// `launch(kernel, grid, block)(arguments)`.
template <class Kernel>
auto launch(Kernel Body, dim3 Grid, dim3 Block, size_t = 0, cudaStream_t = 0) {
  return [=](auto... Arguments) {
    auto Thread = [&] { Body(Arguments...); };
    run(
        Grid, Block,
        [](void *Closure) { (*static_cast<decltype(Thread) *>(Closure))(); },
        &Thread);
  };
}

} // namespace standin

template <class T> cudaError_t cudaMalloc(T **Place, size_t Bytes) {
  return cudaMalloc((void **)Place, Bytes);
}
template <class T>
cudaError_t cudaMallocPitch(T **Place, size_t *Pitch, size_t Width,
                            size_t Height) {
  return cudaMallocPitch((void **)Place, Pitch, Width, Height);
}
template <class T>
cudaError_t cudaMallocManaged(T **Place, size_t Bytes, unsigned Flags = 1) {
  return cudaMallocManaged((void **)Place, Bytes, Flags);
}
template <class T> cudaError_t cudaMallocHost(T **Place, size_t Bytes) {
  return cudaMallocHost((void **)Place, Bytes);
}
template <class T> cudaError_t cudaGetSymbolAddress(void **Place, T &Symbol) {
  *Place = &Symbol;
  return cudaSuccess;
}
template <class T>
cudaError_t cudaMemcpyToSymbol(T &Symbol, const void *From, size_t Bytes) {
  memcpy(&Symbol, From, Bytes);
  return cudaSuccess;
}
template <class T, class U> T atomicAdd(T *Place, U Value) {
  const T Old = *Place;
  *Place += Value;
  return Old;
}

#ifdef __HIP_PLATFORM_AMD__
template <class T>
hipError_t hipHostMalloc(T **Place, size_t Bytes, unsigned Flags) {
  return hipHostMalloc((void **)Place, Bytes, Flags);
}
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...)           \
  standin::launch([](auto... given) { kernel(given...); }, grid, block,        \
                  shared, stream)(__VA_ARGS__)
#endif

#endif
