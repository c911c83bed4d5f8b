/*===-- Records -----------------------------------------------------------===*/

/** Which of the rows that a section names are copied. */
typedef enum {
  ROWMAP_ALL_ROWS,
  /** Those that came to the device with the record. */
  ROWMAP_NEW_ROWS,
  /** Those in pools that no record holds any longer. */
  ROWMAP_LEAVING_ROWS
} rowmap_choice;

ROWMAP_FN int rowmap_is_chosen(const rowmap_level *level, rowmap_place row,
                               rowmap_choice choice) {
  const rowmap_pool *pool = row.pool;
  if (choice == ROWMAP_ALL_ROWS || !pool)
    return choice == ROWMAP_ALL_ROWS;
  if (choice == ROWMAP_NEW_ROWS)
    return pool == level->own;
  return rowmap_holds(pool, rowmap_find(&pool->rows, row.host, 0)) <= 0;
}

/** Copies the chosen rows among those that `box` names of `record`. */
ROWMAP_FN void rowmap_copy(const rowmap_record *record, const rowmap_box *box,
                           int direction, rowmap_choice choice) {
  const rowmap_level *level = &record->levels[record->box.depth - 1];
  rowmap_place start = {0, 0, 0, NULL};
  rowmap_batch batch = {{NULL, 0, 0, NULL}, NULL, 0, 0};
  rowmap_rows named, run;
  rowmap_box part;
  rowmap_int near = 0, i;
  rowmap_clip(record, box, &part);
  if (level->own && !level->own->holds && !level->loans &&
      !record->rearranged && part.begin[0] == record->node.begin &&
      part.end[0] == record->node.end && rowmap_encloses(&part, &record->box)) {
    rowmap_transfer(level->own->rows, level->own->block, direction);
    return;
  }
  named = rowmap_named_rows(&part, part.depth - 1);
  run = batch.set = rowmap_set(named.at, 0, named.size);
  for (i = 0; i < named.count; ++i) {
    const rowmap_place row = rowmap_locate(level, named.at[i], &near);
    if (!rowmap_is_chosen(level, row, choice))
      continue;
    if (rowmap_has_links(row.host, row.host + named.size))
      rowmap_stop("its rows hold objects that were entered with what they "
                  "point to; name those objects here, not the table");
    if (!row.pool || row.pool != start.pool ||
        row.copy != start.copy + run.count * run.size) {
      rowmap_move_rows(&batch, run, start.copy, direction);
      run = rowmap_set(named.at + i, 0, named.size);
      start = row;
    }
    run.at[run.count++] = row.host;
  }
  rowmap_move_rows(&batch, run, start.copy, direction);
  rowmap_flush(&batch, direction);
  rowmap_free(batch.spans);
  rowmap_free(named.at);
}

/** Makes `hull` the least box that holds it and `box`. */
ROWMAP_FN void rowmap_widen(rowmap_box *hull, const rowmap_box *box) {
  int k;
  for (k = 0; k < ROWMAP_MAX_DEPTH && box->begin[k] < box->end[k]; ++k) {
    const int is_empty = hull->begin[k] == hull->end[k];
    hull->begin[k] =
        is_empty ? box->begin[k] : rowmap_min(hull->begin[k], box->begin[k]);
    hull->end[k] =
        is_empty ? box->end[k] : rowmap_max(hull->end[k], box->end[k]);
  }
}

/** Ends a record. What the `count` boxes of `fetches` name of it is copied
 *  back, except for the rows that something else keeps on the device. */
