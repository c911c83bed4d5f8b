/*===-- Row sets ----------------------------------------------------------===*/

ROWMAP_FN rowmap_rows rowmap_set(rowmap_int *at, rowmap_int count,
                                 rowmap_int size) {
  rowmap_rows set;
  set.at = at;
  set.count = count;
  set.size = size;
  set.extents = NULL;
  return set;
}

ROWMAP_FN void rowmap_free_set(rowmap_rows set) {
  rowmap_free(set.at);
  rowmap_free(set.extents);
}

/** The rows [first, end) of `set`. */
ROWMAP_FN rowmap_rows rowmap_subset(rowmap_rows set, rowmap_int first,
                                    rowmap_int end) {
  set.at += first;
  set.count = end - first;
  if (set.extents)
    set.extents += first;
  return set;
}

ROWMAP_FN rowmap_int rowmap_row_size(const rowmap_rows *set, rowmap_int index) {
  return set->extents ? set->extents[index].size : set->size;
}

ROWMAP_FN rowmap_int rowmap_row_end(const rowmap_rows *set, rowmap_int index) {
  return set->at[index] + rowmap_row_size(set, index);
}

/** Where a row starts in the packed form of `set`. */
ROWMAP_FN rowmap_int rowmap_row_offset(const rowmap_rows *set,
                                       rowmap_int index) {
  return set->extents ? set->extents[index].offset : index * set->size;
}

ROWMAP_FN rowmap_int rowmap_set_end(const rowmap_rows *set) {
  return rowmap_row_end(set, set->count - 1);
}

ROWMAP_FN int rowmap_is_first_after(const rowmap_rows *set, rowmap_int index,
                                    rowmap_int address) {
  return (!index || rowmap_row_end(set, index - 1) <= address) &&
         (index == set->count || rowmap_row_end(set, index) > address);
}

/** The index of the first row that ends after `address`, or else the count.
 *  That takes no search next to row `near`, or among evenly spaced rows. */
ROWMAP_FN rowmap_int rowmap_find(const rowmap_rows *set, rowmap_int address,
                                 rowmap_int near) {
  const rowmap_int *at = set->at, start = address - set->size;
  rowmap_int left, last = set->count - 1;
  near = rowmap_min(near, set->count);
  near += near < set->count && rowmap_row_end(set, near) <= address;
  if (rowmap_is_first_after(set, near, address))
    return near;
  if (last > 0) {
    near = last - (at[last] - start - 1) / (at[last] - at[last - 1]);
    if (near >= 0 && near <= last && rowmap_is_first_after(set, near, address))
      return near;
  }
  for (left = set->count; left > 1; left -= left / 2)
    at += at[left / 2] <= start ? left / 2 : 0;
  near = at - set->at;
  return near + (rowmap_row_end(set, near) <= address);
}

/** Whether any of the rows [first, end) of one set overlaps a row of the next.
 */
ROWMAP_FN rowmap_int rowmap_meets_next(const void *job, rowmap_int first,
                                       rowmap_int end) {
  const rowmap_rows a = ((const rowmap_rows *)job)[0];
  const rowmap_rows b = ((const rowmap_rows *)job)[1];
  rowmap_int j = 0;
  for (; first < end; ++first) {
    j = rowmap_find(&b, a.at[first], j);
    if (j < b.count && b.at[j] < rowmap_row_end(&a, first))
      return 1;
  }
  return 0;
}

/** Whether a row of `a` overlaps a row of `b`. */
ROWMAP_FN int rowmap_intersect(rowmap_rows a, rowmap_rows b) {
  rowmap_rows sets[2];
  sets[a.count > b.count] = a;
  sets[a.count <= b.count] = b;
  return rowmap_share(rowmap_meets_next, sets, sets->count, ROWMAP_SLOT) != 0;
}

/** The end of the last of the rows [first, end) that is null or out of order.
 */
ROWMAP_FN rowmap_int rowmap_untidy_end(const void *job, rowmap_int first,
                                       rowmap_int end) {
  const rowmap_rows set = *(const rowmap_rows *)job;
  while (end > first && set.at[end - 1] &&
         (end == 1 || set.at[end - 1] >= set.at[end - 2] + set.size))
    --end;
  return end > first ? end : 0;
}

