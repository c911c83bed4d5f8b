/*===-- Pools -------------------------------------------------------------===*/

/** In place of a row's holds: it has left, though its pool is still there. */
#define ROWMAP_GONE (-1)

ROWMAP_FN int rowmap_holds(const rowmap_pool *pool, rowmap_int index) {
  return pool->holds ? pool->holds[index] : pool->is_owned;
}

ROWMAP_FN rowmap_int rowmap_row_copy(const rowmap_pool *pool,
                                     rowmap_int index) {
  return pool->block + rowmap_row_offset(&pool->rows, index);
}

/** The end of the rows from `first` on that are adjacent on the host. */
ROWMAP_FN rowmap_int rowmap_adjacent_end(const rowmap_rows *set,
                                         rowmap_int first) {
  do
    ++first;
  while (first < set->count &&
         set->at[first] == rowmap_row_end(set, first - 1));
  return first;
}

/** As a row's offset before it has one: it should lie with others like it. */
#define ROWMAP_GOES_FIRST (-1)

/** Gives rows of different sizes their offsets, and returns the total. An
 *  offset leaves the same remainder by `alignment` as the row's address. */
ROWMAP_FN rowmap_int rowmap_lay_out(rowmap_rows set, rowmap_int alignment) {
  rowmap_int size = 0, first, end, i;
  int is_second;
  for (is_second = 0; is_second < 2; ++is_second)
    for (first = 0; first < set.count; first = end) {
      int goes_first = 0;
      end = rowmap_adjacent_end(&set, first);
      for (i = first; i < end; ++i)
        goes_first |= set.extents[i].offset == ROWMAP_GOES_FIRST;
      if (!is_second && !goes_first)
        set.extents[first].padding = -1; /* left for the second round */
      if (is_second != (set.extents[first].padding < 0))
        continue;
      for (i = first; i < end; ++i) {
        rowmap_extent *extent = &set.extents[i];
        extent->padding = (set.at[i] - size) & (alignment - 1);
        extent->offset = size + extent->padding;
        size = extent->offset + extent->size;
      }
    }
  return size;
}

/** Allocates a pool for `set`, which it takes over. Rows that are one block on
 *  the host are mapped as that, so the program's own maps of the block count,
 *  which they don't on an association. */
ROWMAP_FN rowmap_pool *rowmap_new_pool(rowmap_record *owner, rowmap_rows set) {
  const rowmap_int alignment =
      set.extents
          ? rowmap_max(rowmap_now.section->alignment, ROWMAP_MIN_ALIGNMENT)
          : 1;
  const rowmap_int size =
      set.extents ? rowmap_lay_out(set, alignment) : set.count * set.size;
  const rowmap_int skip = rowmap_row_offset(&set, 0);
  rowmap_pool *pool = ROWMAP_NEW(rowmap_pool, 1);
  if (rowmap_adjacent_end(&set, 0) == set.count &&
      alignment <= ROWMAP_MIN_ALIGNMENT && (!skip || set.count == 1)) {
    rowmap_apply(ROWMAP_DO_RETAIN, set.at[0], size - skip);
    pool->allocation = rowmap_device_address(set.at[0]);
    pool->block = pool->allocation - skip;
    pool->is_mapping = pool->published = 1;
  } else {
    pool->allocation = (rowmap_int)rowmap_now.backend->allocate(
        (size_t)(size + alignment - 1));
    pool->block = pool->allocation + (-pool->allocation & (alignment - 1));
  }
  if (!pool->allocation)
    rowmap_fail("cannot allocate", size, "bytes of device memory");
  pool->rows = set;
  if (!set.extents && set.count > 1) {
    pool->even = rowmap_share(rowmap_last_uneven, &set, set.count, ROWMAP_SLOT);
    pool->stride = set.at[set.count - 1] - set.at[set.count - 2];
  }
  pool->size = size;
  pool->owner = owner;
  pool->is_owned = 1;
  pool->node.begin = set.at[0];
  pool->node.end = rowmap_set_end(&set);
  ROWMAP_STATE.pools = rowmap_insert(ROWMAP_STATE.pools, &pool->node);
  return pool;
}

ROWMAP_FN void rowmap_clear_pool(const rowmap_pool *pool) {
  const rowmap_int skip = pool ? pool->allocation - pool->block : 0;
  if (pool)
    rowmap_clear_range(pool->block + rowmap_max(skip, 0),
                       pool->size - rowmap_max(skip, 0));
}

/** Moves `*first` to the next row that isn't gone, and returns the end of the
 *  adjacent such rows from there. The runtime knows these as one range. */
ROWMAP_FN rowmap_int rowmap_next_range(const rowmap_pool *pool,
                                       rowmap_int *first) {
  const rowmap_rows *set = &pool->rows;
  rowmap_int end;
  while (*first < set->count && rowmap_holds(pool, *first) == ROWMAP_GONE)
    ++*first;
  for (end = *first; end < set->count; ++end)
    if (rowmap_holds(pool, end) == ROWMAP_GONE ||
        (end > *first && set->at[end] != rowmap_row_end(set, end - 1)))
      break;
  return end;
}

