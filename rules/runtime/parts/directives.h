/*===-- What the macros do: a table together with its rows ----------------===*/

/* Each entry takes one reference on the outermost table, which the runtime
 * counts, and one on each record of its rows. So a kernel in any file finds the
 * table, and the runtime's own maps of it move nothing. */

/** The items of one directive that name parts of one table. */
typedef struct {
  rowmap_section *items;
  rowmap_int count;
  /** The least box that holds them all. */
  rowmap_box hull;
  /** All flags that any of them has. */
  int flags;
} rowmap_group;

/** Whether item `index` of `group` takes no reference of its own. As for a true
 *  array, a directive counts each name once, except in GCC's OpenMP, which
 *  counts all the names of one array as one. */
ROWMAP_FN int rowmap_is_repeated(const rowmap_group *group, rowmap_int index) {
  const rowmap_section *item = &group->items[index];
  rowmap_int i;
  for (i = 0; i < index; ++i)
    if (group->items[i].holder == item->holder)
      return 1;
#ifndef __clang__
  if (index && item->model == ROWMAP_OPENMP)
    return !rowmap_has_device_holder(item);
#endif
  return 0;
}

/** A section of no rows counts on a table that is there, as its first slot
 *  would, except on a construct. Returns whether `group` has any slot then. */
ROWMAP_FN int rowmap_has_slots(rowmap_group *group) {
  rowmap_box *hull = &group->hull;
  rowmap_list found;
  if (hull->begin[0] < hull->end[0] || group->flags & ROWMAP_CONSTRUCT)
    return hull->begin[0] < hull->end[0];
  hull->end[0] += ROWMAP_SLOT;
  found = rowmap_entered(hull);
  rowmap_list_free(found);
  return found.count > 0;
}

/** Takes the references of the items of `group` on the records of `box`. */
ROWMAP_FN rowmap_int rowmap_enter_rows(const rowmap_group *group,
                                       const rowmap_box *box, rowmap_int names,
                                       rowmap_int attachments) {
  const rowmap_list records = rowmap_cover(box);
  rowmap_int i, j;
  for (i = 0; i < records.count; ++i) {
    rowmap_record *record = (rowmap_record *)records.items[i];
    /* Zeros first, so that they overwrite no other item's data. */
    if (group->flags & ROWMAP_ZERO && !record->references)
      rowmap_clear_pool(record->levels[record->box.depth - 1].own);
    for (j = 0; j < group->count; ++j) {
      const rowmap_box part =
          group->count > 1 ? rowmap_box_of(&group->items[j]) : *box;
      rowmap_fill(record, &part, group->items[j].flags);
    }
    record->owns_table |= !record->references;
    record->references += names;
    record->attachments += attachments;
    if (group->items->model == ROWMAP_OPENACC &&
        group->flags & ROWMAP_CONSTRUCT)
      record->regions += names;
    record->mapping_begin =
        rowmap_min(record->mapping_begin, group->hull.begin[0]);
    record->mapping_end = rowmap_max(record->mapping_end, group->hull.end[0]);
  }
  rowmap_list_free(records);
  return records.count;
}

ROWMAP_FN void rowmap_enter_group(rowmap_group *group) {
  const rowmap_box *hull = &group->hull;
  rowmap_section *first = group->items;
  rowmap_int names = 0, attachments = 0, i;
  if (!rowmap_has_slots(group))
    return;
  rowmap_list_free(rowmap_entered(hull));
  first->table_was_present = rowmap_has_table(hull);
  if (!first->table_was_present)
    rowmap_check_absent(group->flags);
  for (i = 0; i < group->count; ++i) {
    if (rowmap_is_repeated(group, i))
      continue;
    ++names;
    attachments +=
        rowmap_retain_table(&group->items[i], hull->begin[0], hull->end[0]);
  }
  if (!rowmap_has_copy(hull->begin[0]))
    return;
  rowmap_watch_exit();
  if (!rowmap_enter_rows(group, hull, names, attachments)) {
    if (!first->table_was_present)
      rowmap_send_table(hull);
    else if (hull->depth == 1 && group->flags & ROWMAP_TO &&
             group->flags & ROWMAP_ALWAYS)
      rowmap_apply(ROWMAP_DO_UPDATE_TO, hull->begin[0],
                   hull->end[0] - hull->begin[0]);
  }
}

/** Copies `rows`, of a table that is on the device without a record. An array
 *  may be there only because the object that it is in is. */
