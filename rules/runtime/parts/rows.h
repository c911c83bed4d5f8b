/*===-- Entries, exits and updates of the rows ----------------------------===*/

/** `section` in bytes. A level that it leaves out or has as ROWMAP_ENTERED is
 *  unbounded, and all levels after an empty one are [0, 0). */
ROWMAP_FN rowmap_box rowmap_box_of(const rowmap_section *section) {
  rowmap_box box = {{0}, {0}, 0};
  int k;
  box.depth = section->depth;
  for (k = 0; k < ROWMAP_MAX_DEPTH; ++k) {
    const rowmap_int length =
        k < box.depth ? section->length[k] : ROWMAP_ENTERED;
    const rowmap_int unit =
        k == box.depth - 1 ? section->element_size : ROWMAP_SLOT;
    if (length == ROWMAP_ENTERED) {
      box.begin[k] = -ROWMAP_HUGE;
      box.end[k] = ROWMAP_HUGE;
      continue;
    }
    if (length < 0 || (unit && length > ROWMAP_HUGE / 2 / unit))
      rowmap_fail("a length of", length, "elements is out of range");
    if (k && !length)
      break;
    box.begin[k] = (k ? 0 : section->table) + section->lower[k] * unit;
    box.end[k] = box.begin[k] + length * unit;
    if (!length)
      break;
  }
  return box;
}

/** Whether `box` gives bounds for rows, and they aren't empty. */
ROWMAP_FN int rowmap_names_rows(const rowmap_box *box) {
  return box->begin[1] < box->end[1] && box->end[1] != ROWMAP_HUGE;
}

/** The live records that `box` refers to. While there are few, it looks at the
 *  tables of all, to stop soon after one was released. */
ROWMAP_FN rowmap_list rowmap_entered(const rowmap_box *box) {
  const rowmap_int few = 16;
  if (ROWMAP_STATE.record_count <= few)
    rowmap_prune(0, ROWMAP_HUGE, 0);
  else if (box->end[0] != ROWMAP_HUGE)
    rowmap_prune(box->begin[0], box->end[0], 0);
  else
    rowmap_prune(rowmap_now.section->table, rowmap_now.section->table + 1, 0);
  return rowmap_records_of(box);
}

/** The records for an entry of `box`: those that enclose parts of it, and new
 *  ones between. A box without rows gets no new ones. */
ROWMAP_FN rowmap_list rowmap_cover(const rowmap_box *box) {
  rowmap_list found = rowmap_entered(box), all = {NULL, 0};
  rowmap_int slot = box->begin[0], i;
  if (!rowmap_names_rows(box))
    return found;
  for (i = 0; i < found.count; ++i) {
    rowmap_record *record = (rowmap_record *)found.items[i];
    if (!rowmap_encloses(&record->box, box))
      continue;
    if (slot < record->node.begin)
      rowmap_list_add(&all,
                      &rowmap_new_record(box, slot, record->node.begin)->node);
    rowmap_list_add(&all, &record->node);
    slot = rowmap_max(slot, record->node.end);
  }
  if (slot < box->end[0])
    rowmap_list_add(&all, &rowmap_new_record(box, slot, box->end[0])->node);
  rowmap_list_free(found);
  return all;
}

/** Does for `record` what an entry of `box` with `flags` does, apart from
 *  counting. A record without references is new. */
ROWMAP_FN void rowmap_fill(rowmap_record *record, const rowmap_box *box,
                           int flags) {
  const int is_forced = flags & ROWMAP_TO && flags & ROWMAP_ALWAYS;
  if (record->references)
    rowmap_follow_host(record, box, is_forced);
  if (is_forced || (flags & ROWMAP_TO && !record->references))
    rowmap_copy(record, box, ROWMAP_TO,
                is_forced ? ROWMAP_ALL_ROWS : ROWMAP_NEW_ROWS);
  if (!(flags & ROWMAP_UNNAMED))
    rowmap_publish_record(record);
}

/** Gives a table that has no rows on the device the host's pointers. */
ROWMAP_FN void rowmap_send_table(const rowmap_box *box) {
  rowmap_memcpy(box->begin[0], rowmap_device_address(box->begin[0]),
                box->end[0] - box->begin[0], ROWMAP_TO);
}

/** Gets `record` ready for a copy of what `box` names, or stops. */
ROWMAP_FN void rowmap_prepare_copy(rowmap_record *record,
                                   const rowmap_box *box) {
  const int last = record->box.depth - 1;
  /* Rows that were entered one by one each have a length of their own. */
  const int is_one_of_many =
      record->levels[0].size == ROWMAP_SLOT &&
      (record->table_was_present ||
       record->mapping_end - record->mapping_begin > ROWMAP_SLOT);
  if (box->depth > record->box.depth && rowmap_names_rows(box))
    rowmap_stop("this names more levels of the table than were entered");
  if (record->owns_table && !is_one_of_many && box->end[last] != ROWMAP_HUGE &&
      box->begin[last] < box->end[last] &&
      (box->begin[last] < record->box.begin[last] ||
       box->end[last] > record->box.end[last]))
    rowmap_stop("this names columns that are not on the device; enter them "
                "with the others");
  rowmap_follow_host(record, box, 1);
}

/** Whether an exit with `flags` copies whatever the reference count is. */
ROWMAP_FN int rowmap_forces_fetch(int flags) {
  return flags & ROWMAP_FROM && flags & (ROWMAP_ALWAYS | ROWMAP_DELETE);
}

/** The rows that `box` names of a table that has no record: the user has mapped
 *  them or their slab, or it is an inner table of a deeper section. */
