/*===-- Sorting -----------------------------------------------------------===*/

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
      to = spare = ROWMAP_UNSET(char, (rowmap_int)bytes);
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
        size_t at;
        for (at = 0; at < size; at += sizeof count)
          __builtin_memcpy(out + at, *next + at, sizeof count);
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
  rowmap_free(spare);
}

/** Sorts in place, by halving the range of values. Call it in a team. */
ROWMAP_FN void rowmap_sort(rowmap_int *values, rowmap_int count) {
  rowmap_int low = ROWMAP_HUGE, high = 0, descents = 0, below = 0, i;
  for (i = 0; i < count; ++i) {
    descents += values[i] < high;
    low = rowmap_min(low, values[i]);
    high = rowmap_max(high, values[i]);
  }
  if (!descents)
    return;
  for (i = 0; i < count; ++i) {
    rowmap_int value = values[i];
    values[i] = values[below];
    values[below] = value;
    below += value - low <= (high - low) / 2;
  }
  if (count > ROWMAP_PAGE) {
    ROWMAP_TEAM(task)
    rowmap_sort(values, below);
  } else {
    rowmap_sort(values, below);
  }
  rowmap_sort(values + below, count - below);
}

/** Addresses that lie close together, and a bit for each place among them. */
typedef struct {
  rowmap_int *values, low;
  rowmap_int words; /* in each part of the map */
  int shift;
  unsigned long *map;
  /** For each of ROWMAP_THREADS parts of the map, where its values start. */
  rowmap_int *starts;
} rowmap_bitmap;
#define ROWMAP_BITS ((rowmap_int)(8 * sizeof(long)))

ROWMAP_FN rowmap_int rowmap_mark(const void *job, rowmap_int first,
                                 rowmap_int end) {
  const rowmap_bitmap bitmap = *(const rowmap_bitmap *)job;
  const rowmap_int ahead = 16;
  for (; first < end; ++first) {
    const rowmap_int bit = (bitmap.values[first] - bitmap.low) >> bitmap.shift;
    const rowmap_int next = bitmap.values[rowmap_min(first + ahead, end - 1)];
    if (next)
      __builtin_prefetch(
          &bitmap.map[((next - bitmap.low) >> bitmap.shift) / ROWMAP_BITS], 1);
    if (bitmap.values[first])
      __atomic_fetch_or(&bitmap.map[bit / ROWMAP_BITS],
                        1ul << bit % ROWMAP_BITS, __ATOMIC_RELAXED);
  }
  return 0;
}

ROWMAP_FN rowmap_int rowmap_count_marks(const void *job, rowmap_int part,
                                        rowmap_int end) {
  const rowmap_bitmap bitmap = *(const rowmap_bitmap *)job;
  for (; part < end; ++part) {
    rowmap_int marks = 0, i;
    for (i = bitmap.words * part; i < bitmap.words * (part + 1); ++i)
      marks += __builtin_popcountl(bitmap.map[i]);
    bitmap.starts[part + 1] = marks;
  }
  return 0;
}

ROWMAP_FN rowmap_int rowmap_list_marks(const void *job, rowmap_int part,
                                       rowmap_int end) {
  const rowmap_bitmap bitmap = *(const rowmap_bitmap *)job;
  rowmap_int *next = bitmap.values + bitmap.starts[part], i;
  unsigned long word;
  for (i = bitmap.words * part; i < bitmap.words * end; ++i)
    for (word = bitmap.map[i]; word; word &= word - 1)
      *next++ = bitmap.low +
                ((i * ROWMAP_BITS + __builtin_ctzl(word)) << bitmap.shift);
  return 0;
}

/** Sorts addresses by marking each in a bitmap, which drops zeros and repeats.
 *  Returns how many are left, or -1 if they are too few or too far apart. */
ROWMAP_FN rowmap_int rowmap_sort_densely(rowmap_int *values, rowmap_int count) {
  rowmap_int starts[ROWMAP_THREADS + 1] = {0}, high = 0, bits = 0, size, i;
  size_t below = ~(size_t)0; /* the least less 1, so that zeros don't count */
  rowmap_bitmap bitmap;
  for (i = 0; i < count; ++i) {
    below = (size_t)values[i] - 1 < below ? (size_t)values[i] - 1 : below;
    high = rowmap_max(high, values[i]);
    bits |= values[i];
  }
  if (count < ROWMAP_PAGE || !high)
    return -1;
  bitmap.values = values;
  bitmap.starts = starts;
  bitmap.low = (rowmap_int)below + 1;
  bitmap.shift = __builtin_ctzl((unsigned long)bits);
  bitmap.words =
      ((high - bitmap.low) >> bitmap.shift) / ROWMAP_BITS / ROWMAP_THREADS + 1;
  if (bitmap.words * ROWMAP_THREADS > count)
    return -1;
  bitmap.map = ROWMAP_NEW(unsigned long, bitmap.words *ROWMAP_THREADS);
  size = bitmap.words * ROWMAP_SLOT;
  rowmap_share(rowmap_mark, &bitmap, count, ROWMAP_SLOT);
  rowmap_share(rowmap_count_marks, &bitmap, ROWMAP_THREADS, size);
  for (i = 0; i < ROWMAP_THREADS; ++i)
    starts[i + 1] += starts[i];
  rowmap_share(rowmap_list_marks, &bitmap, ROWMAP_THREADS, size);
  rowmap_free(bitmap.map);
  return starts[ROWMAP_THREADS];
}
