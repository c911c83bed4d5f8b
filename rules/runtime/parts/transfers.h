/*===-- Transfers ---------------------------------------------------------===*/

ROWMAP_FN rowmap_int rowmap_touch(const void *job, rowmap_int first,
                                  rowmap_int end) {
  for (; first < end; ++first)
    ((const rowmap_buffer *)job)->start[first * ROWMAP_PAGE] = 0;
  return 0;
}

/** The buffer for a transfer of `size` bytes, which takes as long as `traffic`
 *  bytes would. It is allocated once, and pinned when twice its own size has to
 *  pass through it, which repays that. */
ROWMAP_FN const rowmap_buffer *rowmap_staging(rowmap_int size,
                                              rowmap_int traffic) {
  const int large = size > ROWMAP_SMALL;
  rowmap_buffer *buffer = &ROWMAP_STATE.buffers[large];
  const rowmap_int capacity = large ? ROWMAP_RING : ROWMAP_SMALL;
  if (!buffer->start) {
    buffer->start = ROWMAP_UNSET(char, capacity + ROWMAP_PAGE);
    buffer->start += -(size_t)buffer->start % ROWMAP_PAGE;
  }
  if (buffer->unpinned_traffic >= 2 * capacity)
    return buffer;
  buffer->unpinned_traffic += traffic;
  if (buffer->unpinned_traffic < 2 * capacity)
    return buffer;
  /* Most of the cost is in page faults, which the driver would take in turn. */
  rowmap_share(rowmap_touch, buffer, capacity / ROWMAP_PAGE, ROWMAP_PAGE);
  buffer->pinned = rowmap_pin(buffer->start, (size_t)capacity);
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

/** A transfer under way. Its bytes pass through the staging buffer as through a
 *  ring: the first thread copies, while all others gather or scatter pieces. */
typedef struct {
  rowmap_rows set;
  rowmap_int copy, size;
  int flags;
  const rowmap_buffer *staging;
  const void *first_thread;
  /** The bytes that threads have taken on, and those that have been copied. */
  rowmap_int taken, crossed;
  /** For each place in the ring, the end of the last piece that was done there.
   */
  rowmap_int done[ROWMAP_RING / ROWMAP_PIECE];
} rowmap_stream;

/** Does the next piece of `stream`. Returns 0 if that must wait for a copy, or
 *  if none is left. */
ROWMAP_FN int rowmap_do_piece(rowmap_stream *stream) {
  const rowmap_int limit = __atomic_load_n(&stream->crossed, __ATOMIC_ACQUIRE) +
                           (stream->flags & ROWMAP_TO ? ROWMAP_RING : 0);
  rowmap_int at = __atomic_load_n(&stream->taken, __ATOMIC_RELAXED);
  do
    if (at >= rowmap_min(limit, stream->size))
      return 0;
  while (!__atomic_compare_exchange_n(&stream->taken, &at, at + ROWMAP_PIECE, 1,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  rowmap_pack(stream->set, at, rowmap_min(ROWMAP_PIECE, stream->size - at),
              stream->staging->start + at % ROWMAP_RING, stream->flags);
  __atomic_store_n(&stream->done[at % ROWMAP_RING / ROWMAP_PIECE],
                   at + ROWMAP_PIECE, __ATOMIC_RELEASE);
  return 1;
}

/** Helps with the pieces of `stream` until those in [begin, end) are done. */
ROWMAP_FN void rowmap_await_pieces(rowmap_stream *stream, rowmap_int begin,
                                   rowmap_int end) {
  int turns = 0;
  for (begin = rowmap_max(begin, 0); begin < end; begin += ROWMAP_PIECE)
    while (__atomic_load_n(&stream->done[begin % ROWMAP_RING / ROWMAP_PIECE],
                           __ATOMIC_ACQUIRE) <= begin)
      if (!rowmap_do_piece(stream))
        rowmap_pause(&turns);
}

/** Makes the copies of `stream`. Nothing overlaps the first gathering or the
 *  last scattering, so the copies are smaller there. */
ROWMAP_FN void rowmap_cross(rowmap_stream *stream) {
  const int direction = stream->flags & (ROWMAP_TO | ROWMAP_FROM);
  rowmap_int at, size;
  for (at = 0; at < stream->size; at += size) {
    const rowmap_int place = at % ROWMAP_RING, left = stream->size - at;
    const rowmap_int host = (rowmap_int)stream->staging->start + place;
    const rowmap_int behind = direction == ROWMAP_TO ? 0 : ROWMAP_RING;
    size = direction == ROWMAP_TO ? at : left / 2 / ROWMAP_SMALL * ROWMAP_SMALL;
    size = rowmap_min(rowmap_max(size, ROWMAP_SMALL), ROWMAP_CHUNK);
    size = rowmap_min(size, rowmap_min(left, ROWMAP_RING - place));
    rowmap_await_pieces(stream, at - behind, at - behind + size);
    if (!stream->staging->pinned ||
        !rowmap_driver_copy(host, stream->copy + at, size, direction))
      rowmap_memcpy(host, stream->copy + at, size, direction);
    __atomic_store_n(&stream->crossed, at + size, __ATOMIC_RELEASE);
  }
}

ROWMAP_FN void rowmap_work_on_stream(void *job) {
  rowmap_stream *stream = (rowmap_stream *)job;
  int turns = 0;
  if (stream->first_thread == &rowmap_now)
    rowmap_cross(stream);
  while (__atomic_load_n(&stream->taken, __ATOMIC_RELAXED) < stream->size)
    if (rowmap_do_piece(stream))
      turns = 0;
    else
      rowmap_pause(&turns);
}

/** Copies between the rows of `set` and their packed form at `copy`. */
ROWMAP_FN void rowmap_transfer(rowmap_rows set, rowmap_int copy, int flags) {
  const rowmap_int last = set.count - 1;
  const rowmap_int size =
      last < 0 ? 0
               : rowmap_row_offset(&set, last) + rowmap_row_size(&set, last);
  const int compares = flags == (ROWMAP_FROM | ROWMAP_IF_CHANGED);
  const int threads = rowmap_threads(size);
  const rowmap_buffer *staging = NULL;
  rowmap_stream stream;
  if (!size)
    return;
  if (!set.extents && rowmap_set_end(&set) - set.at[0] == size)
    set = rowmap_set(set.at, 1, size);
  if (set.count > 1 || threads > 1 || compares ||
      ROWMAP_STATE.buffers[0].pinned)
    staging = rowmap_staging(size, size);
  if (!staging || (set.count == 1 && !staging->pinned && !compares)) {
    rowmap_memcpy(set.at[0], copy, size, flags & (ROWMAP_TO | ROWMAP_FROM));
    return;
  }
  __builtin_memset(&stream, 0, sizeof stream);
  stream.set = set;
  stream.copy = copy;
  stream.size = size;
  stream.flags = flags;
  stream.staging = staging;
  stream.first_thread = &rowmap_now;
  rowmap_in_team(rowmap_work_on_stream, &stream, threads);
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
  rowmap_free(zeros);
}
