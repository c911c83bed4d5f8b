/*===-- The records of objects --------------------------------------------===*/

/* An object's root is an ordinary mapping. Its targets go into one pool, unless
 * they are on the device already. The root counts among the targets, as a loan,
 * since pointers may lead back into it. */

/** The ranges of the root [begin, end) and of the targets of `section`. */
ROWMAP_FN rowmap_places rowmap_ranges_of(const rowmap_section *section,
                                         rowmap_int begin, rowmap_int end) {
  rowmap_places parts = {NULL, 0};
  rowmap_int i;
  rowmap_add_part(&parts, begin, end - begin);
  for (i = 0; i < section->link_count; ++i)
    if (rowmap_has_target(&section->links[i]))
      rowmap_add_part(&parts, section->links[i].begin, section->links[i].size);
  rowmap_tidy_parts(&parts);
  return parts;
}

/** `ranges` as a set. Those that hold slots are marked to lie together. */
ROWMAP_FN rowmap_rows rowmap_set_of(rowmap_places ranges,
                                    const rowmap_object *object) {
  rowmap_rows set = {NULL, 0, 0, NULL};
  rowmap_int next = 0, i;
  set.count = ranges.count;
  set.at = ROWMAP_NEW(rowmap_int, set.count);
  set.extents = ROWMAP_NEW(rowmap_extent, set.count);
  for (i = 0; i < set.count; ++i) {
    set.at[i] = ranges.items[i].host;
    set.extents[i].size = ranges.items[i].size;
    for (; next < object->link_count && object->links[next].slot >= set.at[i] &&
           object->links[next].slot < set.at[i] + set.extents[i].size;
         ++next)
      set.extents[i].offset = ROWMAP_GOES_FIRST;
  }
  if (next < object->link_count)
    rowmap_stop("its walk follows a pointer that lies in nothing that it has "
                "named; follow the pointers that lead there first");
  return set;
}

/** Makes the links of `object` known to rowmap_links_in. Its root is often far
 *  from its targets, so the links below, in and above that are kept apart. */
ROWMAP_FN void rowmap_add_patches(rowmap_object *object) {
  rowmap_int first = 0, end;
  int k;
  for (k = 0; k < 3; ++k, first = end) {
    rowmap_patch *patch = &object->patches[k];
    end = k == 2 ? object->link_count
                 : rowmap_find_link(object->links, object->link_count,
                                    k ? object->node.end : object->node.begin);
    if (end == first)
      continue;
    patch->object = object;
    patch->links = object->links + first;
    patch->count = end - first;
    patch->node.begin = object->links[first].slot;
    patch->node.end = object->links[end - 1].slot + 1;
    ROWMAP_STATE.patches = rowmap_insert(ROWMAP_STATE.patches, &patch->node);
  }
}

ROWMAP_FN void rowmap_remove_patch(rowmap_patch *patch) {
  if (patch->count)
    ROWMAP_STATE.patches = rowmap_erase(ROWMAP_STATE.patches, &patch->node);
  patch->count = 0;
}

/** Range `index` of `level`: the rows of its pool come first, then its loans.
 *  After the last, the result's size is 0. */
ROWMAP_FN rowmap_place rowmap_range(const rowmap_level *level,
                                    rowmap_int index) {
  const rowmap_int own = level->own ? level->own->rows.count : 0;
  rowmap_place range = {0, 0, 0, NULL};
  if (index >= own)
    return index - own < level->loan_count ? level->loans[index - own] : range;
  range.host = level->own->rows.at[index];
  range.copy = rowmap_row_copy(level->own, index);
  range.size = rowmap_row_size(&level->own->rows, index);
  range.pool = level->own;
  return range;
}

/** Fills the ranges that came to the device with `object`, as `flags` say, and
 *  writes the slots of all. `root` is one of the former unless it is null. */
ROWMAP_FN void rowmap_send_object(rowmap_object *object, rowmap_int root,
                                  int flags) {
  const rowmap_level *targets = &object->targets;
  const int clears = flags & ROWMAP_ZERO;
  rowmap_image fresh = ROWMAP_EMPTY_IMAGE, old = ROWMAP_EMPTY_IMAGE;
  rowmap_pieces pieces = {NULL, 0, 0};
  rowmap_places constants = {NULL, 0};
  rowmap_place range;
  rowmap_int i;
  for (i = 0; (range = rowmap_range(targets, i)).size; ++i) {
    if (range.host != root && (!range.pool || range.pool != targets->own))
      rowmap_add_sheet(&old, range, ROWMAP_ITS_SLOTS);
    else if (rowmap_add_sheet(&fresh, range, ROWMAP_ALL_WITH_SLOTS))
      continue;
    else if (flags & ROWMAP_TO)
      rowmap_add_piece(&pieces, range, range.host);
    else if (clears && !range.pool)
      rowmap_clear_range(range.copy, range.size);
  }
  if (clears)
    rowmap_clear_pool(targets->own);
  /* What can't be written on the host must come back unchanged. */
  for (i = 0; !(flags & ROWMAP_TO) && i < object->link_count; ++i)
    if (object->links[i].is_constant && rowmap_has_target(&object->links[i]))
      rowmap_add_part(&constants, object->links[i].begin,
                      object->links[i].size);
  rowmap_tidy_parts(&constants);
  rowmap_place_parts(constants);
  for (i = 0; i < constants.count; ++i) {
    range = constants.items[i];
    if (range.pool && range.pool == targets->own &&
        !rowmap_has_links(range.host, range.host + range.size))
      rowmap_add_piece(&pieces, range, range.host);
  }
  for (i = 0; i < fresh.count && (!clears || flags & ROWMAP_TO); ++i)
    __builtin_memcpy(rowmap_sheet_bytes(&fresh, &fresh.sheets[i]),
                     rowmap_pointer(fresh.sheets[i].place.host),
                     (size_t)fresh.sheets[i].place.size);
  for (i = 0; i < old.uses.count; ++i)
    rowmap_refresh(old.uses.items[i]);
  rowmap_move_image(&old, ROWMAP_FROM);
  rowmap_check_image(&old);
  rowmap_anchor_links(object, 1);
  rowmap_write_slots(&old);
  rowmap_write_slots(&fresh);
  rowmap_add_image(&pieces, &old);
  rowmap_add_image(&pieces, &fresh);
  rowmap_move(&pieces, ROWMAP_TO);
  rowmap_free_image(&old);
  rowmap_free_image(&fresh);
  rowmap_free(constants.items);
}

