/*===- cublas_v2.h - The common routines of cuBLAS, for parsing ----*- C
 * -*-===*/

#ifndef ROWMAP_FALLBACK_CUBLAS_V2_H
#define ROWMAP_FALLBACK_CUBLAS_V2_H

/* The checks go by the names of the pointer parameters. */

#include "cuComplex.h"
#include <cuda_runtime_api.h>

/* Helper headers test for this to learn that cuBLAS is there. */
#define CUBLAS_API_H_

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cublasContext *cublasHandle_t;
typedef enum {
  CUBLAS_STATUS_SUCCESS,
  CUBLAS_STATUS_NOT_INITIALIZED,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_ARCH_MISMATCH,
  CUBLAS_STATUS_MAPPING_ERROR = 11,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_INTERNAL_ERROR,
  CUBLAS_STATUS_NOT_SUPPORTED,
  CUBLAS_STATUS_LICENSE_ERROR
} cublasStatus_t;
typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum {
  CUBLAS_FILL_MODE_LOWER,
  CUBLAS_FILL_MODE_UPPER
} cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum {
  CUBLAS_POINTER_MODE_HOST,
  CUBLAS_POINTER_MODE_DEVICE
} cublasPointerMode_t;
typedef enum {
  CUBLAS_DEFAULT_MATH,
  CUBLAS_TENSOR_OP_MATH,
  CUBLAS_PEDANTIC_MATH,
  CUBLAS_TF32_TENSOR_OP_MATH
} cublasMath_t;

cublasStatus_t cublasCreate(cublasHandle_t *handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t);
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *);
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t);
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle,
                                    cublasPointerMode_t *);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t);
const char *cublasGetStatusString(cublasStatus_t);
const char *cublasGetStatusName(cublasStatus_t);

cublasStatus_t cublasSetVector(int, int, const void *x, int, void *y, int);
cublasStatus_t cublasGetVector(int, int, const void *x, int, void *y, int);
cublasStatus_t cublasSetMatrix(int, int, int, const void *A, int, void *B, int);
cublasStatus_t cublasGetMatrix(int, int, int, const void *A, int, void *B, int);

#define ROWMAP_BLAS(name, ...)                                                 \
  cublasStatus_t cublas##name(cublasHandle_t handle, __VA_ARGS__);
#define ROWMAP_GEMM cublasOperation_t, cublasOperation_t, int, int, int
#define ROWMAP_TRIANGLE cublasFillMode_t, cublasOperation_t, cublasDiagType_t

#define ROWMAP_BLAS_ALL(P, p, T)                                               \
  ROWMAP_BLAS(I##p##amax, int, const T *x, int, int *result)                   \
  ROWMAP_BLAS(I##p##amin, int, const T *x, int, int *result)                   \
  ROWMAP_BLAS(P##axpy, int, const T *alpha, const T *x, int, T *y, int)        \
  ROWMAP_BLAS(P##copy, int, const T *x, int, T *y, int)                        \
  ROWMAP_BLAS(P##scal, int, const T *alpha, T *x, int)                         \
  ROWMAP_BLAS(P##swap, int, T *x, int, T *y, int)                              \
  ROWMAP_BLAS(P##gemv, cublasOperation_t, int, int, const T *alpha,            \
              const T *A, int, const T *x, int, const T *beta, T *y, int)      \
  ROWMAP_BLAS(P##symv, cublasFillMode_t, int, const T *alpha, const T *A, int, \
              const T *x, int, const T *beta, T *y, int)                       \
  ROWMAP_BLAS(P##trsv, ROWMAP_TRIANGLE, int, const T *A, int, T *x, int)       \
  ROWMAP_BLAS(P##gemm, ROWMAP_GEMM, const T *alpha, const T *A, int,           \
              const T *B, int, const T *beta, T *C, int)                       \
  ROWMAP_BLAS(P##gemmBatched, ROWMAP_GEMM, const T *alpha,                     \
              const T *const Aarray[], int, const T *const Barray[], int,      \
              const T *beta, T *const Carray[], int, int)                      \
  ROWMAP_BLAS(P##gemmStridedBatched, ROWMAP_GEMM, const T *alpha, const T *A,  \
              int, long long, const T *B, int, long long, const T *beta, T *C, \
              int, long long, int)                                             \
  ROWMAP_BLAS(P##geam, cublasOperation_t, cublasOperation_t, int, int,         \
              const T *alpha, const T *A, int, const T *beta, const T *B, int, \
              T *C, int)                                                       \
  ROWMAP_BLAS(P##syrk, cublasFillMode_t, cublasOperation_t, int, int,          \
              const T *alpha, const T *A, int, const T *beta, T *C, int)       \
  ROWMAP_BLAS(P##trsm, cublasSideMode_t, ROWMAP_TRIANGLE, int, int,            \
              const T *alpha, const T *A, int, T *B, int)                      \
  ROWMAP_BLAS(P##getrfBatched, int, T *const Aarray[], int, int *devIpiv,      \
              int *, int)                                                      \
  ROWMAP_BLAS(P##getriBatched, int, const T *const Aarray[], int,              \
              const int *devIpiv, T *const Carray[], int, int *, int)
#define ROWMAP_BLAS_REAL(P, T)                                                 \
  ROWMAP_BLAS(P##asum, int, const T *x, int, T *result)                        \
  ROWMAP_BLAS(P##nrm2, int, const T *x, int, T *result)                        \
  ROWMAP_BLAS(P##dot, int, const T *x, int, const T *y, int, T *result)        \
  ROWMAP_BLAS(P##ger, int, int, const T *alpha, const T *x, int, const T *y,   \
              int, T *A, int)

ROWMAP_BLAS_ALL(S, s, float)
ROWMAP_BLAS_ALL(D, d, double)
ROWMAP_BLAS_ALL(C, c, cuComplex)
ROWMAP_BLAS_ALL(Z, z, cuDoubleComplex)
ROWMAP_BLAS_REAL(S, float)
ROWMAP_BLAS_REAL(D, double)

#ifdef __cplusplus
}
#endif

#endif
