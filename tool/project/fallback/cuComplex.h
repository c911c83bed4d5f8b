/*===- cuComplex.h - CUDA's complex numbers, for parsing -----------*- C
 * -*-===*/

#ifndef ROWMAP_FALLBACK_CUCOMPLEX_H
#define ROWMAP_FALLBACK_CUCOMPLEX_H

#include "vector_types.h"

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

__host__ __device__ cuComplex make_cuComplex(float, float);

#define ROWMAP_COMPLEX(Complex, Real, f)                                       \
  __host__ __device__ Complex make_##Complex(Real, Real);                      \
  __host__ __device__ Real cuCreal##f(Complex);                                \
  __host__ __device__ Real cuCimag##f(Complex);                                \
  __host__ __device__ Real cuCabs##f(Complex);                                 \
  __host__ __device__ Complex cuConj##f(Complex);                              \
  __host__ __device__ Complex cuCadd##f(Complex, Complex);                     \
  __host__ __device__ Complex cuCsub##f(Complex, Complex);                     \
  __host__ __device__ Complex cuCmul##f(Complex, Complex);                     \
  __host__ __device__ Complex cuCdiv##f(Complex, Complex);
ROWMAP_COMPLEX(cuFloatComplex, float, f)
ROWMAP_COMPLEX(cuDoubleComplex, double, )
#undef ROWMAP_COMPLEX

#endif
