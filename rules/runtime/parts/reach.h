/*===-- What a section reaches of the entered objects ---------------------===*/

ROWMAP_FN void rowmap_add_part(rowmap_places *parts, rowmap_int host,
                               rowmap_int size) {
  rowmap_place part = {0, 0, 0, NULL};
  part.host = host;
  part.size = size;
  ROWMAP_APPEND(rowmap_place, parts->items, parts->count, part);
}

/** Sorts `parts`, and makes one of those that overlap. */
ROWMAP_FN void rowmap_tidy_parts(rowmap_places *parts) {
  rowmap_place *items = parts->items;
  rowmap_int kept = 0, i;
  rowmap_order(items, parts->count, sizeof *items);
  for (i = 0; i < parts->count; ++i) {
    rowmap_place *last = kept ? &items[kept - 1] : NULL;
    if (last && items[i].host < last->host + last->size)
      last->size =
          rowmap_max(last->size, items[i].host + items[i].size - last->host);
    else
      items[kept++] = items[i];
  }
  parts->count = kept;
}

/** Finds the device's copy of `part` in `pool`. Returns whether it is there. */
ROWMAP_FN int rowmap_place_in(rowmap_pool *pool, rowmap_place *part,
                              rowmap_int *near) {
  const rowmap_rows *set = &pool->rows;
  const rowmap_int first = *near = rowmap_find(set, part->host, *near);
  rowmap_int reached = part->host, i;
  for (i = first; reached < part->host + part->size; ++i) {
    if (i == set->count || set->at[i] > reached ||
        rowmap_holds(pool, i) == ROWMAP_GONE)
      return 0;
    reached = set->at[i] + rowmap_row_size(set, i);
  }
  part->copy = rowmap_row_copy(pool, first) + (part->host - set->at[first]);
  part->pool = pool;
  return 1;
}

/** Finds the device's copies of `parts`, or stops. */
ROWMAP_FN void rowmap_place_parts(rowmap_places parts) {
  rowmap_pool *recent = NULL;
  rowmap_int near = 0, i, j;
  for (i = 0; i < parts.count; ++i) {
    rowmap_place *part = &parts.items[i];
    rowmap_list pools;
    if (recent && rowmap_place_in(recent, part, &near))
      continue;
    pools = rowmap_overlapping(ROWMAP_STATE.pools, part->host, part->host + 1);
    for (j = 0; j < pools.count && !part->pool; ++j)
      rowmap_place_in((rowmap_pool *)pools.items[j], part, &near);
    rowmap_list_free(pools);
    recent = part->pool ? part->pool : recent;
    if (!part->pool)
      part->copy = rowmap_whole_copy(part->host, part->size);
    if (!part->copy)
      rowmap_stop("this names elements that are not on the device; enter them "
                  "with the others");
  }
}

/** Adds the targets of all entered slots in `parts` from `first` on, and theirs
 *  in turn. A slot's target is where the host points it now. */
ROWMAP_FN void rowmap_reach(rowmap_places *parts, rowmap_int first,
                            int direction) {
  const rowmap_int visit = ++ROWMAP_STATE.serial;
  rowmap_uses uses = {NULL, 0};
  rowmap_int i = 0;
  for (; first < parts->count; ++first) {
    const rowmap_place part = parts->items[first];
    rowmap_links_in(part.host, part.host + part.size, &uses);
    for (; i < uses.count; ++i) {
      rowmap_link *link = uses.items[i].link;
      const rowmap_int size = link->size;
      if (link->visit == visit)
        continue;
      link->visit = visit;
      rowmap_refresh(uses.items[i]);
      /* The lengths that come back would be those of the old targets. */
      if (direction == ROWMAP_FROM && link->role == ROWMAP_POINTER &&
          link->size && link->size != size && !uses.items[i].object->is_table)
        rowmap_stop("pointers to targets of different lengths were swapped on "
                    "the host only; send it to the device after the swap");
      if (rowmap_has_target(link))
        rowmap_add_part(parts, link->begin, link->size);
    }
  }
  rowmap_free(uses.items);
}

/** The entered link at the slot of `named` that has the most, once it follows
 *  the host, or null. */
ROWMAP_FN const rowmap_link *rowmap_entered_link(const rowmap_link *named) {
  rowmap_uses uses = {NULL, 0};
  const rowmap_link *found = NULL;
  rowmap_int i;
  rowmap_links_in(named->slot, named->slot + 1, &uses);
  for (i = 0; i < uses.count; ++i) {
    rowmap_refresh(uses.items[i]);
    if (!found || uses.items[i].link->size > found->size)
      found = uses.items[i].link;
  }
  rowmap_free(uses.items);
  return found;
}

/** All that an update or exit of `section` copies, with its places, where the
 *  root is [begin, end). */
ROWMAP_FN rowmap_places rowmap_named_parts(const rowmap_section *section,
                                           rowmap_int begin, rowmap_int end,
                                           int direction) {
  rowmap_places parts = {NULL, 0};
  rowmap_int first_row = 0, i;
  int is_row;
  rowmap_add_part(&parts, begin, end - begin);
  /* The rows of a table come last, since they are taken as they were entered.
   */
  for (is_row = 0; is_row < 2 && section->has_walk; ++is_row) {
    first_row = parts.count;
    for (i = 0; i < section->link_count; ++i) {
      const rowmap_link *named = &section->links[i], *entered;
      rowmap_int low = named->begin, high = low + named->size;
      if (named->is_row != is_row || !rowmap_has_target(named))
        continue;
      entered = rowmap_entered_link(named);
      if (entered && is_row && !section->lengths) {
        low = rowmap_max(low, entered->begin);
        high = rowmap_min(high, entered->begin + entered->size);
      }
      if (low < high)
        rowmap_add_part(&parts, low, high - low);
    }
  }
  rowmap_reach(&parts, first_row, direction);
  rowmap_tidy_parts(&parts);
  rowmap_place_parts(parts);
  return parts;
}