/** Tells the runtime of the ranges that start in the rows [first, limit). */
ROWMAP_FN void rowmap_publish_rows(const rowmap_pool *pool, rowmap_int first,
                                   rowmap_int limit) {
  rowmap_int end;
  for (; end = rowmap_next_range(pool, &first), first < limit; first = end) {
    const rowmap_int host = pool->rows.at[first];
    const rowmap_int size = rowmap_row_end(&pool->rows, end - 1) - host;
    if (!rowmap_associate(host, rowmap_row_copy(pool, first), size))
      rowmap_fail("cannot associate", size,
                  "bytes of rows with their device copy");
  }
}

ROWMAP_FN void rowmap_publish(rowmap_pool *pool) {
  if (pool && !pool->published) {
    rowmap_publish_rows(pool, 0, pool->rows.count);
    pool->published = 1;
  }
}

/** If a pool has the row at `host`, takes a hold on it there. Otherwise the
 *  result's `pool` is null. A row may lie in one of the pool's or span several.
 */
ROWMAP_FN rowmap_place rowmap_borrow(rowmap_int host, rowmap_int size) {
  rowmap_list pools = rowmap_overlapping(ROWMAP_STATE.pools, host, host + size);
  rowmap_place place = {0, 0, 0, NULL};
  rowmap_int covered = 0, i, index, j;
  place.host = host;
  place.size = size;
  for (i = 0; i < pools.count && !place.pool; ++i) {
    rowmap_pool *pool = (rowmap_pool *)pools.items[i];
    const rowmap_rows *set = &pool->rows;
    for (index = rowmap_find(set, host, 0); index < set->count; ++index) {
      rowmap_int row = set->at[index];
      if (row >= host + size)
        break;
      if (rowmap_holds(pool, index) == ROWMAP_GONE) {
        if (!pool->is_mapping)
          continue;
        /* A mapping can't shrink, so the row returns to its place. */
        pool->holds[index] = 0;
        rowmap_memcpy(row, rowmap_row_copy(pool, index),
                      rowmap_row_size(set, index), ROWMAP_TO);
      }
      if (!pool->holds) {
        pool->holds = ROWMAP_NEW(int, set->count);
        for (j = 0; j < set->count; ++j)
          pool->holds[j] = 1;
      }
      ++pool->holds[index];
      covered += rowmap_min(rowmap_row_end(set, index), host + size) -
                 rowmap_max(row, host);
      place.copy = rowmap_row_copy(pool, index) + (host - row);
      place.pool = pool;
    }
  }
  if (place.pool && covered != size)
    rowmap_fail("a row of", size, "bytes extends beyond what is mapped of it");
  rowmap_list_free(pools);
  return place;
}

/** Drops a hold on the rows in [begin, end). If that was a row's last, the pool
 *  joins `shrinking`; the row stays readable until rowmap_shrink. */
ROWMAP_FN void rowmap_drop_holds(rowmap_pool *pool, rowmap_int begin,
                                 rowmap_int end, rowmap_list *shrinking) {
  rowmap_int index = rowmap_find(&pool->rows, begin, 0);
  rowmap_int last = rowmap_find(&pool->rows, end - 1, index);
  int emptied = !pool->holds;
  for (; pool->holds && index <= last; ++index)
    emptied |= --pool->holds[index] == 0;
  if (emptied && !pool->shrinking) {
    pool->shrinking = 1;
    rowmap_list_add(shrinking, &pool->node);
  }
}

/** Removes the rows that have no hold, and the pool with the last of them. */
ROWMAP_FN void rowmap_shrink(rowmap_pool *pool) {
  rowmap_int count = pool->rows.count, kept = 0, first = 0, end, i;
  pool->shrinking = 0;
  for (; (pool->holds || pool->published) && first < count; first = end) {
    int changed = !pool->holds;
    end = rowmap_next_range(pool, &first);
    for (i = first; pool->holds && i < end; ++i) {
      if (pool->holds[i]) {
        ++kept;
      } else {
        pool->holds[i] = ROWMAP_GONE;
        changed = 1;
      }
    }
    if (changed && pool->published && !pool->is_mapping) {
      rowmap_disassociate(pool->rows.at[first]);
      if (pool->holds)
        rowmap_publish_rows(pool, first, end);
    }
  }
  if (kept)
    return;
  ROWMAP_STATE.pools = rowmap_erase(ROWMAP_STATE.pools, &pool->node);
  if (!pool->is_mapping)
    rowmap_now.backend->deallocate(rowmap_pointer(pool->allocation));
  else if (rowmap_is_present(pool->node.begin))
    rowmap_apply(ROWMAP_DO_RELEASE, pool->node.begin,
                 pool->node.end - pool->node.begin);
  rowmap_free_set(pool->rows);
  rowmap_free(pool->holds);
  rowmap_free(pool);
}

/** Shrinks the pools of `shrinking`, and frees that list. */
ROWMAP_FN void rowmap_shrink_all(rowmap_list shrinking) {
  rowmap_int i;
  for (i = 0; i < shrinking.count; ++i)
    rowmap_shrink((rowmap_pool *)shrinking.items[i]);
  rowmap_list_free(shrinking);
}
