/*===- vector_types.h - CUDA's qualifiers and vectors, for parsing -*- C
 * -*-===*/

#ifndef ROWMAP_FALLBACK_VECTOR_TYPES_H
#define ROWMAP_FALLBACK_VECTOR_TYPES_H

/* For HIP, Clang has a header with these. */
#ifndef __HIP__
#ifdef __CUDA__
#define ROWMAP_CUDA_ATTRIBUTE(...) __attribute__((__VA_ARGS__))
#else
#define ROWMAP_CUDA_ATTRIBUTE(...)
#endif
#define __host__ ROWMAP_CUDA_ATTRIBUTE(host)
#define __device__ ROWMAP_CUDA_ATTRIBUTE(device)
#define __global__ ROWMAP_CUDA_ATTRIBUTE(global)
#define __shared__ ROWMAP_CUDA_ATTRIBUTE(shared)
#define __constant__ ROWMAP_CUDA_ATTRIBUTE(constant)
#define __managed__ __device__
#endif
#define __grid_constant__
#define __launch_bounds__(...)
#define __forceinline__ __inline__
#define __align__(bytes) __attribute__((aligned(bytes)))

#define ROWMAP_VECTORS(name, T)                                                \
  typedef struct name##1 { T x; }                                              \
  name##1;                                                                     \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; }                  \
  name##2;                                                                     \
  typedef struct name##3 { T x, y, z; }                                        \
  name##3;                                                                     \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {       \
    T x, y, z, w;                                                              \
  }                                                                            \
  name##4;                                                                     \
  __host__ __device__ name##1 make_##name##1(T);                               \
  __host__ __device__ name##2 make_##name##2(T, T);                            \
  __host__ __device__ name##3 make_##name##3(T, T, T);                         \
  __host__ __device__ name##4 make_##name##4(T, T, T, T);
/* clang-format off */
ROWMAP_VECTORS(char, signed char)
ROWMAP_VECTORS(uchar, unsigned char)
ROWMAP_VECTORS(short, short)
ROWMAP_VECTORS(ushort, unsigned short)
ROWMAP_VECTORS(int, int)
ROWMAP_VECTORS(uint, unsigned)
ROWMAP_VECTORS(long, long)
ROWMAP_VECTORS(ulong, unsigned long)
ROWMAP_VECTORS(longlong, long long)
ROWMAP_VECTORS(ulonglong, unsigned long long)
ROWMAP_VECTORS(float, float)
ROWMAP_VECTORS(double, double)

/* CUDA 13 names the alignment of the widest vectors. */
#define ROWMAP_WIDE(name, T, bytes)                                            \
  typedef struct __align__(bytes) name##4_##bytes##a { T x, y, z, w; }         \
  name##4_##bytes##a;                                                          \
  __host__ __device__ name##4_##bytes##a make_##name##4_##bytes##a(T, T, T, T);
#define ROWMAP_WIDE_VECTORS(name, T)                                           \
  ROWMAP_WIDE(name, T, 16) ROWMAP_WIDE(name, T, 32)
ROWMAP_WIDE_VECTORS(long, long)
ROWMAP_WIDE_VECTORS(ulong, unsigned long)
ROWMAP_WIDE_VECTORS(longlong, long long)
ROWMAP_WIDE_VECTORS(ulonglong, unsigned long long)
ROWMAP_WIDE_VECTORS(double, double)
/* clang-format on */
#undef ROWMAP_WIDE_VECTORS
#undef ROWMAP_WIDE
#undef ROWMAP_VECTORS

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
#if __cplusplus >= 201103L
  constexpr
#endif
      __host__ __device__ dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {
  }
  __host__ __device__ dim3(uint3);
  __host__ __device__ operator uint3() const;
#endif
} dim3;

#endif
