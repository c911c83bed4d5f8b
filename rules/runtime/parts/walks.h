/*===-- The macros that describe objects ----------------------------------===*/

/* Two more forms of SECTION name objects that hold pointers. Those behave as if
 * what they point to lay inside them.
 *
 *   ROWMAP_OBJECT(object, WALK)
 *   ROWMAP_OBJECTS(p, lower, length, index, WALK)    WALK runs for each index
 *
 * An exit or update may end before `index` and WALK, to mean "as entered".
 *
 * A WALK is a statement without its last semicolon, usually a call of a
 * function, that says which pointers to follow and how far:
 *
 *   static inline void mesh_shape(const struct mesh *mesh) {
 *     ROWMAP_FOLLOW_STRING(mesh->title);
 *     ROWMAP_EACH(i, mesh->cells, 0, mesh->count)
 *       ROWMAP_FOLLOW(mesh->cells[i].values, 0, mesh->cells[i].count);
 *   }
 *   ROWMAP_ENTER(m_deep, to, ROWMAP_OBJECT(m, mesh_shape(&m)));
 *
 * A `slot` is a pointer inside something that is named already, or in C++ also
 * a unique_ptr, vector or string. If it is null, its bounds aren't evaluated.
 */

#include <stddef.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared */
#define ROWMAP_FOLLOW(slot, lower, length)                                     \
  (ROWMAP_IS_SET(slot)                                                         \
       ? ROWMAP_STEP(slot, (ptrdiff_t)(lower), (ptrdiff_t)(length))            \
       : ROWMAP_STEP(slot, 0, 0))
#define ROWMAP_FOLLOW_STRING(slot)                                             \
  rowmap_follow_string((ptrdiff_t)&(slot), slot)
/** C++: a whole vector or string, with the vectors and strings in it. */
#define ROWMAP_FOLLOW_ALL(container) rowmap_follow_all(container, 0)
/** ROWMAP_FOLLOW, and then the next statement for each index. */
#define ROWMAP_EACH(index, slot, lower, length)                                \
  for (ROWMAP_COUNTER index =                                                  \
           (ROWMAP_FOLLOW(slot, lower, length),                                \
            ROWMAP_IS_SET(slot) ? (size_t)(lower) : (size_t)0);                \
       ROWMAP_IS_SET(slot) &&                                                  \
       (ptrdiff_t)index < (ptrdiff_t)(lower) + (ptrdiff_t)(length);            \
       ++index)
/** The same loop for a true array. */
#define ROWMAP_FOR(index, length)                                              \
  for (ROWMAP_COUNTER index = 0; (ptrdiff_t)index < (ptrdiff_t)(length);       \
       ++index)

/** For C89, which has no `inline` and whose loops can declare nothing. There a
 *  function is `static ROWMAP_INLINE`, and starts with `ROWMAP_INDICES(i, j);`.
 */
#define ROWMAP_INLINE __inline__ __attribute__((__unused__))
#if defined(__cplusplus) ||                                                    \
    (defined(__STDC_VERSION__) && __STDC_VERSION__ >= 199901L)
#define ROWMAP_INDICES(...) extern int rowmap_no_indices(void)
#define ROWMAP_COUNTER size_t
#else
#define ROWMAP_INDICES(...) size_t __VA_ARGS__
#define ROWMAP_COUNTER
#endif

/* The rest of this part is how those are made. A section of objects is two
 * arguments: one that only mentions the walk, for builds without offload, and
 * the section. The text that is added to the walk is dropped if there is none.
 */

#define ROWMAP_OBJECT(...)                                                     \
  ROWMAP_OBJECT_WITH(ROWMAP_FIRST(__VA_ARGS__, _),                             \
                     ROWMAP_AFTER_1(__VA_ARGS__; rowmap_walked = 1, (void)0))
#define ROWMAP_OBJECT_WITH(...) ROWMAP_OBJECT_NAMED(__VA_ARGS__)
#define ROWMAP_OBJECT_NAMED(object, ...)                                       \
  ROWMAP_WALK(rowmap_objects((ptrdiff_t)&(object), (ptrdiff_t)&(object), 0, 1, \
                             (ptrdiff_t)sizeof(__typeof__(object)), #object,   \
                             __FILE__, __LINE__),                              \
              rowmap_index, __VA_ARGS__)
#define ROWMAP_OBJECTS(p, lower, ...)                                          \
  ROWMAP_WALK(                                                                 \
      rowmap_objects((ptrdiff_t)(p), (ptrdiff_t)&(p), (ptrdiff_t)(lower),      \
                     (ptrdiff_t)(ROWMAP_FIRST(__VA_ARGS__, _)),                \
                     (ptrdiff_t)ROWMAP_ELEMENT_SIZE(p), #p, __FILE__,          \
                     __LINE__),                                                \
      ROWMAP_SECOND(__VA_ARGS__, rowmap_index, _),                             \
      ROWMAP_AFTER_2(__VA_ARGS__; rowmap_walked = 1, (void)0, (void)0))
