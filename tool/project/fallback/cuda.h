/*===- cuda.h - The version of CUDA, for parsing -------------------*- C
 * -*-===*/

#ifndef ROWMAP_FALLBACK_CUDA_H
#define ROWMAP_FALLBACK_CUDA_H

/* Many programs include this header and use the runtime alone. Those that call
 * the driver need a toolkit. */
#define CUDA_VERSION 12000

#endif