ROWMAP_FN void rowmap_end_record(rowmap_record *record,
                                 const rowmap_box *fetches, rowmap_int count,
                                 int flags) {
  const int last = record->box.depth - 1;
  rowmap_list shrinking = {NULL, 0};
  rowmap_int i;
  int k;
  for (k = !record->owns_table && !record->table_was_present; k < last; ++k)
    rowmap_detach(&record->levels[k]);
  for (k = 1; k <= last; ++k) {
    rowmap_level *level = &record->levels[k];
    rowmap_rows fetched = {NULL, 0, 0, NULL};
    rowmap_box part;
    rowmap_drop_level(level, &shrinking);
    for (i = 0; k == last && i < count; ++i)
      rowmap_copy(record, &fetches[i], ROWMAP_FROM, ROWMAP_LEAVING_ROWS);
    if (k == last && count && level->loans) {
      rowmap_box hull = fetches[0];
      for (i = 1; i < count; ++i)
        rowmap_widen(&hull, &fetches[i]);
      if (rowmap_clip(record, &hull, &part))
        fetched = rowmap_named_rows(&part, last);
    }
    rowmap_return_loans(level, &fetched, rowmap_drop_action(flags));
    rowmap_free(fetched.at);
  }
  rowmap_shrink_all(shrinking);
  for (k = 0; k <= last; ++k) {
    rowmap_free(record->levels[k].loans);
    rowmap_free(record->levels[k].tables.at);
    rowmap_free(record->levels[k].on_host);
    rowmap_free(record->levels[k].on_device);
    rowmap_free(record->levels[k].before);
  }
  ROWMAP_STATE.records = rowmap_erase(ROWMAP_STATE.records, &record->node);
  --ROWMAP_STATE.record_count;
  rowmap_free(record);
}

ROWMAP_FN __attribute__((__noreturn__)) void
rowmap_stop_for_release(rowmap_source source) {
  rowmap_complain(source);
  fputs("it was entered here with what it points to, and then released by a "
        "directive that rowmap has not rewritten; run rowmap on all of the "
        "program's files together\n",
        stderr);
  abort();
}

/** Whether a directive has released the ordinary mapping that `pool` is. */
ROWMAP_FN int rowmap_is_lost(const rowmap_pool *pool) {
  return pool && pool->is_mapping && !rowmap_is_present(pool->node.begin);
}

/** Stops if an object in [begin, end) has left the device. */
ROWMAP_FN void rowmap_check_objects(rowmap_int begin, rowmap_int end) {
  const rowmap_list found =
      rowmap_overlapping(ROWMAP_STATE.objects, begin, end);
  rowmap_int i;
  for (i = 0; i < found.count; ++i) {
    const rowmap_object *object = (rowmap_object *)found.items[i];
    if (!rowmap_is_present(object->node.begin) ||
        rowmap_is_lost(object->targets.own))
      rowmap_stop_for_release(object->source);
  }
  rowmap_list_free(found);
}

/** Ends the records in [begin, end) whose table has left the device, and
 *  returns whether there were any. Unless that `is_expected`, only a table that
 *  the caller of rowmap_enter maps may leave so. */
ROWMAP_FN int rowmap_prune(rowmap_int begin, rowmap_int end, int is_expected) {
  rowmap_list found = rowmap_overlapping(ROWMAP_STATE.records, begin, end);
  rowmap_int i;
  int pruned = 0;
  rowmap_check_objects(begin, end);
  for (i = 0; i < found.count; ++i) {
    rowmap_record *record = (rowmap_record *)found.items[i];
    const rowmap_pool *rows = record->levels[record->box.depth - 1].own;
    if (rowmap_is_present(record->node.begin)) {
      if (rowmap_is_lost(rows))
        rowmap_stop_for_release(record->source);
      continue;
    }
    if (record->owns_table && !is_expected)
      rowmap_stop_for_release(record->source);
    rowmap_end_record(record, NULL, 0, ROWMAP_RELEASE);
    pruned = 1;
  }
  rowmap_list_free(found);
  return pruned;
}

/** Whether a pool that is still in use may have a row of `set`. */
ROWMAP_FN int rowmap_is_shared(const rowmap_rows *set) {
  rowmap_list pools =
      rowmap_overlapping(ROWMAP_STATE.pools, set->at[0], rowmap_set_end(set));
  rowmap_int i;
  int shared = 0, pruned = 0;
  for (i = 0; i < pools.count && !pruned; ++i) {
    const rowmap_pool *pool = (rowmap_pool *)pools.items[i];
    if (!rowmap_intersect(*set, pool->rows))
      continue;
    shared = 1;
    if (pool->owner)
      pruned = rowmap_prune(pool->owner->node.begin, pool->owner->node.end, 0);
    else if (!pool->is_owned)
      pruned = rowmap_prune(0, ROWMAP_HUGE, 0);
  }
  rowmap_list_free(pools);
  return pruned ? rowmap_is_shared(set) : shared;
}

