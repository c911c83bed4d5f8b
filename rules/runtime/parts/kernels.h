/*===-- A kernel that gathers and scatters on the device ------------------===*/

/* Only with ROWMAP_KERNELS. A kernel here would break files that are built for
 * no device, and those that have a `requires` directive after this header. */
#ifdef ROWMAP_KERNELS

/** What each thread of the kernel does. It is a macro, since the device has no
 *  function of this header. */
#define ROWMAP_COPY_SPAN(block, span, to)                                      \
  {                                                                            \
    char *packed = (block) + (span).offset, *place = (char *)(span).copy;      \
    rowmap_int at;                                                             \
    for (at = 0; at < (span).size; ++at)                                       \
      ((to) ? place : packed)[at] = ((to) ? packed : place)[at];               \
  }

/* GCC's launch takes longer with each team, and LLVM's CPU device warns. */
#ifdef __clang__
#define ROWMAP_FEW(teams)
#else
#define ROWMAP_FEW(teams) num_teams(teams)
#endif

/** Copies `count` `spans` from or to `block`; all on the device. */
/* NOLINTBEGIN(performance-no-int-to-ptr) */
ROWMAP_FN void rowmap_launch(rowmap_int spans, rowmap_int count, char *block,
                             int to) {
  const rowmap_span *list = (const rowmap_span *)spans;
  const int device = ROWMAP_DEVICE, width = 128;
  const int teams = (int)rowmap_min((count + width - 1) / width, 64);
  rowmap_int i;
  (void)device, (void)teams;
#ifdef _OPENMP
  if (rowmap_now.section->model == ROWMAP_OPENMP) {
#pragma omp target teams distribute parallel for simd ROWMAP_FEW(teams)        \
    is_device_ptr(list, block) device(device)
    for (i = 0; i < count; ++i)
      ROWMAP_COPY_SPAN(block, list[i], to)
  }
#endif
#ifdef _OPENACC
  if (rowmap_now.section->model == ROWMAP_OPENACC) {
#pragma acc parallel loop gang vector num_gangs(teams) deviceptr(list, block)
    for (i = 0; i < count; ++i)
      ROWMAP_COPY_SPAN(block, list[i], to)
  }
#endif
}
/* NOLINTEND(performance-no-int-to-ptr) */

/** Copies `spans` from or to `buffer`, in which they lie without gaps. Returns
 *  whether it did. */
ROWMAP_FN int rowmap_kernel_copy_spans(const rowmap_span *spans,
                                       rowmap_int count, char *buffer,
                                       int direction) {
  const rowmap_int size = spans[count - 1].offset + spans[count - 1].size;
  const rowmap_int share = 64; /* the bytes of one thread */
  rowmap_span *list = NULL, part;
  rowmap_int parts = 0, list_size, copy, i;
  for (i = 0; i < count; ++i)
    for (part = spans[i]; part.offset < spans[i].offset + spans[i].size;
         part.offset += share, part.copy += share) {
      part.size =
          rowmap_min(share, spans[i].offset + spans[i].size - part.offset);
      ROWMAP_APPEND(rowmap_span, list, parts, part);
    }
  list_size = parts * (rowmap_int)sizeof *list;
  copy = (rowmap_int)rowmap_now.backend->allocate((size_t)(list_size + size));
  if (copy) {
    rowmap_memcpy((rowmap_int)list, copy, list_size, ROWMAP_TO);
    if (direction == ROWMAP_TO)
      rowmap_memcpy((rowmap_int)buffer, copy + list_size, size, ROWMAP_TO);
    rowmap_launch(copy, parts, rowmap_pointer(copy + list_size),
                  direction == ROWMAP_TO);
    if (direction == ROWMAP_FROM)
      rowmap_memcpy((rowmap_int)buffer, copy + list_size, size, ROWMAP_FROM);
    rowmap_now.backend->deallocate(rowmap_pointer(copy));
  }
  rowmap_free(list);
  return copy != 0;
}
#else
#define rowmap_kernel_copy_spans(spans, count, buffer, direction) 0
#endif