/** Gives back the reference of the root's loan, so that an entry takes only
 * one, or takes it again for the end. */
ROWMAP_FN void rowmap_count_loan(const rowmap_object *object,
                                 rowmap_action action) {
  rowmap_int near = 0;
  if (!rowmap_locate(&object->targets, object->node.begin, &near).pool)
    rowmap_apply(action, object->node.begin,
                 object->node.end - object->node.begin);
}

/** Makes a record, with no references yet, of `section`, whose links it takes
 *  over. `root` is the one of `ranges` that is mapped for it. */
ROWMAP_FN rowmap_object *rowmap_new_object(rowmap_section *section,
                                           rowmap_places ranges,
                                           rowmap_place root) {
  rowmap_object *object = ROWMAP_NEW(rowmap_object, 1);
  const rowmap_int few = 64;
  rowmap_rows set;
  rowmap_int near = 0, i;
  object->node.begin = root.host;
  object->node.end = root.host + root.size;
  object->links = section->links;
  object->link_count = section->link_count;
  section->links = NULL;
  section->link_count = 0;
  object->table = section->table;
  object->is_table = !section->is_object;
  object->partner = object;
  object->serial = ++ROWMAP_STATE.serial;
  object->source = rowmap_here();
  set = rowmap_set_of(ranges, object);
  /* Between a root and its targets lie many other pools, so for a few ranges
   * it is quicker to look each up. */
  rowmap_place_set(&object->targets, set, NULL,
                   (set.count <= few && !ROWMAP_STATE.records) ||
                       rowmap_is_shared(&set));
  rowmap_count_loan(object, ROWMAP_DO_RELEASE);
  ROWMAP_STATE.objects = rowmap_insert(ROWMAP_STATE.objects, &object->node);
  ++ROWMAP_STATE.record_count;
  for (i = 0; i < object->link_count; ++i)
    rowmap_aim(&object->links[i], &object->targets, &near);
  rowmap_add_patches(object);
  if (!(section->flags & ROWMAP_UNNAMED))
    rowmap_publish_level(&object->targets);
  rowmap_send_object(object, section->table_was_present ? 0 : root.host,
                     section->flags);
  return object;
}

/** Whether `object` has all that the walk of `section` names. */
ROWMAP_FN int rowmap_covers(rowmap_object *object,
                            const rowmap_section *section) {
  rowmap_int next = 0, i;
  for (i = 0; i < section->link_count; ++i) {
    const rowmap_link *named = &section->links[i];
    rowmap_use use;
    if (next == object->link_count || object->links[next].slot != named->slot)
      next = rowmap_find_link(object->links, object->link_count, named->slot);
    if (next == object->link_count || object->links[next].slot != named->slot)
      return 0;
    use.slot = named->slot;
    use.link = &object->links[next++];
    use.object = object;
    if (!use.link->size && named->size && use.link->value != named->value &&
        !rowmap_origin(object, named->value, named->role))
      rowmap_stop_for_change(named);
    rowmap_refresh(use);
    if (named->size &&
        (named->begin < use.link->begin ||
         named->begin + named->size > use.link->begin + use.link->size))
      return 0;
  }
  return 1;
}

/** An image of the slots in all ranges of `object`, as the device has them. If
 *  the caller `fetches` data, it has all of the root. */
ROWMAP_FN rowmap_image rowmap_read_object(const rowmap_object *object,
                                          int fetches) {
  rowmap_image image = ROWMAP_EMPTY_IMAGE;
  rowmap_place range;
  rowmap_int i;
  for (i = 0; (range = rowmap_range(&object->targets, i)).size; ++i)
    rowmap_add_sheet(&image, range,
                     fetches && range.host == object->node.begin
                         ? ROWMAP_ALL_WITH_SLOTS
                         : ROWMAP_ITS_SLOTS);
  rowmap_move_image(&image, ROWMAP_FROM);
  if (fetches || !object->is_table)
    rowmap_check_image(&image);
  return image;
}

/** Makes the device's slots of `object` follow its links, if any has changed.
 */
ROWMAP_FN void rowmap_renew_slots(rowmap_object *object) {
  rowmap_image image;
  rowmap_int i;
  int is_stale = rowmap_anchor_links(object, 0);
  for (i = 0; i < object->link_count && !is_stale; ++i)
    is_stale = object->links[i].wanted != object->links[i].on_device;
  if (!is_stale)
    return;
  image = rowmap_read_object(object, 0);
  rowmap_anchor_links(object, 1);
  rowmap_write_slots(&image);
  rowmap_move_image(&image, ROWMAP_TO);
  rowmap_free_image(&image);
}
