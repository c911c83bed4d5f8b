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

/** Copies `pieces`, and frees them. */
ROWMAP_FN void rowmap_move(rowmap_pieces *pieces, int direction) {
  const rowmap_piece *items = pieces->items;
  rowmap_rows run = {NULL, 0, 0, NULL};
  rowmap_int first, end, i;
  if (!pieces->count)
    return;
  rowmap_order(pieces->items, pieces->count, sizeof *items);
  run.at = ROWMAP_NEW(rowmap_int, pieces->count);
  run.extents = ROWMAP_NEW(rowmap_extent, pieces->count);
  for (first = 0; first < pieces->count; first = end) {
    end = rowmap_run_end(pieces, first);
    run.count = end - first;
    for (i = first; i < end; ++i) {
      run.at[i - first] = items[i].host;
      run.extents[i - first].size = items[i].size;
      run.extents[i - first].offset = items[i].copy - items[first].copy;
    }
    rowmap_transfer(run, items[first].copy, direction);
  }
  rowmap_free_set(run);
  free(pieces->items);
}