ROWMAP_FN void rowmap_copy_unrecorded(const rowmap_section *section,
                                      rowmap_rows rows, int direction) {
  if (!rowmap_copy_mapped(rows, direction) && section->holder != section->table)
    rowmap_stop("the table is on the device, but the rows that this names are "
                "not; enter them with it");
}

/** The rows of an absent table, if they start on the device all the same: their
 *  slab, or another table of them, may have been entered. */
ROWMAP_FN rowmap_rows rowmap_rows_without_table(const rowmap_box *box) {
  rowmap_rows rows = {NULL, 0, 0, NULL};
  if (box->depth > 1)
    rows = rowmap_unrecorded_rows(box);
  if (rows.count && rowmap_has_copy(rows.at[0]))
    return rows;
  rowmap_free(rows.at);
  return rowmap_set(NULL, 0, 0);
}

/** For a bare pointer that has no record, only the table itself can be found.
 */
ROWMAP_FN void rowmap_use_unrecorded_pointer(const rowmap_section *section) {
  if (!rowmap_has_copy(section->table))
    return;
  if (section->flags & (ROWMAP_TO | ROWMAP_FROM))
    rowmap_stop(
        "the table was entered without its rows, or by another library; "
        "name the rows here, as in 'a[0:n][0:m]'");
  rowmap_apply(rowmap_drop_action(section->flags), section->table, ROWMAP_SLOT);
}

/** The exit of a table that has no record. If `section` names the table alone,
 *  it does what the directive did. Rows that were mapped by other means leave
 *  with the table's last reference. */
ROWMAP_FN void rowmap_exit_unrecorded(const rowmap_section *section) {
  rowmap_box box = rowmap_box_of(section);
  const int flags = section->flags, fetches = flags & ROWMAP_FROM;
  rowmap_action action = rowmap_drop_action(flags);
  rowmap_rows rows = {NULL, 0, 0, NULL};
  rowmap_int i;
  int k;
  if (box.begin[0] == box.end[0])
    return;
  if (!box.depth) {
    rowmap_use_unrecorded_pointer(section);
    return;
  }
  if (!rowmap_has_table(&box)) {
    if (fetches)
      rows = rowmap_rows_without_table(&box);
    if (rows.count)
      rowmap_stop("the rows are on the device without this table; name them "
                  "here as they were entered");
    rowmap_check_absent(flags);
    return;
  }
  rowmap_consult_outer_table(&box, 0);
  if (box.depth == 1 && rowmap_forces_fetch(flags))
    rowmap_apply(ROWMAP_DO_UPDATE_FROM, box.begin[0],
                 box.end[0] - box.begin[0]);
  else if (box.depth == 1 && fetches)
    action = ROWMAP_DO_FETCH_AND_RELEASE;
  rowmap_release_table(section, box.begin[0], box.end[0], 1, action);
  for (k = box.depth - 1; k > 0; --k) {
    rowmap_box upper = box;
    const int leaves = !rowmap_is_present(box.begin[0]);
    upper.depth = k + 1;
    rows = rowmap_unrecorded_rows(&upper);
    if (fetches && upper.depth == box.depth && rows.count &&
        (leaves || flags & ROWMAP_ALWAYS || !rowmap_is_present(rows.at[0])))
      rowmap_copy_unrecorded(section, rows, ROWMAP_FROM);
    for (i = 0; leaves && i < rows.count; ++i)
      if (rowmap_is_present(rows.at[i]))
        rowmap_apply(rowmap_drop_action(flags), rows.at[i], rows.size);
    rowmap_free(rows.at);
  }
}

/** How many references an exit of `group` takes from `record`. OpenACC's `exit
 *  data` leaves those of constructs alone. */
ROWMAP_FN rowmap_int rowmap_dropped(const rowmap_group *group,
                                    const rowmap_record *record) {
  const int of_construct = group->flags & ROWMAP_CONSTRUCT;
  const rowmap_int held =
      record->references - (of_construct ? 0 : record->regions);
  rowmap_int names = 0, i;
  for (i = 0; i < group->count; ++i)
    names += !rowmap_is_repeated(group, i);
  return group->flags & ROWMAP_DELETE ? held : rowmap_min(names, held);
}

/** Drops the references of an exit of `group` on the table of `record`. */
ROWMAP_FN void rowmap_exit_table(const rowmap_group *group,
                                 const rowmap_record *record) {
  const rowmap_int count = rowmap_dropped(group, record);
  rowmap_int item = 0, i;
  for (i = 0; i < count && rowmap_is_present(record->node.begin); ++i) {
    const int deletes =
        i + 1 == record->references && group->flags & ROWMAP_DELETE;
    rowmap_release_table(&group->items[item], record->node.begin,
                         record->node.end, i < record->attachments,
                         deletes ? ROWMAP_DO_DELETE : ROWMAP_DO_RELEASE);
    do
      item = (item + 1) % group->count;
    while (rowmap_is_repeated(group, item));
  }
}