/** The last of the rows [first, end) that lies at another distance from the one
 *  before than the set's last does. */
ROWMAP_FN rowmap_int rowmap_last_uneven(const void *job, rowmap_int first,
                                        rowmap_int end) {
  const rowmap_rows set = *(const rowmap_rows *)job;
  const rowmap_int stride = set.at[set.count - 1] - set.at[set.count - 2];
  while (--end >= rowmap_max(first, 1))
    if (set.at[end] - set.at[end - 1] != stride)
      return end;
  return 0;
}

/** Makes a set of addresses that may be null, repeated and in any order. Only
 *  a prefix is sorted: malloc fills its holes first, and then goes upward. */
ROWMAP_FN rowmap_rows rowmap_tidy(rowmap_int *at, rowmap_int count,
                                  rowmap_int size) {
  rowmap_rows set = rowmap_set(at, count, size);
  rowmap_int untidy = rowmap_share(rowmap_untidy_end, &set, count, ROWMAP_SLOT);
  rowmap_int high = 0, kept = 0, i;
  const rowmap_int left =
      untidy > count / 2 ? rowmap_sort_densely(at, count) : -1;
  if (left >= 0) {
    count = set.count = left;
    untidy = rowmap_share(rowmap_untidy_end, &set, count, ROWMAP_SLOT);
  }
  for (i = 0; i < untidy; ++i)
    high = rowmap_max(high, at[i]);
  while (untidy < count && at[untidy] < high + size)
    ++untidy;
  ROWMAP_TEAM(parallel num_threads(rowmap_threads(untidy * ROWMAP_SLOT)))
  ROWMAP_TEAM(single)
  rowmap_sort(at, untidy);
  for (i = 0; i < untidy || (kept < i && i < count); ++i) {
    if (!at[i] || (kept && at[i] == at[kept - 1]))
      continue;
    if (kept && at[i] < at[kept - 1] + size)
      rowmap_fail("rows of", size, "bytes partly overlap each other");
    at[kept++] = at[i];
  }
  return rowmap_set(at, count - (i - kept), size);
}

/** The slots of `tables`, and where the rows go that are `offset` from them. */
typedef struct {
  rowmap_rows tables;
  rowmap_int offset, *at;
} rowmap_descent;

ROWMAP_FN rowmap_int rowmap_read_rows(const void *job, rowmap_int first,
                                      rowmap_int end) {
  const rowmap_descent descent = *(const rowmap_descent *)job;
  const rowmap_int slots = descent.tables.size / ROWMAP_SLOT;
  rowmap_int table = first / slots, slot = first % slots;
  for (; first < end; ++first) {
    const rowmap_int row =
        rowmap_load(descent.tables.at[table] + slot * ROWMAP_SLOT);
    descent.at[first] = row ? row + descent.offset : 0;
    if (++slot == slots)
      slot = 0, ++table;
  }
  return 0;
}

/** The rows that `box` names at `level`, given those of the level before. */
ROWMAP_FN rowmap_rows rowmap_follow(rowmap_rows tables, const rowmap_box *box,
                                    int level) {
  const rowmap_int size = box->end[level] - box->begin[level];
  const rowmap_int count = tables.count * (tables.size / ROWMAP_SLOT);
  rowmap_descent descent;
  if (!size || !count)
    return rowmap_set(NULL, 0, size);
  descent.tables = tables;
  descent.offset = box->begin[level];
  descent.at = ROWMAP_UNSET(rowmap_int, count);
  rowmap_share(rowmap_read_rows, &descent, count, ROWMAP_SLOT);
  return rowmap_tidy(descent.at, count, size);
}

/** The rows that `box` names at `level`, read from the host's tables. */
ROWMAP_FN rowmap_rows rowmap_named_rows(const rowmap_box *box, int level) {
  rowmap_int first = box->begin[0];
  rowmap_rows tables, set;
  if (level == 0) {
    set = rowmap_set(ROWMAP_NEW(rowmap_int, 1), first < box->end[0],
                     box->end[0] - first);
    set.at[0] = first;
    return set;
  }
  tables = rowmap_named_rows(box, level - 1);
  set = rowmap_follow(tables, box, level);
  rowmap_free(tables.at);
  return set;
}
