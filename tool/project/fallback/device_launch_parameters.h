/*===- device_launch_parameters.h - Declared by rowmap_cuda.h ------*- C
 * -*-===*/

#ifndef ROWMAP_FALLBACK_DEVICE_LAUNCH_PARAMETERS_H
#define ROWMAP_FALLBACK_DEVICE_LAUNCH_PARAMETERS_H

#include "vector_types.h"

#endif
