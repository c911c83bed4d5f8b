/*===-- The slots of a record's tables ------------------------------------===*/

/* The device's tables hold the device addresses of the rows. A record keeps
 * both sides' slots as it last saw them, and so can tell who has changed one.
 */

/** Whether all that `inner` names below the outermost table is in `outer`. */
ROWMAP_FN int rowmap_encloses(const rowmap_box *outer,
                              const rowmap_box *inner) {
  int k;
  for (k = 1; k < rowmap_min(inner->depth, outer->depth) &&
              inner->begin[k] < inner->end[k];
       ++k)
    if (inner->begin[k] < outer->begin[k] || inner->end[k] > outer->end[k])
      return 0;
  return inner->depth <= outer->depth || inner->begin[k] == inner->end[k];
}

/** Sets `part` to what `box` names of `record`. Returns 0 if they are apart. */
ROWMAP_FN int rowmap_clip(const rowmap_record *record, const rowmap_box *box,
                          rowmap_box *part) {
  int k, meet = 1;
  *part = record->box;
  for (k = 0; k < part->depth; ++k) {
    int named = part->begin[k] < part->end[k] && box->begin[k] < box->end[k];
    part->begin[k] = rowmap_max(part->begin[k], box->begin[k]);
    part->end[k] =
        rowmap_max(part->begin[k], rowmap_min(part->end[k], box->end[k]));
    meet &= !named || part->begin[k] < part->end[k];
  }
  return meet;
}

/** The number of slots in each table of `level`. */
ROWMAP_FN rowmap_int rowmap_width(const rowmap_level *level) {
  return level->size / ROWMAP_SLOT;
}

ROWMAP_FN rowmap_place rowmap_table_place(const rowmap_level *level,
                                          rowmap_int index) {
  rowmap_int near = level->own && !level->loans ? index : 0;
  return rowmap_locate(level, level->tables.at[index], &near);
}

/** The tables of `level` from slot `first` on. */
typedef struct {
  rowmap_level *level;
  rowmap_int first;
} rowmap_slots;

/** Reads the host's slots [first, end) of those, and works out the device's.
 *  Returns whether one points to no row of the next level. */
ROWMAP_FN rowmap_int rowmap_translate(const void *job, rowmap_int first,
                                      rowmap_int end) {
  const rowmap_slots *slots = (const rowmap_slots *)job;
  const rowmap_level *level = slots->level, *rows = level + 1;
  rowmap_int near = 0, i;
  first += slots->first;
  end += slots->first;
  rowmap_pack(level->tables, first * ROWMAP_SLOT, (end - first) * ROWMAP_SLOT,
              (char *)(level->on_host + first), ROWMAP_TO);
  for (i = first; i < end; ++i) {
    const rowmap_int host = level->on_host[i] + rows->offset;
    rowmap_place row;
    level->on_device[i] = level->on_host[i];
    if (!level->on_host[i] || !rows->size)
      continue;
    row = rowmap_locate(rows, host, &near);
    if (!row.copy || (row.size < rows->size &&
                      rowmap_locate(rows, host + rows->size - 1, &near).copy !=
                          row.copy + rows->size - 1))
      return 1;
    level->on_device[i] = row.copy - rows->offset;
  }
  return 0;
}

/** The same for the tables [first, end) of `level`, but it stops instead. */
ROWMAP_FN void rowmap_read_slots(rowmap_level *level, rowmap_int first,
                                 rowmap_int end) {
  const rowmap_level *rows = level + 1;
  rowmap_slots slots;
  slots.level = level;
  slots.first = first * rowmap_width(level);
  if (rowmap_share(rowmap_translate, &slots,
                   (end - first) * rowmap_width(level), ROWMAP_SLOT))
    rowmap_fail("a row of", rows->size,
                "bytes was re-pointed, while its table was mapped, to memory "
                "that was not entered with it; exit the table before that, "
                "and enter it again afterwards");
}

/** Copies between the device's tables [first, end) of `level` and `slots`,
 *  which starts with the first of them. */
ROWMAP_FN void rowmap_move_slots(const rowmap_level *level, rowmap_int first,
                                 rowmap_int end, rowmap_int *slots,
                                 int direction) {
  const rowmap_int run = level->loans ? 1 : end - first;
  for (; first < end; first += run, slots += run * rowmap_width(level))
    rowmap_transfer_range(slots, rowmap_table_place(level, first).copy,
                          run * level->size, direction);
}

/** Notes which slots of `level` the device has attached already, to rows that
 *  were there before the record. The record's end leaves those attached. */
ROWMAP_FN void rowmap_note_attached(rowmap_level *level) {
  const rowmap_level *rows = level + 1;
  const rowmap_int count = level->tables.count * rowmap_width(level);
  rowmap_int near = 0, i;
  level->before = ROWMAP_NEW(rowmap_int, count);
  rowmap_move_slots(level, 0, level->tables.count, level->before, ROWMAP_FROM);
  for (i = 0; rows->own && i < count; ++i)
    if (rowmap_locate(rows, level->on_host[i] + rows->offset, &near).pool ==
        rows->own)
      level->before[i] = 0;
}