ROWMAP_FN rowmap_rows rowmap_unrecorded_rows(const rowmap_box *box) {
  int k;
  for (k = 0; k < box->depth; ++k)
    if (box->end[k] == ROWMAP_HUGE)
      return rowmap_set(NULL, 0, 0);
  return rowmap_named_rows(box, box->depth - 1);
}

/** For a `box` that may be a row or a plane of an entered table. A plane gets
 * the levels that it leaves out. If it `goes_in`, the device's slots also
 * follow any swap on the host. */
ROWMAP_FN void rowmap_consult_outer_table(rowmap_box *box, int goes_in) {
  const rowmap_list all =
      rowmap_overlapping(ROWMAP_STATE.records, 0, ROWMAP_HUGE);
  rowmap_int i, near;
  int k;
  for (i = 0; i < all.count; ++i) {
    rowmap_record *record = (rowmap_record *)all.items[i];
    for (k = 1; k < record->box.depth; ++k) {
      near = 0;
      if (!rowmap_locate(&record->levels[k], box->begin[0], &near).copy)
        continue;
      if (goes_in)
        rowmap_follow_host(record, &record->box, 0);
      for (; k + box->depth < record->box.depth; ++box->depth) {
        box->begin[box->depth] = record->box.begin[k + box->depth];
        box->end[box->depth] = record->box.end[k + box->depth];
      }
    }
  }
  rowmap_list_free(all);
}

/** Copies those of `rows` that are mapped. Returns whether all are. */
ROWMAP_FN int rowmap_copy_mapped(rowmap_rows rows, int direction) {
  rowmap_int i;
  int all = 1;
  for (i = 0; i < rows.count; ++i)
    if (rowmap_has_copy(rows.at[i]) &&
        rowmap_is_present(rows.at[i] + rows.size - 1))
      rowmap_memcpy(rows.at[i], rowmap_device_address(rows.at[i]), rows.size,
                    direction);
    else
      all = 0;
  return all;
}

/** Updates what `box` names of its records. Returns whether it has any. */
ROWMAP_FN int rowmap_update_records(const rowmap_box *box, int direction) {
  const rowmap_list found = rowmap_entered(box);
  rowmap_int i;
  for (i = 0; i < found.count; ++i) {
    rowmap_prepare_copy((rowmap_record *)found.items[i], box);
    rowmap_copy((rowmap_record *)found.items[i], box, direction,
                ROWMAP_ALL_ROWS);
  }
  rowmap_list_free(found);
  return found.count > 0;
}

#ifdef _OPENMP
ROWMAP_FN rowmap_section rowmap_dim(rowmap_section section, ptrdiff_t lower,
                                    ptrdiff_t length) {
  const rowmap_int first = section.table + lower * ROWMAP_SLOT;
  if (section.depth == ROWMAP_MAX_DEPTH) {
    rowmap_resolve(&section);
    rowmap_fail("more than", ROWMAP_MAX_DEPTH, "dimensions");
  }
  section.lower[section.depth] = lower;
  section.length[section.depth++] = length;
  if (section.device == ROWMAP_DEFAULT_DEVICE)
    section.device = omp_get_default_device();
  /* This is the last look at the table before the caller maps it. */
  if (section.depth == 1 && length > 0 && rowmap_start(&section)) {
    rowmap_prune(first, first + length * ROWMAP_SLOT, 0);
    section.table_was_present = rowmap_is_present(first);
    rowmap_finish();
  }
  return section;
}

ROWMAP_FN void rowmap_enter(const rowmap_section *section, int flags) {
  rowmap_box box;
  rowmap_int i;
  if (!rowmap_start(section))
    return;
  box = rowmap_box_of(section);
  for (i = 0; i < box.depth; ++i)
    if (box.end[i] == ROWMAP_HUGE)
      rowmap_fail("dimension", i + 1, "of an entry has no length");
  if (box.begin[0] < box.end[0] && rowmap_has_copy(box.begin[0])) {
    const rowmap_list records = rowmap_cover(&box);
    for (i = 0; i < records.count; ++i) {
      rowmap_record *record = (rowmap_record *)records.items[i];
      rowmap_fill(record, &box, flags);
      ++record->references;
      ++record->attachments; /* as far as the caller's directive has */
    }
    if (!records.count && !section->table_was_present)
      rowmap_send_table(&box);
    rowmap_list_free(records);
  }
  rowmap_finish();
}

ROWMAP_FN void rowmap_exit(const rowmap_section *section, int flags) {
  const int fetches = flags & ROWMAP_FROM && !rowmap_forces_fetch(flags);
  rowmap_list found = {NULL, 0};
  rowmap_box box;
  rowmap_int i;
  if (!rowmap_start(section))
    return;
  box = rowmap_box_of(section);
  if (rowmap_forces_fetch(flags))
    rowmap_update_records(&box, ROWMAP_FROM);
  if (box.begin[0] < box.end[0])
    found = rowmap_entered(&box);
  for (i = 0; i < found.count; ++i) {
    rowmap_record *record = (rowmap_record *)found.items[i];
    if (--record->references && !(flags & ROWMAP_DELETE))
      continue;
    if (fetches)
      rowmap_prepare_copy(record, &box);
    rowmap_end_record(record, &box, fetches, flags);
  }
  rowmap_list_free(found);
  rowmap_finish();
}

ROWMAP_FN void rowmap_update(const rowmap_section *section, int direction) {
  rowmap_box box;
  if (!section->table || !rowmap_start(section))
    return;
  direction &= ROWMAP_TO | ROWMAP_FROM;
  box = rowmap_box_of(section);
  if (!rowmap_update_records(&box, direction)) {
    const rowmap_rows rows = rowmap_unrecorded_rows(&box);
    rowmap_copy_mapped(rows, direction);
    rowmap_free(rows.at);
  }
  rowmap_finish();
}
#endif