/** Gives each row at level `k` a device copy: the one it has, or a new one. */
ROWMAP_FN void rowmap_place_rows(rowmap_record *record, int k) {
  rowmap_rows set = rowmap_named_rows(&record->box, k);
  rowmap_level *level = &record->levels[k];
  level->offset = record->box.begin[k];
  level->size = set.size;
  if (k < record->box.depth - 1)
    level->tables = rowmap_named_rows(&record->box, k);
  rowmap_place_set(level, set, record, set.count && rowmap_is_shared(&set));
}

/** Makes a record, with no references yet, of `box` in the slots [begin, end).
 *  The rows get their places and the tables their pointers; no data moves. */
ROWMAP_FN rowmap_record *rowmap_new_record(const rowmap_box *box,
                                           rowmap_int begin, rowmap_int end) {
  const rowmap_section *section = rowmap_now.section;
  rowmap_list others = rowmap_overlapping(ROWMAP_STATE.records, begin, end);
  rowmap_record *record = ROWMAP_NEW(rowmap_record, 1);
  rowmap_level *table = &record->levels[0];
  int k;
  record->box = *box;
  record->node.begin = record->box.begin[0] = begin;
  record->node.end = record->box.end[0] = end;
  record->mapping_begin = box->begin[0];
  record->mapping_end = box->end[0];
  record->table = section->table;
  record->table_was_present = section->table_was_present;
  record->source = rowmap_here();
  record->serial = ++ROWMAP_STATE.serial;
  ROWMAP_STATE.records = rowmap_insert(ROWMAP_STATE.records, &record->node);
  ++ROWMAP_STATE.record_count;

  table->tables = rowmap_named_rows(&record->box, 0);
  table->size = end - begin;
  table->loans = ROWMAP_NEW(rowmap_place, table->loan_count = 1);
  table->loans->host = begin;
  table->loans->size = end - begin;
  table->loans->copy = rowmap_device_address(begin);
  for (k = 1; k < box->depth; ++k)
    rowmap_place_rows(record, k);
  if (others.count && record->levels[1].own)
    rowmap_fail("cannot map", record->levels[1].size,
                "bytes of a row while another part of it is mapped");
  rowmap_list_free(others);
  rowmap_attach(record);
  return record;
}

/** Tells the runtime where the rows of `record` are. */
ROWMAP_FN void rowmap_publish_record(rowmap_record *record) {
  int k;
  for (k = 1; k < record->box.depth; ++k)
    rowmap_publish_level(&record->levels[k]);
}

/** The oldest record at `slot` that encloses `box`, or null. A slot has several
 *  records only where the rows of its inner table were entered one by one. */
ROWMAP_FN rowmap_record *rowmap_encloser(const rowmap_box *box,
                                         rowmap_int slot) {
  rowmap_list found = rowmap_overlapping(ROWMAP_STATE.records, slot, slot + 1);
  rowmap_record *oldest = NULL;
  rowmap_int i;
  for (i = 0; i < found.count; ++i) {
    rowmap_record *record = (rowmap_record *)found.items[i];
    if (rowmap_encloses(&record->box, box) &&
        (!oldest || record->serial < oldest->serial))
      oldest = record;
  }
  rowmap_list_free(found);
  return oldest;
}

/** The records that `box` refers to: at each slot the one that encloses it, or
 *  if there is none, all that it meets. A bare pointer refers to its table's.
 */
ROWMAP_FN rowmap_list rowmap_records_of(const rowmap_box *box) {
  const rowmap_int table = rowmap_now.section->table;
  const int is_bare = box->end[0] == ROWMAP_HUGE;
  rowmap_list found =
      rowmap_overlapping(ROWMAP_STATE.records, box->begin[0], box->end[0]);
  rowmap_int kept = 0, i;
  for (i = 0; i < found.count; ++i) {
    rowmap_record *record = (rowmap_record *)found.items[i], *encloser;
    rowmap_box part;
    if (is_bare && record->table != table &&
        (table < record->node.begin || table >= record->node.end))
      continue;
    encloser =
        rowmap_encloser(box, rowmap_max(record->node.begin, box->begin[0]));
    if (encloser ? encloser == record
                 : found.count == 1 || rowmap_clip(record, box, &part))
      found.items[kept++] = &record->node;
  }
  found.count = kept;
  return found;
}
