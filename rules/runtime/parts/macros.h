/*===-- The macros that rewritten code uses -------------------------------===*/

/* A SECTION is a table, then a lower bound and a length for each dimension:
 * `a, 0, n, 0, m` for a[0:n][0:m]. An exit or update may leave out dimensions
 * at the end, or all of them, to mean "as entered". The next part has the
 * sections of objects.
 *
 * A TYPE is one word of the clause, and then any flags, each after a `|`.
 *
 *   ROWMAP_ENTER(NAME, to or alloc, SECTION)     before a construct
 *   ROWMAP_EXIT(NAME, from or release)           after it
 *   ROWMAP_ENTER_DATA(to or alloc, SECTION)
 *   ROWMAP_EXIT_DATA(from, release or delete, SECTION)
 *   ROWMAP_UPDATE(to or from, SECTION)
 *
 * ROWMAP_ACC_ENTER and so on are for OpenACC, and take copyin or create,
 * copyout or delete, and device or self. The forms that end in _ON take a
 * device number or a ROWMAP_IF first. */

/** Flags, and the values of the types. */
enum {
  ROWMAP_ALLOC = 0,
  ROWMAP_RELEASE = 0,
  ROWMAP_TO = 1,
  ROWMAP_FROM = 2,
  ROWMAP_DELETE = 4,
  ROWMAP_FINALIZE = ROWMAP_DELETE,
  ROWMAP_ALWAYS = 8,
  /** On entry: no directive names a row, and no kernel is handed one, before
   *  the matching exit. So the runtime need not be told of each row. */
  ROWMAP_UNNAMED = 16,
  ROWMAP_PRESENT = 32,
  ROWMAP_ZERO = 64,
  /** The next line is of the same directive. If the two turn out to name parts
   *  of one table, or objects with one target, they share one device copy. */
  ROWMAP_MORE = 128,
  /** Before a kernel with `nowait` or `async`. Unless the data is on the device
   *  already, both ends wait for all that the thread has deferred. */
  ROWMAP_NOWAIT = 256
};

#define ROWMAP_DEFAULT_DEVICE (-0x7fffffff)
#define ROWMAP_NO_DEVICE (-0x7ffffffe)
/** An `if` clause. Where it is false, no other operand is evaluated. */
#define ROWMAP_IF(condition, device)                                           \
  ((condition) ? (int)(device) : ROWMAP_NO_DEVICE)

/** For the bounds of a dimension that is a true array, between two tables. */
#define ROWMAP_WHOLE 0, ROWMAP_WHOLE_LENGTH
/** As the length of the rows of a table that is entered as [lower:count]: row
 *  `index` has `length` elements. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared */
#define ROWMAP_JAGGED(index, lower, count, length)                             \
  __extension__({                                                              \
    const ptrdiff_t rowmap_limit = (ptrdiff_t)(lower) + (ptrdiff_t)(count);    \
    ptrdiff_t index = (ptrdiff_t)(lower);                                      \
    for (; index < rowmap_limit; ++index)                                      \
      rowmap_add_length((ptrdiff_t)(length));                                  \
    ROWMAP_JAGGED_LENGTH;                                                      \
  })
/* NOLINTEND(bugprone-macro-parentheses) */

#define ROWMAP_ENTER(...) ROWMAP_ENTER_ON(ROWMAP_DEFAULT_DEVICE, __VA_ARGS__)
#define ROWMAP_ENTER_DATA(...)                                                 \
  ROWMAP_ENTER_DATA_ON(ROWMAP_DEFAULT_DEVICE, __VA_ARGS__)
#define ROWMAP_EXIT_DATA(...)                                                  \
  ROWMAP_EXIT_DATA_ON(ROWMAP_DEFAULT_DEVICE, __VA_ARGS__)
