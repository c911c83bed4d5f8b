/*===- hipblas.h - The common routines of hipBLAS, for parsing ----*- C -*-===*/

#ifndef ROWMAP_FALLBACK_HIPBLAS_H
#define ROWMAP_FALLBACK_HIPBLAS_H

/* The build derives it from cuBLAS's header. */
#include <hip/rowmap_blas.h>

typedef hipComplex hipblasComplex;
typedef hipDoubleComplex hipblasDoubleComplex;

const char *hipblasStatusToString(hipblasStatus_t);

#endif
