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
  free(set.at);
  free(set.extents);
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

/** Whether a row of `a` overlaps a row of `b`. */
ROWMAP_FN int rowmap_intersect(rowmap_rows a, rowmap_rows b) {
  rowmap_int i, j = 0;
  int meet = 0;
  if (a.count > b.count)
    return rowmap_intersect(b, a);
  ROWMAP_TEAM(parallel for firstprivate(a, b, j) reduction(| : meet) num_threads(rowmap_threads(a.count * ROWMAP_SLOT)))
  for (i = 0; i < a.count; ++i) {
    j = rowmap_find(&b, a.at[i], j);
    meet |= j < b.count && b.at[j] < rowmap_row_end(&a, i);
  }
  return meet;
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

/** Makes a set of addresses that may be null, repeated and in any order. Only
 *  a prefix is sorted: malloc fills its holes first, and then goes upward. */
ROWMAP_FN rowmap_rows rowmap_tidy(rowmap_int *at, rowmap_int count,
                                  rowmap_int size) {
  rowmap_int untidy = 0, high = 0, kept = 0, i;
  ROWMAP_TEAM(parallel for reduction(max : untidy) num_threads(rowmap_threads(count * ROWMAP_SLOT)))
  for (i = 0; i < count; ++i)
    if (!at[i] || (i && at[i] < at[i - 1] + size))
      untidy = i + 1;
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

/** The rows that `box` names at `level`, given those of the level before. */
ROWMAP_FN rowmap_rows rowmap_follow(rowmap_rows tables, const rowmap_box *box,
                                    int level) {
  rowmap_int offset = box->begin[level], size = box->end[level] - offset;
  rowmap_int slots = tables.size / ROWMAP_SLOT, i, j, *at;
  rowmap_int bytes = tables.count * tables.size;
  if (!size || !bytes)
    return rowmap_set(NULL, 0, size);
  at = (rowmap_int *)rowmap_check_memory(malloc((size_t)bytes), bytes);
  ROWMAP_TEAM(parallel for collapse(2) num_threads(rowmap_threads(bytes)))
  for (i = 0; i < tables.count; ++i)
    for (j = 0; j < slots; ++j) {
      rowmap_int row = rowmap_load(tables.at[i] + j * ROWMAP_SLOT);
      at[i * slots + j] = row ? row + offset : 0;
    }
  return rowmap_tidy(at, tables.count * slots, size);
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
  free(tables.at);
  return set;
}
