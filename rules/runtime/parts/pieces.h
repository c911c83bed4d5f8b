/*===-- Pieces: copies of many ranges that may lie anywhere ---------------===*/

typedef struct {
  rowmap_int copy, host, size;
  /** The bytes before `copy` that belong to no row of `pool`. */
  rowmap_int padding;
  const rowmap_pool *pool;
} rowmap_piece;

typedef struct {
  rowmap_piece *items;
  rowmap_int count, near;
} rowmap_pieces;

/** Adds `place` to `pieces`. Its bytes come from or go to `host`. */
ROWMAP_FN void rowmap_add_piece(rowmap_pieces *pieces, rowmap_place place,
                                rowmap_int host) {
  rowmap_piece piece;
  piece.copy = place.copy;
  piece.host = host;
  piece.size = place.size;
  piece.padding = 0;
  piece.pool = place.pool;
  if (place.pool && place.pool->rows.extents) {
    const rowmap_rows *set = &place.pool->rows;
    pieces->near = rowmap_find(set, place.host, pieces->near);
    if (set->at[pieces->near] == place.host)
      piece.padding = set->extents[pieces->near].padding;
  }
  ROWMAP_APPEND(rowmap_piece, pieces->items, pieces->count, piece);
}

/** The end of the pieces from `first` on that are one range on the device. */
ROWMAP_FN rowmap_int rowmap_run_end(const rowmap_pieces *pieces,
                                    rowmap_int first) {
  const rowmap_piece *items = pieces->items;
  rowmap_int end = first + 1;
  while (end < pieces->count && items[end].pool &&
         items[end].pool == items[first].pool &&
         items[end].copy - items[end].padding ==
             items[end - 1].copy + items[end - 1].size)
    ++end;
  return end;
}

/** Adds the pieces [first, end), which are one range on the device, to `set`,
 *  from `offset` on in its packed form. Returns that range. */
ROWMAP_FN rowmap_span rowmap_add_run(rowmap_rows *set,
                                     const rowmap_piece *first,
                                     const rowmap_piece *end,
                                     rowmap_int offset) {
  rowmap_span span;
  span.copy = first->copy;
  span.offset = offset;
  span.size = end[-1].copy + end[-1].size - span.copy;
  for (; first < end; ++first, ++set->count) {
    set->at[set->count] = first->host;
    set->extents[set->count].size = first->size;
    set->extents[set->count].offset = offset + first->copy - span.copy;
  }
  return span;
}

/** Short ranges that wait to cross together, through the small buffer. */
typedef struct {
  rowmap_rows set;
  rowmap_span *spans;
  rowmap_int count, size;
} rowmap_batch;

ROWMAP_FN void rowmap_flush(rowmap_batch *batch, int flags) {
  const int direction = flags & (ROWMAP_TO | ROWMAP_FROM);
  const rowmap_int count = batch->count, few = 4;
  const rowmap_span *spans = batch->spans;
  const rowmap_buffer *staging;
  rowmap_int i;
  int is_done;
  if (!count)
    return;
  staging = rowmap_staging(batch->size, count * ROWMAP_SHORT);
  if (direction == ROWMAP_TO)
    rowmap_pack(batch->set, 0, batch->size, staging->start, flags);
  is_done = (staging->pinned && rowmap_driver_copy_spans(
                                    spans, count, staging->start, direction)) ||
            (count > few &&
             rowmap_kernel_copy_spans(spans, count, staging->start, direction));
  for (i = 0; !is_done && i < count; ++i)
    rowmap_memcpy((rowmap_int)staging->start + spans[i].offset, spans[i].copy,
                  spans[i].size, direction);
  if (direction == ROWMAP_FROM)
    rowmap_pack(batch->set, 0, batch->size, staging->start, flags);
  batch->count = batch->set.count = batch->size = 0;
}

/** Copies `pieces`, and frees them. */
ROWMAP_FN void rowmap_move(rowmap_pieces *pieces, int flags) {
  const rowmap_piece *items = pieces->items;
  rowmap_batch batch = {{NULL, 0, 0, NULL}, NULL, 0, 0};
  rowmap_int first, end;
  if (!pieces->count)
    return;
  rowmap_order(pieces->items, pieces->count, sizeof *items);
  batch.set.at = ROWMAP_UNSET(rowmap_int, pieces->count);
  batch.set.extents = ROWMAP_UNSET(rowmap_extent, pieces->count);
  for (first = 0; first < pieces->count; first = end) {
    rowmap_rows run;
    rowmap_span span;
    end = rowmap_run_end(pieces, first);
    span.size = items[end - 1].copy + items[end - 1].size - items[first].copy;
    if (span.size >= ROWMAP_SHORT) {
      run = rowmap_subset(batch.set, batch.set.count, batch.set.count);
      span = rowmap_add_run(&run, items + first, items + end, 0);
      rowmap_transfer(run, span.copy, flags);
      continue;
    }
    if (batch.size + span.size > ROWMAP_SMALL)
      rowmap_flush(&batch, flags);
    span = rowmap_add_run(&batch.set, items + first, items + end, batch.size);
    ROWMAP_APPEND(rowmap_span, batch.spans, batch.count, span);
    batch.size += span.size;
  }
  rowmap_flush(&batch, flags);
  rowmap_free_set(batch.set);
  rowmap_free(batch.spans);
  rowmap_free(pieces->items);
}

/** Copies `rows`, which are one range on the device at `copy`. If that is
 * short, they join `batch`, whose rows have their size and may lie before them.
 */
ROWMAP_FN void rowmap_move_rows(rowmap_batch *batch, rowmap_rows rows,
                                rowmap_int copy, int direction) {
  rowmap_span span;
  rowmap_int i;
  span.copy = copy;
  span.size = rows.count * rows.size;
  if (!span.size || span.size >= ROWMAP_SHORT) {
    rowmap_transfer(rows, copy, direction);
    return;
  }
  if (batch->size + span.size > ROWMAP_SMALL)
    rowmap_flush(batch, direction);
  for (i = 0; i < rows.count; ++i)
    batch->set.at[batch->set.count++] = rows.at[i];
  span.offset = batch->size;
  ROWMAP_APPEND(rowmap_span, batch->spans, batch->count, span);
  batch->size += span.size;
}
