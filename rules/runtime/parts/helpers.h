/*===-- Helpers -----------------------------------------------------------===*/

ROWMAP_FN rowmap_int rowmap_min(rowmap_int a, rowmap_int b) {
  return a < b ? a : b;
}

ROWMAP_FN rowmap_int rowmap_max(rowmap_int a, rowmap_int b) {
  return a > b ? a : b;
}

ROWMAP_FN char *rowmap_pointer(rowmap_int address) {
  return (char *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/** Reads the pointer, of whatever type, at a host address. */
ROWMAP_FN rowmap_int rowmap_load(rowmap_int slot) {
  rowmap_int value;
  __builtin_memcpy(&value, rowmap_pointer(slot), sizeof value);
  return value;
}

ROWMAP_FN rowmap_source rowmap_here(void) {
  rowmap_source source;
  source.name = rowmap_now.section->name;
  source.file = rowmap_now.section->file;
  source.line = rowmap_now.section->line;
  return source;
}

/** Starts the message with which the program stops. */
ROWMAP_FN void rowmap_complain(rowmap_source source) {
  fflush(NULL);
  fprintf(stderr, "%s:%d: rowmap: error: '%s' on device %d: ", source.file,
          source.line, source.name, ROWMAP_DEVICE);
}

ROWMAP_FN __attribute__((__noreturn__)) void rowmap_stop(const char *message) {
  rowmap_complain(rowmap_here());
  fprintf(stderr, "%s\n", message);
  abort();
}

/** Stops the program with the message "`before` `number` `after`". */
ROWMAP_FN __attribute__((__noreturn__)) void
rowmap_fail(const char *before, rowmap_int number, const char *after) {
  rowmap_complain(rowmap_here());
  fprintf(stderr, "%s %ld %s\n", before, (long)number, after);
  abort();
}

ROWMAP_FN void *rowmap_check_memory(void *memory, rowmap_int size) {
  if (!memory)
    rowmap_fail("cannot allocate", size, "bytes of host memory");
  return memory;
}

ROWMAP_FN void *rowmap_zeroed(rowmap_int size) {
  return rowmap_check_memory(calloc(1, (size_t)size), size);
}
#define ROWMAP_NEW(type, count)                                                \
  ((type *)rowmap_zeroed((count) * (rowmap_int)sizeof(type)))

/** Makes room for one more item in an array that doubles when it is full. */
ROWMAP_FN void *rowmap_grow(void *items, rowmap_int count, size_t item_size) {
  size_t size = (size_t)rowmap_max(2 * count, 1) * item_size;
  if (count & (count - 1))
    return items;
  return rowmap_check_memory(realloc(items, size), (rowmap_int)size);
}
#define ROWMAP_APPEND(type, items, count, item)                                \
  ((items) = (type *)rowmap_grow((void *)(items), count, sizeof(type)),        \
   (items)[(count)++] = (item))

/** The end of the items from `first` on that are in order. */
ROWMAP_FN char *rowmap_ordered_end(char *first, const char *end, size_t size) {
  if (first < end)
    for (first += size; first < end; first += size)
      if (rowmap_load((rowmap_int)first) <
          rowmap_load((rowmap_int)(first - size)))
        break;
  return first;
}

/** Sorts items by the rowmap_int that each starts with, and keeps the order of
 *  equal ones. It merges the runs that are in order already. */
ROWMAP_FN void rowmap_order(void *items, rowmap_int count, size_t size) {
  const size_t bytes = (size_t)count * size;
  char *from = (char *)items, *to = NULL, *spare = NULL;
  while (count && rowmap_ordered_end(from, from + bytes, size) < from + bytes) {
    char *left = from, *out;
    if (!spare)
      to = spare =
          (char *)rowmap_check_memory(malloc(bytes), (rowmap_int)bytes);
    for (out = to; left < from + bytes;) {
      char *const middle = rowmap_ordered_end(left, from + bytes, size);
      char *const end = rowmap_ordered_end(middle, from + bytes, size);
      char *right = middle;
      for (; left < middle || right < end; out += size) {
        char **next = right == end || (left < middle &&
                                       rowmap_load((rowmap_int)left) <=
                                           rowmap_load((rowmap_int)right))
                          ? &left
                          : &right;
        __builtin_memcpy(out, *next, size);
        *next += size;
      }
      left = end;
    }
    out = from;
    from = to;
    to = out;
  }
  if (spare && from == spare)
    __builtin_memcpy(items, spare, bytes);
  free(spare);
}

/* The host's threads share large jobs, in a build that has OpenMP. */
#define ROWMAP_PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef _OPENMP
#define ROWMAP_TEAM(...) ROWMAP_PRAGMA(omp __VA_ARGS__)
#define ROWMAP_IS_FIRST_THREAD (omp_get_thread_num() == 0)

/** How many threads should work through `size` bytes. */
ROWMAP_FN int rowmap_threads(rowmap_int size) {
  if (size <= ROWMAP_SERIAL || omp_in_parallel())
    return 1;
  return (int)rowmap_min(omp_get_max_threads(), ROWMAP_THREADS);
}
#else
#define ROWMAP_TEAM(...)
#define ROWMAP_IS_FIRST_THREAD 1
#define rowmap_threads(size) 1
#endif
