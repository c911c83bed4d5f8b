/*===- rowmap.h - Maps tables of row pointers to offload devices ----*- C -*-===
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
 *
 * Code that rowmap rewrote calls this header. It gives a section of a pointer
 * table the behaviour of a section of a true array. For a[0:n][0:m]:
 *
 *   ROWMAP_ENTER(a_rows, to, a, 0, n, 0, m);
 *   #pragma omp target map(alloc: a[0:n])
 *   ... the kernel uses a[i][j] ...
 *   ROWMAP_EXIT(a_rows, from);
 *
 * The rows go into one device block, and the device's table points at them. A
 * record of each entry says what is there, so an exit need not repeat it. What
 * can't be done right stops the program with "FILE:LINE: rowmap: error: ...".
 *
 * Objects that hold pointers are copied deeply, for CUDA and HIP too.
 *
 * The header suits every C and C++ standard, needs no library, and may be used
 * from any thread. Its macros do nothing in a build without OpenMP or OpenACC,
 * and where the device is the host or shares its memory.
 *
 * With -DROWMAP_PORTABLE it uses only what those two standards promise. With
 * -DROWMAP_KERNELS it packs scattered parts, such as a column, by a kernel.
 *
 * Each part below uses only the parts before it. The first two are the
 * interface.
 *
 *===----------------------------------------------------------------------===*/

#ifndef ROWMAP_H
#define ROWMAP_H
#define ROWMAP_VERSION 3
/* NOLINTBEGIN(readability-identifier-naming) */

/* Spares users the warnings of their own style, and about their own names. */
#ifndef ROWMAP_SHOW_WARNINGS
#pragma GCC system_header
#endif

/* clang-format off */
#include "parts/macros.h"
#include "parts/walks.h"
#include "parts/containers.h"
#include "parts/cuda.h"
#if defined(_OPENMP) || defined(_OPENACC)
#include "parts/sections.h"
#include "parts/data.h"
#include "parts/helpers.h"
#include "parts/memory.h"
#include "parts/compilers.h"
#include "parts/teams.h"
#include "parts/sorting.h"
#include "parts/intervals.h"
#include "parts/row_sets.h"
#include "parts/openmp.h"
#include "parts/openacc.h"
#include "parts/device.h"
#include "parts/shortcuts.h"
#include "parts/transfers.h"
#include "parts/pools.h"
#include "parts/kernels.h"
#include "parts/pieces.h"
#include "parts/levels.h"
#include "parts/links.h"
#include "parts/slots.h"
#include "parts/records.h"
#include "parts/state.h"
#include "parts/rows.h"
#include "parts/references.h"
#include "parts/directives.h"
#include "parts/images.h"
#include "parts/reach.h"
#include "parts/anchors.h"
#include "parts/objects.h"
#include "parts/departures.h"
#include "parts/deep_copies.h"
#include "parts/calls.h"
#endif
/* clang-format on */

/* NOLINTEND(readability-identifier-naming) */
#endif /* ROWMAP_H */
