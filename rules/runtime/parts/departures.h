/*===-- The end of an object's record -------------------------------------===*/

/** Whether the row that `range` starts in has just lost its last hold. */
ROWMAP_FN int rowmap_is_leaving(rowmap_place range, rowmap_int *near) {
  if (range.pool && range.pool->holds)
    *near = rowmap_find(&range.pool->rows, range.host, *near);
  return range.pool && rowmap_holds(range.pool, *near) <= 0;
}

/** Takes what is leaving out of `parts`, whose pools may be gone afterwards. */
ROWMAP_FN rowmap_places rowmap_take_leaving(rowmap_places *parts) {
  rowmap_places leaving = {NULL, 0};
  rowmap_int kept = 0, near = 0, i;
  for (i = 0; i < parts->count; ++i) {
    const rowmap_place part = parts->items[i];
    rowmap_place piece = part;
    int stays = 0;
    for (; piece.host < part.host + part.size;
         piece.host += piece.size, piece.copy += piece.size) {
      const int leaves = rowmap_is_leaving(piece, &near);
      piece.size = part.host + part.size - piece.host;
      if (part.pool && part.pool->holds)
        piece.size = rowmap_min(
            piece.size, rowmap_row_end(&part.pool->rows, near) - piece.host);
      if (leaves)
        ROWMAP_APPEND(rowmap_place, leaving.items, leaving.count, piece);
      stays |= !leaves;
    }
    if (stays)
      parts->items[kept++] = part;
  }
  parts->count = kept;
  return leaving;
}

/** Stops if a pointer in the root of `object` leads somewhere new. Its targets
 *  aren't read, since a program may free them before it releases the root. */
ROWMAP_FN void rowmap_check_root(rowmap_object *object, rowmap_int begin,
                                 rowmap_int end) {
  rowmap_int i = rowmap_find_link(object->links, object->link_count, begin);
  for (; i < object->link_count && object->links[i].slot < end; ++i) {
    rowmap_use use;
    rowmap_int value;
    use.link = &object->links[i];
    use.slot = use.link->slot;
    use.object = object;
    value = rowmap_read_link(use.link, rowmap_pointer(use.slot));
    /* A vector that has only shrunk misleads no kernel. */
    if (use.link->role != ROWMAP_BUFFER_END || value > use.link->value ||
        value < use.link->begin)
      rowmap_refresh(use);
  }
}

/** Gives the host's pointers back to those sheets of `image` that may stay. */
ROWMAP_FN void rowmap_restore(rowmap_object *object, rowmap_image *image) {
  rowmap_pieces pieces = {NULL, 0, 0};
  rowmap_int near = 0, i;
  for (i = 0; i < object->link_count; ++i) {
    rowmap_link *link = &object->links[i];
    if (link->is_leaving && link->is_anchored)
      rowmap_anchor(link, 0);
    if (link->is_leaving && link->was_attached &&
        rowmap_is_leaving(rowmap_locate(&object->targets, link->begin, &near),
                          &near))
      link->was_attached = 0;
  }
  rowmap_write_slots(image);
  for (i = 0; i < image->count; ++i)
    if (!rowmap_is_leaving(image->sheets[i].place, &near))
      rowmap_add_piece(
          &pieces, image->sheets[i].place,
          (rowmap_int)rowmap_sheet_bytes(image, &image->sheets[i]));
  rowmap_move(&pieces, ROWMAP_TO);
}

/** Whether `image` shows that `part` is the same on both sides. */
ROWMAP_FN int rowmap_is_unchanged(rowmap_image *image, rowmap_place part) {
  rowmap_int i;
  for (i = 0; i < image->count; ++i) {
    const rowmap_place whole = image->sheets[i].place;
    if (whole.host <= part.host &&
        part.host + part.size <= whole.host + whole.size)
      return !__builtin_memcmp(rowmap_sheet_bytes(image, &image->sheets[i]) +
                                   (part.host - whole.host),
                               rowmap_pointer(part.host), (size_t)part.size);
  }
  return 0;
}

/** For each mapping of the user's that `level` has a loan of, the range from
 *  the first of `parts` in that loan to the last. The runtime fetches those. */
