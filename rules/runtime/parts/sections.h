/*===-- Sections ----------------------------------------------------------===*/

/* Few headers, since every name in them may collide with one of the user's. */
#ifdef __cplusplus
extern "C++" { /* since these have templates and overloads */
#endif
#if defined(_OPENMP) && !defined(__cplusplus) && !defined(__STDC_VERSION__) && \
    !defined(inline)
#define inline __inline__ /* which Clang's omp.h uses even in C89 */
#include <omp.h>
#undef inline
#elif defined(_OPENMP)
#include <omp.h>
#endif
#ifdef _OPENACC
#include <openacc.h>
#endif
#ifdef __cplusplus
}
#endif
#include <stdio.h>
#include <stdlib.h>

#define ROWMAP_MAX_DEPTH 8
#define ROWMAP_HUGE ((ptrdiff_t)(~(size_t)0 >> 1))
/** As a length in an exit or update: what was entered at this level. */
#define ROWMAP_ENTERED (-ROWMAP_HUGE)
#define ROWMAP_WHOLE_LENGTH (1 - ROWMAP_HUGE)
#define ROWMAP_JAGGED_LENGTH (2 - ROWMAP_HUGE)

enum { ROWMAP_OPENMP, ROWMAP_OPENACC };

/** An array section, with its base and bounds evaluated. The bounds of the last
 *  dimension count elements, and those of the others pointers. */
typedef struct {
  ptrdiff_t table, element_size;
  ptrdiff_t lower[ROWMAP_MAX_DEPTH], length[ROWMAP_MAX_DEPTH];
  int depth, device;
  int table_was_present;
  const char *name, *file;
  int line;
  /** The address of the variable or member that points to the table. */
  ptrdiff_t holder;
  /** For a jagged table, the length of each row. */
  ptrdiff_t *lengths;
  int model, flags;

  /* For objects: what the walk found, and if it can't be done, the reason. */
  int is_object, has_walk;
  struct rowmap_link *links;
  ptrdiff_t link_count, alignment;
  const char *fault;
  /** The record that a construct holds, and where its entry notes that. */
  ptrdiff_t serial, *record;
} rowmap_section;

/** A section of no dimensions yet. */
ROWMAP_FN rowmap_section rowmap_base(ptrdiff_t table, ptrdiff_t holder,
                                     const char *name, const char *file,
                                     int line) {
  rowmap_section section;
  __builtin_memset(&section, 0, sizeof section);
  section.table = table;
  section.holder = holder;
  section.name = name;
  section.file = file;
  section.line = line;
  return section;
}

ROWMAP_FN rowmap_section rowmap_no_section(void) {
  return rowmap_base(0, 0, "", "", 0);
}

/** The section root[lower:length], of objects of `size` bytes. */
ROWMAP_FN rowmap_section rowmap_objects(ptrdiff_t root, ptrdiff_t holder,
                                        ptrdiff_t lower, ptrdiff_t length,
                                        ptrdiff_t size, const char *name,
                                        const char *file, int line) {
  rowmap_section section = rowmap_base(root, holder, name, file, line);
  section.lower[0] = lower;
  section.length[0] = length;
  section.element_size = size;
  section.depth = section.is_object = 1;
  return section;
}

#ifdef _OPENMP
/* The calls for the rows alone. The macros are these and a map of the table.
 * A caller of these maps the outermost table with directives of its own:
 *
 *   rowmap_section a_rows = ROWMAP_2D(a, 0, n, 0, m, ROWMAP_DEFAULT_DEVICE);
 *   #pragma omp target enter data map(alloc: a[0:n])
 *   rowmap_enter(&a_rows, ROWMAP_TO);
 *   ...
 *   rowmap_exit(&a_rows, ROWMAP_FROM);
 *   #pragma omp target exit data map(release: a[0:n])
 *
 * It makes the section before the directive that maps the table. */

/** A section of no dimensions yet: add each, outermost first, by rowmap_dim. */
#define ROWMAP_TABLE(a, element_size, device)                                  \
  rowmap_table((ptrdiff_t)(a), (ptrdiff_t)(element_size), (int)(device), #a,   \
               __FILE__, __LINE__)
#define ROWMAP_DIM(section, lower, length)                                     \
  rowmap_dim(section, (ptrdiff_t)(lower), (ptrdiff_t)(length))

/** The section a[lo0:n0][lo1:n1]. */
#define ROWMAP_2D(a, lo0, n0, lo1, n1, device)                                 \
  ROWMAP_DIM(ROWMAP_DIM(ROWMAP_TABLE(a, ROWMAP_ELEMENT_SIZE((a)[0]), device),  \
                        lo0, n0),                                              \
             lo1, n1)
/** The section a[lo0:n0][lo1:n1][lo2:n2]. */
#define ROWMAP_3D(a, lo0, n0, lo1, n1, lo2, n2, device)                        \
  ROWMAP_DIM(                                                                  \
      ROWMAP_DIM(                                                              \
          ROWMAP_DIM(ROWMAP_TABLE(a, ROWMAP_ELEMENT_SIZE((a)[0][0]), device),  \
                     lo0, n0),                                                 \
          lo1, n1),                                                            \
      lo2, n2)

ROWMAP_FN rowmap_section rowmap_table(ptrdiff_t table, ptrdiff_t element_size,
                                      int device, const char *name,
                                      const char *file, int line) {
  rowmap_section section = rowmap_base(table, 0, name, file, line);
  section.element_size = element_size;
  section.device = device;
  return section;
}

/** Returns `section` with one more dimension, [lower:length]. */
ROWMAP_FN rowmap_section rowmap_dim(rowmap_section section, ptrdiff_t lower,
                                    ptrdiff_t length);

/** `target enter data` for the rows. Call it after the table is mapped. */
ROWMAP_FN void rowmap_enter(const rowmap_section *section, int flags);

/** `target exit data` for the rows. Call it before the table is released. It
 *  does nothing for a section that was not entered. */
ROWMAP_FN void rowmap_exit(const rowmap_section *section, int flags);

/** `target update` for the rows, in direction ROWMAP_TO or ROWMAP_FROM. */
ROWMAP_FN void rowmap_update(const rowmap_section *section, int direction);
#endif
