/*===-- Transfers ---------------------------------------------------------===*/

/** The buffer for a transfer of `size` bytes. It is allocated once, and pinned
 *  when twice its own size has to pass through it, which repays that. */
ROWMAP_FN const rowmap_buffer *rowmap_staging(rowmap_int size) {
  const int large = size > ROWMAP_SMALL;
  const rowmap_int capacity = large ? 2 * ROWMAP_CHUNK : ROWMAP_SMALL;
  rowmap_buffer *buffer = &ROWMAP_STATE.buffers[large];
  rowmap_int at;
  if (!buffer->start) {
    buffer->start = ROWMAP_NEW(char, capacity + ROWMAP_PAGE);
    buffer->start += -(size_t)buffer->start % ROWMAP_PAGE;
  }
  buffer->unpinned_traffic += buffer->pinned ? 0 : size;
  if (buffer->unpinned_traffic < 2 * capacity)
    return buffer;
  /* Most of the cost is in page faults, which the driver would take in turn. */
  ROWMAP_TEAM(parallel for num_threads(rowmap_threads(capacity)))
  for (at = 0; at < capacity; at += ROWMAP_PAGE)
    buffer->start[at] = 0;
  buffer->pinned = rowmap_pin(buffer->start, (size_t)capacity);
  buffer->unpinned_traffic = 0;
  return buffer;
}

/** Copies from `host` to `buffer`, or with ROWMAP_FROM back. */
ROWMAP_FN void rowmap_copy_bytes(char *host, char *buffer, rowmap_int size,
                                 int direction) {
  if (direction & ROWMAP_TO)
    __builtin_memcpy(buffer, host, (size_t)size);
  else if (!(direction & ROWMAP_IF_CHANGED) ||
           __builtin_memcmp(host, buffer, (size_t)size) != 0)
    __builtin_memcpy(host, buffer, (size_t)size);
}

/** The last row of `set` that starts at or before `at` in its packed form. */
ROWMAP_FN rowmap_int rowmap_row_at(const rowmap_rows *set, rowmap_int at) {
  const rowmap_extent *extent = set->extents;
  rowmap_int left;
  if (!extent)
    return at / set->size;
  for (left = set->count; left > 1; left -= left / 2)
    extent += extent[left / 2].offset <= at ? left / 2 : 0;
  return extent - set->extents;
}

/** Gathers (ROWMAP_TO) or scatters (ROWMAP_FROM) the `size` bytes that start
 *  `at` bytes into the packed form of `set`. The processor can't foresee where
 *  the next rows are, so it is told. */
ROWMAP_FN void rowmap_pack(rowmap_rows set, rowmap_int at, rowmap_int size,
                           char *buffer, int direction) {
  rowmap_int index = rowmap_row_at(&set, at), offset;
  for (; index < set.count &&
         (offset = rowmap_row_offset(&set, index)) < at + size;
       ++index) {
    const rowmap_int begin = rowmap_max(offset, at);
    const rowmap_int end =
        rowmap_min(offset + rowmap_row_size(&set, index), at + size);
    const rowmap_int ahead = set.at[rowmap_min(index + 16, set.count - 1)];
    __builtin_prefetch(rowmap_pointer(ahead));
    if (end - begin > 64) {
      __builtin_prefetch(rowmap_pointer(ahead + 64));
      __builtin_prefetch(rowmap_pointer(ahead + 127));
    }
    if (begin < end)
      rowmap_copy_bytes(rowmap_pointer(set.at[index] + begin - offset),
                        buffer + (begin - at), end - begin, direction);
  }
}

/** Copies between the rows of `set` and their packed form at `copy`. While one
 *  thread copies a chunk, the others gather the next or scatter the last. */
ROWMAP_FN void rowmap_transfer(rowmap_rows set, rowmap_int copy, int flags) {
  const rowmap_int chunk = ROWMAP_CHUNK, last = set.count - 1;
  const rowmap_int size =
      last < 0 ? 0
               : rowmap_row_offset(&set, last) + rowmap_row_size(&set, last);
  const int direction = flags & (ROWMAP_TO | ROWMAP_FROM);
  const int compares = flags == (ROWMAP_FROM | ROWMAP_IF_CHANGED);
  const int threads = rowmap_threads(size);
  const rowmap_buffer *staging = NULL;
  if (!size)
    return;
  if (!set.extents && rowmap_set_end(&set) - set.at[0] == size)
    set = rowmap_set(set.at, 1, size);
  if (set.count > 1 || threads > 1 || compares)
    staging = rowmap_staging(size);
  if (!staging || (set.count == 1 && !staging->pinned && !compares)) {
    rowmap_memcpy(set.at[0], copy, size, direction);
    return;
  }
  ROWMAP_TEAM(parallel num_threads(threads)) {
    rowmap_int sent = direction == ROWMAP_TO ? -chunk : 0;
    rowmap_int packed = -chunk - sent, at;
    for (; sent < size || packed < size; sent += chunk, packed += chunk) {
      const rowmap_int end = rowmap_min(packed + chunk, size);
      if (ROWMAP_IS_FIRST_THREAD && sent >= 0 && sent < size) {
        rowmap_int half = (rowmap_int)staging->start + sent % (2 * chunk);
        rowmap_int bytes = rowmap_min(chunk, size - sent);
        if (!staging->pinned ||
            !rowmap_driver_copy(half, copy + sent, bytes, direction))
          rowmap_memcpy(half, copy + sent, bytes, direction);
      }
  ROWMAP_TEAM(for schedule(dynamic))
  for (at = rowmap_max(packed, 0); at < end; at += ROWMAP_PIECE) {
    void *piece = staging->start + at % (2 * chunk);
    rowmap_int bytes = rowmap_min(ROWMAP_PIECE, end - at);
    rowmap_pack(set, at, bytes, (char *)piece, flags);
  }
    }
  }
}

/** The same for one range of host memory. */
ROWMAP_FN void rowmap_transfer_range(const void *host, rowmap_int copy,
                                     rowmap_int size, int direction) {
  rowmap_int address = (rowmap_int)host;
  rowmap_transfer(rowmap_set(&address, 1, size), copy, direction);
}

/** Sets `size` bytes of the device's memory to zero. */
ROWMAP_FN void rowmap_clear_range(rowmap_int copy, rowmap_int size) {
  char *zeros = ROWMAP_NEW(char, ROWMAP_SMALL);
  rowmap_int at;
  for (at = 0; at < size; at += ROWMAP_SMALL)
    rowmap_memcpy((rowmap_int)zeros, copy + at,
                  rowmap_min(ROWMAP_SMALL, size - at), ROWMAP_TO);
  free(zeros);
}