ROWMAP_FN rowmap_rows rowmap_lent_parts(const rowmap_level *level,
                                        rowmap_places parts) {
  rowmap_rows set = {NULL, 0, 0, NULL};
  rowmap_int next = 0, i;
  set.at = ROWMAP_NEW(rowmap_int, level->loan_count + 1);
  set.extents = ROWMAP_NEW(rowmap_extent, level->loan_count + 1);
  for (i = 0; i < level->loan_count; ++i) {
    const rowmap_place loan = level->loans[i];
    const rowmap_int end = loan.host + loan.size;
    rowmap_int j;
    while (next < parts.count &&
           parts.items[next].host + parts.items[next].size <= loan.host)
      ++next;
    if (loan.pool || next == parts.count || parts.items[next].host >= end)
      continue;
    for (j = next; j + 1 < parts.count && parts.items[j + 1].host < end;)
      ++j;
    set.at[set.count] = rowmap_max(parts.items[next].host, loan.host);
    set.extents[set.count].size =
        rowmap_min(parts.items[j].host + parts.items[j].size, end) -
        set.at[set.count];
    ++set.count;
  }
  return set;
}

/** Takes the ranges `level` of `object` off the device, and fetches those of
 *  `parts` that nothing else keeps there. `image` is of all its slots. */
ROWMAP_FN void rowmap_depart(rowmap_object *object, rowmap_level *level,
                             rowmap_image *image, rowmap_places *parts) {
  rowmap_list shrinking = {NULL, 0};
  rowmap_places lent = {NULL, 0};
  rowmap_rows fetched;
  rowmap_int i;
  rowmap_drop_level(level, &shrinking);
  rowmap_copy_parts(rowmap_take_leaving(parts), ROWMAP_FROM);
  rowmap_restore(object, image);
  for (i = 0; i < parts->count; ++i) {
    const rowmap_place part = parts->items[i];
    const int is_in_root =
        object->node.begin <= part.host && part.host < object->node.end;
    if (!part.pool && !(is_in_root && rowmap_is_unchanged(image, part)))
      ROWMAP_APPEND(rowmap_place, lent.items, lent.count, part);
  }
  fetched = rowmap_lent_parts(level, lent);
  rowmap_return_loans(level, &fetched, ROWMAP_DO_RELEASE);
  rowmap_shrink_all(shrinking);
  rowmap_free_set(fetched);
  rowmap_free(lent.items);
}

/** Takes the root of `object` off the device, with its targets unless those are
 *  `kept`. Of `parts`, it fetches what leaves. */
ROWMAP_FN void rowmap_leave(rowmap_object *object, rowmap_places *parts,
                            int kept) {
  rowmap_level *targets = &object->targets, root;
  rowmap_image image = rowmap_read_object(object, parts->count > 0);
  const rowmap_patch *in_root = &object->patches[1];
  rowmap_place loan;
  rowmap_int i;
  for (i = 0; i < (kept ? in_root->count : object->link_count); ++i)
    (kept ? in_root->links : object->links)[i].is_leaving = 1;
  if (kept) {
    for (i = 0; targets->loans[i].host != object->node.begin;)
      ++i;
    loan = targets->loans[i];
    __builtin_memmove(&targets->loans[i], &targets->loans[i + 1],
                      (size_t)(--targets->loan_count - i) * sizeof loan);
    __builtin_memset(&root, 0, sizeof root);
    root.loans = &loan;
    root.loan_count = 1;
  }
  rowmap_depart(object, kept ? &root : targets, &image, parts);
  rowmap_remove_patch(&object->patches[1]);
  rowmap_free_image(&image);
}

/** Ends `object`, and fetches those of `parts` that leave with it. Objects that
 *  have swapped targets keep them all, until the last of those ends. */
ROWMAP_FN void rowmap_end_object(rowmap_object *object, rowmap_places *parts) {
  rowmap_places none = {NULL, 0};
  rowmap_object *other = object->partner, *next;
  int kept = 0;
  for (; other != object; other = other->partner)
    kept |= !other->has_ended;
  ROWMAP_STATE.objects = rowmap_erase(ROWMAP_STATE.objects, &object->node);
  --ROWMAP_STATE.record_count;
  object->has_ended = 1;
  rowmap_leave(object, parts, kept);
  for (other = object; !kept && other; other = next) {
    next = other->partner == object ? NULL : other->partner;
    if (other != object)
      rowmap_leave(other, &none, 0);
    rowmap_remove_patch(&other->patches[0]);
    rowmap_remove_patch(&other->patches[2]);
    rowmap_free(other->targets.loans);
    rowmap_free(other->links);
    rowmap_free(other->origins);
    if (other != object)
      rowmap_free(other);
  }
  if (!kept)
    rowmap_free(object);
}