#define ROWMAP_UPDATE(...) ROWMAP_UPDATE_ON(ROWMAP_DEFAULT_DEVICE, __VA_ARGS__)
#define ROWMAP_ENTER_ON(on, name, type, ...)                                   \
  ROWMAP_OMP_BEGIN(on, name, ROWMAP_OMP_##type, __VA_ARGS__)
#define ROWMAP_EXIT(name, type) ROWMAP_OMP(rowmap_end(name, ROWMAP_OMP_##type))
#define ROWMAP_ENTER_DATA_ON(on, type, ...)                                    \
  ROWMAP_OMP_RUN(enter, on, ROWMAP_OMP_##type, __VA_ARGS__)
#define ROWMAP_EXIT_DATA_ON(on, type, ...)                                     \
  ROWMAP_OMP_RUN(exit, on, ROWMAP_OMP_##type, __VA_ARGS__)
#define ROWMAP_UPDATE_ON(on, type, ...)                                        \
  ROWMAP_OMP_RUN(update, on, ROWMAP_OMP_##type, __VA_ARGS__)
/** Names the value of an integer operand that must be evaluated only once. */
#define ROWMAP_LET(name, ...) ROWMAP_OMP(ROWMAP_DECLARE(name, __VA_ARGS__))

#define ROWMAP_ACC_ENTER(...)                                                  \
  ROWMAP_ACC_ENTER_ON(ROWMAP_DEFAULT_DEVICE, __VA_ARGS__)
#define ROWMAP_ACC_ENTER_DATA(...)                                             \
  ROWMAP_ACC_ENTER_DATA_ON(ROWMAP_DEFAULT_DEVICE, __VA_ARGS__)
#define ROWMAP_ACC_EXIT_DATA(...)                                              \
  ROWMAP_ACC_EXIT_DATA_ON(ROWMAP_DEFAULT_DEVICE, __VA_ARGS__)
#define ROWMAP_ACC_UPDATE(...)                                                 \
  ROWMAP_ACC_UPDATE_ON(ROWMAP_DEFAULT_DEVICE, __VA_ARGS__)
#define ROWMAP_ACC_ENTER_ON(on, name, type, ...)                               \
  ROWMAP_ACC_BEGIN(on, name, ROWMAP_ACC_##type, __VA_ARGS__)
#define ROWMAP_ACC_EXIT(name, type)                                            \
  ROWMAP_ACC(rowmap_end(name, ROWMAP_ACC_##type))
#define ROWMAP_ACC_ENTER_DATA_ON(on, type, ...)                                \
  ROWMAP_ACC_RUN(enter, on, ROWMAP_ACC_##type, __VA_ARGS__)
#define ROWMAP_ACC_EXIT_DATA_ON(on, type, ...)                                 \
  ROWMAP_ACC_RUN(exit, on, ROWMAP_ACC_##type, __VA_ARGS__)
#define ROWMAP_ACC_UPDATE_ON(on, type, ...)                                    \
  ROWMAP_ACC_RUN(update, on, ROWMAP_ACC_##type, __VA_ARGS__)
#define ROWMAP_ACC_LET(name, ...) ROWMAP_ACC(ROWMAP_DECLARE(name, __VA_ARGS__))

/* The rest of this part is how those are made. */

/* rowmap defines ROWMAP_BOTH_MODELS to check a model that the build leaves off.
 */
#if defined(_OPENMP) || defined(ROWMAP_BOTH_MODELS)
#define ROWMAP_OMP(...) __VA_ARGS__
#define ROWMAP_OMP_BEGIN(...) ROWMAP_BEGIN(ROWMAP_OPENMP, __VA_ARGS__)
#define ROWMAP_OMP_RUN(verb, ...) ROWMAP_RUN(verb, ROWMAP_OPENMP, __VA_ARGS__)
#else
#define ROWMAP_OMP(...) (void)0
#define ROWMAP_OMP_BEGIN ROWMAP_SKIP
#define ROWMAP_OMP_RUN ROWMAP_SKIP
#endif
#if defined(_OPENACC) || defined(ROWMAP_BOTH_MODELS)
#define ROWMAP_ACC(...) __VA_ARGS__
#define ROWMAP_ACC_BEGIN(...) ROWMAP_BEGIN(ROWMAP_OPENACC, __VA_ARGS__)
#define ROWMAP_ACC_RUN(verb, ...) ROWMAP_RUN(verb, ROWMAP_OPENACC, __VA_ARGS__)
#else
#define ROWMAP_ACC(...) (void)0
#define ROWMAP_ACC_BEGIN ROWMAP_SKIP
#define ROWMAP_ACC_RUN ROWMAP_SKIP
#endif

#define ROWMAP_OMP_to ROWMAP_TO
#define ROWMAP_OMP_alloc ROWMAP_ALLOC
#define ROWMAP_OMP_from ROWMAP_FROM
#define ROWMAP_OMP_release ROWMAP_RELEASE
#define ROWMAP_OMP_delete ROWMAP_DELETE
#define ROWMAP_ACC_copyin ROWMAP_TO
#define ROWMAP_ACC_create ROWMAP_ALLOC
#define ROWMAP_ACC_copyout ROWMAP_FROM
#define ROWMAP_ACC_delete ROWMAP_RELEASE
#define ROWMAP_ACC_device ROWMAP_TO
#define ROWMAP_ACC_self ROWMAP_FROM

#define ROWMAP_DECLARE(name, ...)                                              \
  const ptrdiff_t name = (ptrdiff_t)(__VA_ARGS__)
#define ROWMAP_BEGIN(model, on, name, flags, ...)                              \
  const int rowmap_on_##name = (int)(on);                                      \
  const rowmap_section name = rowmap_begin(                                    \
      model, rowmap_on_##name, flags,                                          \
      rowmap_on_##name == ROWMAP_NO_DEVICE ? rowmap_no_section()               \
                                           : ROWMAP_SECTION(__VA_ARGS__))
#define ROWMAP_RUN(verb, model, on, flags, ...)                                \
  do {                                                                         \
    const int rowmap_on = (int)(on);                                           \
    if (rowmap_on != ROWMAP_NO_DEVICE)                                         \
      rowmap_##verb##_data(model, rowmap_on, flags,                            \
                           ROWMAP_SECTION(__VA_ARGS__));                       \
  } while (0)

/* Without the model, a walk is still mentioned, so that its functions count as
 * used. Only a section of objects has two arguments. */
#define ROWMAP_SKIP(a, b, c, ...)                                              \
  (void)(0 ? ROWMAP_SKIP_WITH(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, \
                              0, 0, 0, ROWMAP_FIRST(__VA_ARGS__, _), 0, _)     \
           : 0)
#define ROWMAP_SKIP_WITH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q,    \
                         mention, ...)                                         \
  mention

/* ROWMAP_SECTION counts the dimensions. Each ROWMAP_LEVELS_k adds one to the
 * section `s`, where `p` has the type of what that dimension indexes. */
#define ROWMAP_SECTION(...)                                                    \
  ROWMAP_SECTION_WITH(ROWMAP_COUNT(__VA_ARGS__, 8, _, 7, _, 6, _, 5, _, 4, _,  \
                                   3, _, 2, _, 1, OBJECTS, 0, _),              \
                      __VA_ARGS__, _)
#define ROWMAP_COUNT(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, count, \
                     ...)                                                      \
  ROWMAP_LEVELS_##count
#define ROWMAP_SECTION_WITH(levels, a, ...)                                    \
  levels(ROWMAP_BASE(a), a, __VA_ARGS__)
#define ROWMAP_BASE(a)                                                         \
  rowmap_base((ptrdiff_t)(a), (ptrdiff_t)&(a), #a, __FILE__, __LINE__)
#define ROWMAP_LEVEL(s, p, lower, length)                                      \
  rowmap_add_level(s, (ptrdiff_t)(lower), (ptrdiff_t)(length),                 \
                   (ptrdiff_t)ROWMAP_ELEMENT_SIZE(p))
#define ROWMAP_LEVELS_OBJECTS(s, mention, section, ...) section
#define ROWMAP_LEVELS_0(s, ...) s
#define ROWMAP_LEVELS_1(s, p, lower, length, ...)                              \
  ROWMAP_LEVELS_0(ROWMAP_LEVEL(s, p, lower, length), (p)[0], __VA_ARGS__)
#define ROWMAP_LEVELS_2(s, p, lower, length, ...)                              \
  ROWMAP_LEVELS_1(ROWMAP_LEVEL(s, p, lower, length), (p)[0], __VA_ARGS__)
#define ROWMAP_LEVELS_3(s, p, lower, length, ...)                              \
  ROWMAP_LEVELS_2(ROWMAP_LEVEL(s, p, lower, length), (p)[0], __VA_ARGS__)
#define ROWMAP_LEVELS_4(s, p, lower, length, ...)                              \
  ROWMAP_LEVELS_3(ROWMAP_LEVEL(s, p, lower, length), (p)[0], __VA_ARGS__)
#define ROWMAP_LEVELS_5(s, p, lower, length, ...)                              \
  ROWMAP_LEVELS_4(ROWMAP_LEVEL(s, p, lower, length), (p)[0], __VA_ARGS__)
#define ROWMAP_LEVELS_6(s, p, lower, length, ...)                              \
  ROWMAP_LEVELS_5(ROWMAP_LEVEL(s, p, lower, length), (p)[0], __VA_ARGS__)
#define ROWMAP_LEVELS_7(s, p, lower, length, ...)                              \
  ROWMAP_LEVELS_6(ROWMAP_LEVEL(s, p, lower, length), (p)[0], __VA_ARGS__)
#define ROWMAP_LEVELS_8(s, p, lower, length, ...)                              \
  ROWMAP_LEVELS_7(ROWMAP_LEVEL(s, p, lower, length), (p)[0], __VA_ARGS__)
