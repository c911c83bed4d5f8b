/*===- models.h - One spelling for OpenMP and OpenACC ---------------*- C -*-===
 *
 * OpenACC's macros and directives in a build with that, and else OpenMP's.
 *
 *===----------------------------------------------------------------------===*/

#ifndef ROWMAP_TEST_MODELS_H
#define ROWMAP_TEST_MODELS_H

#include "rules/runtime/rowmap.h"
#include "test/runtime/host.h"

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
/* clang-format off */
// NOLINTBEGIN(bugprone-macro-parentheses): an item is no expression
#ifdef _OPENACC
#define BEGIN(name, flags, ...) ROWMAP_ACC_ENTER(name, create | (flags), __VA_ARGS__)
#define END(name, flags) ROWMAP_ACC_EXIT(name, delete | (flags))
#define ENTER(flags, ...) ROWMAP_ACC_ENTER_DATA(create | (flags), __VA_ARGS__)
#define EXIT(flags, ...) ROWMAP_ACC_EXIT_DATA(delete | (flags), __VA_ARGS__)
#define SEND(...) ROWMAP_ACC_UPDATE(device, __VA_ARGS__)
#define FETCH(...) ROWMAP_ACC_UPDATE(self, __VA_ARGS__)
#define KERNEL(item) PRAGMA(acc serial present(item))
#define MAP(item) PRAGMA(acc enter data copyin(item))
#define UNMAP(item) PRAGMA(acc exit data copyout(item))
#define DROP(item) PRAGMA(acc exit data delete(item))
#define PRESENT(host) acc_is_present((void *)(host), 1)
#else
#define BEGIN(name, flags, ...) ROWMAP_ENTER(name, alloc | (flags), __VA_ARGS__)
#define END(name, flags) ROWMAP_EXIT(name, release | (flags))
#define ENTER(flags, ...) ROWMAP_ENTER_DATA(alloc | (flags), __VA_ARGS__)
#define EXIT(flags, ...) ROWMAP_EXIT_DATA(release | (flags), __VA_ARGS__)
#define SEND(...) ROWMAP_UPDATE(to, __VA_ARGS__)
#define FETCH(...) ROWMAP_UPDATE(from, __VA_ARGS__)
#define KERNEL(item) PRAGMA(omp target map(alloc: item))
#define MAP(item) PRAGMA(omp target enter data map(to: item))
#define UNMAP(item) PRAGMA(omp target exit data map(from: item))
#define DROP(item) PRAGMA(omp target exit data map(release: item))
#define PRESENT(host) omp_target_is_present((void *)(host), omp_get_default_device())
#endif
// NOLINTEND(bugprone-macro-parentheses)
/* clang-format on */

#endif
