/*===- hipblas.h - The header's place before ROCm 6 ---------------*- C -*-===*/

#include <hipblas/hipblas.h>
