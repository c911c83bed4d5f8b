/*===-- Host memory -------------------------------------------------------===*/

/* malloc gives large blocks back to the system, and faulting their pages in
 * again takes longer than the work in them. So a few are kept. */

/** What precedes each block. Its size keeps malloc's alignment. */
typedef struct {
  rowmap_int size, unused;
} rowmap_block;

enum { ROWMAP_SPARES = 16, ROWMAP_LARGEST_SPARE = 2 << 20 };
#ifdef __cplusplus
extern "C" {
#endif
extern rowmap_block *rowmap_spares_3[ROWMAP_SPARES];
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
__attribute__((__weak__)) rowmap_block *rowmap_spares_3[ROWMAP_SPARES];
#ifdef __cplusplus
}
#endif

/** Puts `block`, which may be null, among the spares in exchange for another.
 */
ROWMAP_FN rowmap_block *rowmap_trade(rowmap_block *block, int index) {
  return __atomic_exchange_n(&rowmap_spares_3[index], block, __ATOMIC_ACQ_REL);
}

/** There are four spares for each of the four sizes. Returns the first of those
 *  for `size` bytes, or ROWMAP_SPARES. */
ROWMAP_FN int rowmap_first_spare(rowmap_int size) {
  int index = ROWMAP_SPARES;
  while (size <= ROWMAP_LARGEST_SPARE >> (ROWMAP_SPARES - index) / 4) {
    if (!index)
      return ROWMAP_SPARES;
    index -= 4;
  }
  return index;
}

ROWMAP_FN void *rowmap_allocate(rowmap_int size) {
  const int first = rowmap_first_spare(size);
  rowmap_block *block = NULL;
  int i;
  if (first < ROWMAP_SPARES) {
    size = ROWMAP_LARGEST_SPARE >> (ROWMAP_SPARES - first - 1) / 4;
    for (i = first; i < first + 4 && !block; ++i)
      block = rowmap_trade(NULL, i);
  }
  if (!block)
    block = (rowmap_block *)malloc((size_t)size + sizeof *block);
  if (!block)
    rowmap_fail("cannot allocate", size, "bytes of host memory");
  block->size = size;
  return block + 1;
}

ROWMAP_FN void rowmap_free(void *memory) {
  rowmap_block *block = memory ? (rowmap_block *)memory - 1 : NULL;
  const int first = block ? rowmap_first_spare(block->size) : ROWMAP_SPARES;
  int i;
  for (i = first; i < rowmap_min(first + 4, ROWMAP_SPARES) && block; ++i)
    block = rowmap_trade(block, i);
  free(block);
}

#define ROWMAP_UNSET(type, count)                                              \
  ((type *)rowmap_allocate((count) * (rowmap_int)sizeof(type)))

ROWMAP_FN void *rowmap_zeroed(rowmap_int size) {
  return __builtin_memset(rowmap_allocate(size), 0, (size_t)size);
}
#define ROWMAP_NEW(type, count)                                                \
  ((type *)rowmap_zeroed((count) * (rowmap_int)sizeof(type)))

/** Makes room for one more item in an array that doubles when it is full. */
ROWMAP_FN void *rowmap_grow(void *items, rowmap_int count, size_t item_size) {
  const rowmap_int size = count * (rowmap_int)item_size;
  void *grown;
  if (items &&
      size + (rowmap_int)item_size <= ((rowmap_block *)items - 1)->size)
    return items;
  grown = rowmap_allocate(rowmap_max(2 * size, 2 * (rowmap_int)item_size));
  if (items)
    __builtin_memcpy(grown, items, (size_t)size);
  rowmap_free(items);
  return grown;
}
#define ROWMAP_APPEND(type, items, count, item)                                \
  ((items) = (type *)rowmap_grow((void *)(items), count, sizeof(type)),        \
   (items)[(count)++] = (item))
