/*===-- References on the outermost table, or on the root of objects ------===*/

/** Whether the pointer that `section` starts from is on the device itself, as a
 *  global or a member may be. An array is its own holder, and the slot of an
 *  entered object needs no attaching. */
ROWMAP_FN int rowmap_has_device_holder(const rowmap_section *section) {
  return section->holder != section->table &&
         rowmap_has_copy(section->holder) && !rowmap_is_linked(section->holder);
}

/** Retains or releases the slots [begin, end) through the holder of `section`.
 *  A region may have swapped that with another, which is undone meanwhile. */
ROWMAP_FN void rowmap_apply_through(rowmap_action action,
                                    const rowmap_section *section,
                                    rowmap_int begin, rowmap_int end) {
  char *holder = rowmap_pointer(section->holder);
  const rowmap_int value = rowmap_load(section->holder);
  if (value != section->table)
    __builtin_memcpy(holder, &section->table, sizeof value);
  rowmap_now.backend->apply_through(action, holder, begin - section->table,
                                    (size_t)(end - begin));
  if (value != section->table)
    __builtin_memcpy(holder, &value, sizeof value);
}

/** Whether the device has the slots of `box`. Stops if it has only some. */
ROWMAP_FN int rowmap_has_table(const rowmap_box *box) {
  const rowmap_int first = box->begin[0], last = box->end[0] - 1;
  const int has_first = rowmap_has_copy(first);
  if (has_first != rowmap_has_copy(last) ||
      (has_first &&
       rowmap_device_address(last) - rowmap_device_address(first) !=
           last - first))
    rowmap_stop("this names rows of which only some are on the device, or that "
                "were mapped apart; enter them all in one section first");
  return has_first;
}

/** For a table that the device lacks: stops if `flags` say that it is present,
 *  unless that is because the device shares the host's memory. */
ROWMAP_FN void rowmap_check_absent(int flags) {
  rowmap_int probe = 0;
  if (!(flags & ROWMAP_PRESENT))
    return;
  rowmap_apply(ROWMAP_DO_RETAIN, (rowmap_int)&probe, ROWMAP_SLOT);
  if (rowmap_has_copy((rowmap_int)&probe))
    rowmap_stop("the directive says 'present', but the table is not");
  rowmap_apply(ROWMAP_DO_RELEASE, (rowmap_int)&probe, ROWMAP_SLOT);
}

/** Takes one reference on the bytes [begin, end) of what `section` starts from.
 *  Returns whether that has attached its holder. */
ROWMAP_FN int rowmap_retain_table(const rowmap_section *section,
                                  rowmap_int begin, rowmap_int end) {
  const int attaches = rowmap_has_device_holder(section);
  if (attaches)
    rowmap_apply_through(ROWMAP_DO_RETAIN, section, begin, end);
  else
    rowmap_now.backend->retain(rowmap_pointer(section->table),
                               begin - section->table, (size_t)(end - begin));
  return attaches;
}

/** The device's copy of `slot`, if that is in a table of a record; else 0. */
ROWMAP_FN rowmap_int rowmap_recorded_slot(rowmap_int slot) {
  const rowmap_list all =
      rowmap_overlapping(ROWMAP_STATE.records, 0, ROWMAP_HUGE);
  rowmap_int copy = 0, near, i;
  int k;
  for (i = 0; !copy && i < all.count; ++i) {
    const rowmap_record *record = (const rowmap_record *)all.items[i];
    for (k = 0; !copy && k < record->box.depth - 1; ++k) {
      near = 0;
      copy = rowmap_locate(&record->levels[k], slot, &near).copy;
    }
  }
  rowmap_list_free(all);
  return copy;
}

/** Releases the slots [begin, end) through the holder of `section`. If that is
 *  itself a slot of an entered table, it keeps the device's address. */
ROWMAP_FN void rowmap_detach_holder(const rowmap_section *section,
                                    rowmap_int begin, rowmap_int end) {
  const rowmap_int copy =
      ROWMAP_ATTACHES_SLOTS ? rowmap_recorded_slot(section->holder) : 0;
  rowmap_int value = 0;
  if (copy)
    rowmap_transfer_range(&value, copy, ROWMAP_SLOT, ROWMAP_FROM);
  rowmap_apply_through(ROWMAP_DO_RELEASE, section, begin, end);
  if (copy)
    rowmap_transfer_range(&value, copy, ROWMAP_SLOT, ROWMAP_TO);
}

/** Drops one reference on the slots [begin, end) with `action`. */
ROWMAP_FN void rowmap_release_table(const rowmap_section *section,
                                    rowmap_int begin, rowmap_int end,
                                    int detaches, rowmap_action action) {
  if (detaches && rowmap_has_device_holder(section)) {
    if (action != ROWMAP_DO_RELEASE)
      rowmap_apply(ROWMAP_DO_RETAIN, begin, end - begin);
    rowmap_detach_holder(section, begin, end);
    if (action == ROWMAP_DO_RELEASE)
      return;
  }
  rowmap_apply(action, begin, end - begin);
}