#define ROWMAP_FIRST(first, ...) first
#define ROWMAP_SECOND(first, second, ...) second
#define ROWMAP_AFTER_1(first, ...) __VA_ARGS__
#define ROWMAP_AFTER_2(first, second, ...) __VA_ARGS__
#define ROWMAP_WALK(root, index, ...)                                          \
  __extension__({                                                              \
    size_t index = 0;                                                          \
    int rowmap_walked = 0;                                                     \
    {                                                                          \
      __VA_ARGS__;                                                             \
    }                                                                          \
    rowmap_walked + (int)index;                                                \
  }),                                                                          \
      __extension__({                                                          \
        const rowmap_section rowmap_root = root;                               \
        size_t index = (size_t)rowmap_root.lower[0];                           \
        ptrdiff_t rowmap_left = rowmap_start_walk(&rowmap_root);               \
        int rowmap_walked = 0;                                                 \
        for (; rowmap_left > 0; index = index + 1) {                           \
          {                                                                    \
            __VA_ARGS__;                                                       \
          }                                                                    \
          rowmap_left = rowmap_walked ? rowmap_left - 1 : 0;                   \
        }                                                                      \
        rowmap_end_walk(rowmap_root, rowmap_walked);                           \
      })
/* NOLINTEND(bugprone-macro-parentheses) */

#define ROWMAP_FN static ROWMAP_INLINE

/** Unlike `sizeof *row`, doesn't evaluate a pointer to a variable-length array.
 */
#define ROWMAP_ELEMENT_SIZE(row) (sizeof *(0 ? (row) : 0))

/** What a walk has found at a slot. A container is several such words. */
enum {
  ROWMAP_POINTER,
  ROWMAP_BUFFER,       /* a container's pointer to its elements */
  ROWMAP_BUFFER_END,   /* its pointer to their end */
  ROWMAP_BUFFER_LIMIT, /* and to the end of its room */
  ROWMAP_SIZE_WORD,    /* a number that must not change */
  ROWMAP_SIZE_BYTE,
  ROWMAP_UNKNOWN_LAYOUT,
  ROWMAP_BEYOND_CONTAINER,
  ROWMAP_ROLES = 7,
  /** A flag: the target may be in read-only memory. */
  ROWMAP_CONSTANT = 8
};

/** Takes note of a slot, and of the elements [lower:length] at `base`. */
typedef void rowmap_visitor(ptrdiff_t slot, int role, ptrdiff_t base,
                            ptrdiff_t lower, ptrdiff_t length, size_t size,
                            size_t alignment);

/* A walk may run through functions of other files, even of files that are built
 * without offload. So the linker merges this into one for all of them. */
#ifdef __cplusplus
extern "C" {
#endif
extern __attribute__((
    __visibility__("default"))) __thread rowmap_visitor *rowmap_visitor_3;
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
__attribute__((__weak__)) __thread rowmap_visitor *rowmap_visitor_3;

/* By its symbol, since a build without offload includes no <stdio.h>. */
#define ROWMAP_QUOTE(text) #text
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it joins two strings */
#define ROWMAP_SYMBOL(prefix, name) __asm__(ROWMAP_QUOTE(prefix) name)
int rowmap_print(int file, const char *format, ...)
    ROWMAP_SYMBOL(__USER_LABEL_PREFIX__, "dprintf");
#ifdef __cplusplus
}
#endif

ROWMAP_FN void rowmap_visit(ptrdiff_t slot, int role, ptrdiff_t base,
                            ptrdiff_t lower, ptrdiff_t length, size_t size,
                            size_t alignment) {
  if (!rowmap_visitor_3) {
    rowmap_print(2,
                 "%s:%d: rowmap: error: a walk runs outside a section, or "
                 "in a library that shares no symbols with its caller\n",
                 __FILE__, __LINE__);
    __builtin_abort();
  }
  rowmap_visitor_3(slot, role, base, lower, length, size, alignment);
}

ROWMAP_FN void rowmap_follow_string(ptrdiff_t slot, const void *text) {
  const size_t size = text ? __builtin_strlen((const char *)text) + 1 : 0;
  rowmap_visit(slot, ROWMAP_POINTER | ROWMAP_CONSTANT, (ptrdiff_t)text, 0,
               (ptrdiff_t)size, 1, 1);
}

#ifndef __cplusplus
#define ROWMAP_IS_SET(slot) ((slot) != 0)
#define ROWMAP_TARGET_TYPE(slot) __typeof__(*(0 ? (slot) : 0))
#define ROWMAP_STEP(slot, lower, length)                                       \
  (__extension__ rowmap_visit(                                                 \
      (ptrdiff_t)&(slot),                                                      \
      __builtin_types_compatible_p(ROWMAP_TARGET_TYPE(slot) *,                 \
                                   const ROWMAP_TARGET_TYPE(slot) *) *         \
          ROWMAP_CONSTANT,                                                     \
      (ptrdiff_t)(slot), lower, length, ROWMAP_ELEMENT_SIZE(slot),             \
      __alignof__(ROWMAP_TARGET_TYPE(slot))))
#endif
