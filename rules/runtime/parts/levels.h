/*===-- Levels: rows in a pool of their own, and on loan ------------------===*/

/** Where the device has the rest of the row of `level` that `host` is in.
 *  If none, the result's `copy` is 0. `near` speeds up a walk; start with 0. */
ROWMAP_FN rowmap_place rowmap_locate(const rowmap_level *level, rowmap_int host,
                                     rowmap_int *near) {
  rowmap_place place = {0, 0, 0, NULL};
  const rowmap_place *loan = level->loans;
  rowmap_int left;
  place.host = host;
  if (level->own) {
    const rowmap_pool *pool = level->own;
    const rowmap_rows *set = &pool->rows;
    rowmap_int skip = host - set->at[pool->even];
    if (pool->stride && skip >= 0) { /* which spares a look at the rows */
      *near = pool->even + skip / pool->stride;
      skip %= pool->stride;
    } else {
      *near = rowmap_find(set, host, *near);
      skip = *near < set->count ? host - set->at[*near] : -1;
    }
    if (*near < set->count && skip >= 0 && skip < rowmap_row_size(set, *near)) {
      place.copy = rowmap_row_copy(pool, *near) + skip;
      place.size = rowmap_row_size(set, *near) - skip;
      place.pool = level->own;
      return place;
    }
  }
  for (left = level->loan_count; left > 1; left -= left / 2)
    loan += loan[left / 2].host <= host ? left / 2 : 0;
  if (loan && loan->host <= host && host < loan->host + loan->size) {
    place.size = loan->host + loan->size - host;
    place.copy = loan->copy + (host - loan->host);
    place.pool = loan->pool;
  }
  return place;
}

/** Adds the row at `host` to the loans of `level` if the user has mapped it. */
ROWMAP_FN void rowmap_borrow_mapped(rowmap_level *level, rowmap_int host,
                                    rowmap_int size) {
  rowmap_place loan = {0, 0, 0, NULL};
  if (!rowmap_is_present(host))
    return;
  if (!rowmap_is_present(host + size - 1))
    rowmap_fail("a row of", size, "bytes extends beyond what is mapped of it");
  rowmap_apply(ROWMAP_DO_RETAIN, host, size);
  loan.host = host;
  loan.size = size;
  loan.copy = rowmap_device_address(host);
  ROWMAP_APPEND(rowmap_place, level->loans, level->loan_count, loan);
}

/** The same for all rows of `set`, by bisection. */
ROWMAP_FN void rowmap_borrow_all_mapped(rowmap_level *level, rowmap_rows set) {
  const rowmap_int few = 64, half = set.count / 2;
  rowmap_int i;
  if (set.count <= few) {
    for (i = 0; i < set.count; ++i)
      rowmap_borrow_mapped(level, set.at[i], rowmap_row_size(&set, i));
  } else if (!rowmap_surely_absent(set)) {
    rowmap_borrow_all_mapped(level, rowmap_subset(set, 0, half));
    rowmap_borrow_all_mapped(level, rowmap_subset(set, half, set.count));
  }
}

/** Gives each row of `set`, which it takes over, a device copy: the one it has,
 *  or a new one. Unless the set `is_shared`, no pool has any of the rows. */
ROWMAP_FN void rowmap_place_set(rowmap_level *level, rowmap_rows set,
                                rowmap_record *owner, int is_shared) {
  rowmap_int lent = 0, i;
  if (!is_shared)
    rowmap_borrow_all_mapped(level, set);
  for (i = 0; is_shared && i < set.count; ++i) {
    const rowmap_place loan =
        rowmap_borrow(set.at[i], rowmap_row_size(&set, i));
    if (loan.pool)
      ROWMAP_APPEND(rowmap_place, level->loans, level->loan_count, loan);
    else
      rowmap_borrow_mapped(level, loan.host, loan.size);
  }
  for (i = 0; level->loans && i < set.count; ++i) {
    if (lent < level->loan_count && level->loans[lent].host == set.at[i]) {
      ++lent;
      continue;
    }
    set.at[i - lent] = set.at[i];
    if (set.extents)
      set.extents[i - lent] = set.extents[i];
  }
  set.count -= lent;
  if (set.count)
    level->own = rowmap_new_pool(owner, set);
  else
    rowmap_free_set(set);
}

/** Tells the runtime where the rows of `level` are. */
ROWMAP_FN void rowmap_publish_level(rowmap_level *level) {
  rowmap_int i;
  rowmap_publish(level->own);
  for (i = 0; !level->published && i < level->loan_count; ++i)
    rowmap_publish(level->loans[i].pool);
  level->published = 1;
}

/** Drops the holds of `level` on the rows of pools. */
ROWMAP_FN void rowmap_drop_level(const rowmap_level *level,
                                 rowmap_list *shrinking) {
  rowmap_int i;
  if (level->own) {
    level->own->owner = NULL;
    level->own->is_owned = 0;
    rowmap_drop_holds(level->own, level->own->node.begin, level->own->node.end,
                      shrinking);
  }
  for (i = 0; i < level->loan_count; ++i) {
    const rowmap_place loan = level->loans[i];
    if (loan.pool)
      rowmap_drop_holds(loan.pool, loan.host, loan.host + loan.size, shrinking);
  }
}

/** Gives back a level's references on mappings of the user's, with `from` for
 *  the rows in `fetched` and `action` for the others. The runtime copies only
 *  what a mapping's last reference names, so there all its rows go together. */
ROWMAP_FN void rowmap_return_loans(const rowmap_level *level,
                                   const rowmap_rows *fetched,
                                   rowmap_action action) {
  rowmap_place span = {0, 0, 0, NULL};
  rowmap_int span_end = 0, next = 0, near = 0, i;
  for (i = 0; i < level->loan_count; ++i) {
    const rowmap_int host = level->loans[i].host, size = level->loans[i].size;
    next = rowmap_find(fetched, host, next);
    if (!level->loans[i].pool &&
        (next == fetched->count || fetched->at[next] >= host + size))
      rowmap_apply(action, host, size);
  }
  for (i = 0; i < fetched->count; ++i) {
    rowmap_place row = rowmap_locate(level, fetched->at[i], &near);
    if (row.pool || !rowmap_is_present(row.host))
      continue;
    if (span.host && row.copy - row.host == span.copy - span.host &&
        rowmap_may_continue(&row, span.copy)) {
      rowmap_apply(ROWMAP_DO_FETCH_AND_RELEASE, row.host,
                   rowmap_row_size(fetched, i));
      if (rowmap_is_present(row.host)) {
        span_end = row.host + rowmap_row_size(fetched, i);
        continue;
      }
      row.host = 0;
    }
    if (span.host)
      rowmap_give_back_span(span.host, span_end - span.host);
    span = row;
    span_end = row.host + rowmap_row_size(fetched, i);
  }
  if (span.host)
    rowmap_give_back_span(span.host, span_end - span.host);
}