/** Points the device's tables of `record` at its rows. */
ROWMAP_FN void rowmap_attach(rowmap_record *record) {
  int k;
  for (k = 0; k < record->box.depth - 1; ++k) {
    rowmap_level *level = &record->levels[k];
    const rowmap_int count = level->tables.count;
    /* Tables that were there keep their slots, if there are no rows for them.
     */
    if (!count || (level->loans && !level[1].size))
      continue;
    level->on_host = ROWMAP_UNSET(rowmap_int, count * rowmap_width(level));
    level->on_device = ROWMAP_UNSET(rowmap_int, count * rowmap_width(level));
    rowmap_read_slots(level, 0, count);
    if (level->loans && level[1].loans && (k || record->table_was_present))
      rowmap_note_attached(level);
    rowmap_move_slots(level, 0, count, level->on_device, ROWMAP_TO);
  }
}

/** Gives the host's pointers back to those tables of `level` that the user has
 *  mapped, and so may copy back after the record's end. */
ROWMAP_FN void rowmap_detach(rowmap_level *level) {
  const rowmap_int width = rowmap_width(level);
  rowmap_int i, j;
  for (i = 0; level->on_host && level->loans && i < level->tables.count; ++i) {
    const rowmap_place table = rowmap_table_place(level, i);
    int changed = 0;
    if (table.pool || !rowmap_is_present(table.host))
      continue;
    for (j = i * width; j < (i + 1) * width; ++j)
      if ((!level->before || level->before[j] != level->on_device[j]) &&
          !rowmap_is_linked(table.host + (j - i * width) * ROWMAP_SLOT)) {
        changed |= level->on_device[j] != level->on_host[j];
        level->on_device[j] = level->on_host[j];
      }
    if (changed)
      rowmap_move_slots(level, i, i + 1, level->on_device + i * width,
                        ROWMAP_TO);
  }
}

/** Stops if the device's slots of `level` aren't as they were written, in the
 *  tables that `named` has parts of. */
ROWMAP_FN void rowmap_check_device_slots(const rowmap_level *level,
                                         rowmap_rows named) {
  const rowmap_int first = rowmap_find(&level->tables, named.at[0], 0);
  const rowmap_int end =
      rowmap_find(&level->tables, named.at[named.count - 1], first) + 1;
  const rowmap_int skip =
      named.count > 1 ? 0 : named.at[0] - level->tables.at[first];
  const rowmap_int size =
      named.count > 1 ? (end - first) * level->size : named.size;
  rowmap_int *slots = ROWMAP_UNSET(rowmap_int, size / ROWMAP_SLOT);
  if (named.count > 1)
    rowmap_move_slots(level, first, end, slots, ROWMAP_FROM);
  else
    rowmap_transfer_range(slots, rowmap_table_place(level, first).copy + skip,
                          size, ROWMAP_FROM);
  if (rowmap_differ(
          slots, (char *)level->on_device + first * level->size + skip, size))
    rowmap_stop(
        "a kernel, or a directive that names only the table, has "
        "changed the row pointers on the device; move the elements "
        "instead, or keep the order of the rows in an array of indices");
  rowmap_free(slots);
}

/** Makes the device's slots follow the host's, as after pivoting, in each table
 *  of `record` that `box` names a changed slot of. If data `will_move`, it also
 *  makes sure that only the host has changed any. */
ROWMAP_FN void rowmap_follow_host(rowmap_record *record, const rowmap_box *box,
                                  int will_move) {
  rowmap_box part;
  int k;
  rowmap_clip(record, box, &part);
  for (k = 0; k < part.depth - 1 && record->levels[k].on_host; ++k) {
    rowmap_level *level = &record->levels[k];
    const rowmap_rows named = rowmap_named_rows(&part, k);
    rowmap_int index = 0, i;
    if (will_move && named.count && level[1].size)
      rowmap_check_device_slots(level, named);
    for (i = 0; i < named.count; ++i) {
      const char *seen;
      index = rowmap_find(&level->tables, named.at[i], index);
      if (named.at[i] + named.size > level->tables.at[index] + level->size)
        rowmap_stop("an inner table was moved while it was mapped");
      seen = (char *)level->on_host + index * level->size +
             (named.at[i] - level->tables.at[index]);
      if (!rowmap_differ(rowmap_pointer(named.at[i]), seen, named.size))
        continue;
      record->rearranged = 1;
      rowmap_read_slots(level, index, index + 1);
      rowmap_move_slots(level, index, index + 1,
                        level->on_device + index * rowmap_width(level),
                        ROWMAP_TO);
    }
    rowmap_free(named.at);
  }
}