/** The distance from the host's slots of `record` to the device's. It is the
 *  same for the records in one mapping. */
ROWMAP_FN rowmap_int rowmap_shift(const rowmap_node *record) {
  const rowmap_place *table = ((const rowmap_record *)record)->levels[0].loans;
  return table->copy - table->host;
}

ROWMAP_FN void rowmap_exit_group(rowmap_group *group) {
  rowmap_box *fetches;
  rowmap_list found;
  rowmap_int count = 0, begin = ROWMAP_HUGE, end = 0, i, j;
  int detaches = 0;
  if (!rowmap_has_slots(group))
    return;
  found = rowmap_entered(&group->hull);
  if (!found.count) {
    for (i = 0; i < group->count; ++i)
      if (!rowmap_is_repeated(group, i))
        rowmap_exit_unrecorded(&group->items[i]);
    return;
  }

  /* The device's table is read for the last time before it is released. */
  fetches = ROWMAP_NEW(rowmap_box, group->count);
  for (j = 0; j < group->count; ++j) {
    const rowmap_section *item = &group->items[j];
    int ends = 0;
    detaches |= rowmap_has_device_holder(item);
    if (!(item->flags & ROWMAP_FROM))
      continue;
    fetches[count] = rowmap_box_of(item);
    for (i = 0; i < found.count; ++i) {
      rowmap_record *record = (rowmap_record *)found.items[i];
      if (rowmap_dropped(group, record) < record->references)
        continue;
      ends = 1;
      rowmap_prepare_copy(record, &fetches[count]);
    }
    if (item->flags & ROWMAP_ALWAYS || (ends && group->flags & ROWMAP_DELETE))
      rowmap_update_records(&fetches[count], ROWMAP_FROM);
    else
      ++count;
  }
  for (i = 0; i < found.count; ++i)
    if (!i || rowmap_shift(found.items[i]) != rowmap_shift(found.items[i - 1]))
      rowmap_exit_table(group, (rowmap_record *)found.items[i]);

  for (i = 0; i < found.count; ++i) {
    rowmap_record *record = (rowmap_record *)found.items[i];
    const rowmap_int dropped = rowmap_dropped(group, record);
    begin = rowmap_min(begin, record->mapping_begin);
    end = rowmap_max(end, record->mapping_end);
    record->references -= dropped;
    if (detaches)
      record->attachments = rowmap_max(record->attachments - dropped, 0);
    if (group->flags & ROWMAP_CONSTRUCT)
      record->regions = rowmap_max(record->regions - dropped, 0);
    record->owns_table |= !record->references;
    if (!record->references)
      rowmap_end_record(record, fetches, count, group->flags);
  }
  /* The rest of the table's rows leave with it, named or not. */
  if (!rowmap_is_present(begin))
    rowmap_prune(begin, end, 1);
  rowmap_list_free(found);
  rowmap_free(fetches);
}

ROWMAP_FN void rowmap_update_group(rowmap_group *group) {
  const rowmap_section *section = group->items;
  rowmap_box *box = &group->hull;
  const int direction = group->flags & (ROWMAP_TO | ROWMAP_FROM);
  rowmap_rows rows;
  int has_table;
  if (box->begin[0] == box->end[0])
    return;
  has_table = box->depth && rowmap_has_table(box);
  if (rowmap_update_records(box, direction))
    return;
  if (!box->depth) {
    rowmap_use_unrecorded_pointer(section);
    return;
  }
  if (!has_table) {
    rows = rowmap_rows_without_table(box);
    if (!rows.count || !rowmap_copy_mapped(rows, direction))
      rowmap_check_absent(group->flags);
    rowmap_free(rows.at);
    return;
  }
  rowmap_consult_outer_table(box, direction == ROWMAP_TO);
  if (box->depth == 1) {
    rowmap_apply(direction == ROWMAP_TO ? ROWMAP_DO_UPDATE_TO
                                        : ROWMAP_DO_UPDATE_FROM,
                 box->begin[0], box->end[0] - box->begin[0]);
    return;
  }
  rows = rowmap_unrecorded_rows(box);
  rowmap_copy_unrecorded(section, rows, direction);
  rowmap_free(rows.at);
}
