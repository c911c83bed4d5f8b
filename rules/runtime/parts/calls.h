/*===-- The calls that the macros make ------------------------------------===*/

/** What this thread has gathered for the directive that it is at. */
static __thread struct {
  rowmap_section *items;
  rowmap_int item_count, *lengths, length_count;
} rowmap_pending __attribute__((__unused__));

ROWMAP_FN void rowmap_add_length(rowmap_int length) {
  ROWMAP_APPEND(rowmap_int, rowmap_pending.lengths, rowmap_pending.length_count,
                length);
}

/** Returns `section` with one more dimension, of elements of `size` bytes. */
ROWMAP_FN rowmap_section rowmap_add_level(rowmap_section section,
                                          rowmap_int lower, rowmap_int length,
                                          rowmap_int size) {
  const int k = section.depth;
  if (length == ROWMAP_WHOLE_LENGTH)
    return section;
  if (k && section.length[k - 1] != ROWMAP_ENTERED) {
    section.lower[k - 1] *= section.element_size / ROWMAP_SLOT;
    section.length[k - 1] *= section.element_size / ROWMAP_SLOT;
  }
  if (length == ROWMAP_JAGGED_LENGTH) {
    section.lengths = rowmap_pending.lengths;
    rowmap_pending.lengths = NULL;
    rowmap_pending.length_count = 0;
    length = ROWMAP_ENTERED;
  }
  section.lower[k] = lower;
  section.length[k] = length;
  section.element_size = size;
  ++section.depth;
  return section;
}

/** Adds `item` to `group`, if it names a part of the same table. */
ROWMAP_FN int rowmap_join_group(rowmap_group *group,
                                const rowmap_section *item) {
  const rowmap_box box = rowmap_box_of(item);
  rowmap_box *hull = &group->hull;
  if (!item->table || box.depth != hull->depth ||
      (item->table != group->items->table &&
       (!box.depth || box.end[0] <= hull->begin[0] ||
        hull->end[0] <= box.begin[0])))
    return 0;
  rowmap_widen(hull, &box);
  group->flags |= item->flags;
  return 1;
}

/** One kind of directive. */
typedef struct {
  /** Returns whether that was all, or else leaves the rest to `for_tables`. */
  int (*for_objects)(rowmap_section *section, const rowmap_box *root);
  void (*for_tables)(rowmap_group *group);
} rowmap_operation;

/** Does `operation` for `section` if it concerns objects. Leaves a section of a
 *  table that names what is still to do, if anything. */
ROWMAP_FN void rowmap_try_objects(rowmap_section *section,
                                  rowmap_operation operation) {
  rowmap_box root;
  rowmap_now.section = section;
  if (!section->table ||
      (!section->is_object && !section->lengths && !ROWMAP_STATE.objects))
    return;
  root = rowmap_root_of(section);
  if (root.begin[0] < root.end[0] && operation.for_objects(section, &root))
    section->table = 0;
}

/** Calls `operation` for each group among the `count` sections of `items`. */
ROWMAP_FN void rowmap_for_each_group(rowmap_section *items, rowmap_int count,
                                     void (*operation)(rowmap_group *)) {
  rowmap_int first, i;
  rowmap_group group;
  for (first = 0; first < count; first += group.count) {
    rowmap_now.section = group.items = &items[first];
    group.count = 1;
    if (!group.items->table)
      continue;
    group.hull = rowmap_box_of(group.items);
    group.flags = group.items->flags;
    for (i = first + 1; i < count; ++i) {
      const rowmap_section item = items[i];
      if (!rowmap_join_group(&group, &item))
        continue;
      __builtin_memmove(&items[first + group.count + 1],
                        &items[first + group.count],
                        (size_t)(i - first - group.count) * sizeof item);
      items[first + group.count++] = item;
    }
    operation(&group);
  }
}

/** Carries out the `count` sections of `items`, of which `last` is a copy of
 *  one. */
ROWMAP_FN void rowmap_carry_out(rowmap_section *items, rowmap_int count,
                                const rowmap_section *last,
                                rowmap_operation operation) {
  rowmap_int i;
  if (rowmap_start(last)) {
    if (last->flags & ROWMAP_CONSTRUCT && last->device != ROWMAP_DEVICE)
      rowmap_stop("the region ends on another device than it began on");
    /* A shared target leaves with the last item, which must be one that
     * fetches. */
    for (i = 0; i < 2 * count; ++i)
      if (!(items[i % count].flags & ROWMAP_FROM) == (i < count))
        rowmap_try_objects(&items[i % count], operation);
    rowmap_for_each_group(items, count, operation.for_tables);
    rowmap_finish();
  }
  for (i = 0; i < count; ++i) {
    rowmap_free(items[i].lengths);
    rowmap_free(items[i].links);
  }
}

/** Adds `section` to the directive, and carries that out unless more follow. An
 *  entry of objects doesn't wait. It sends all, since a later item may share a
 *  target. */
ROWMAP_FN void rowmap_submit(rowmap_section section, int flags,
                             rowmap_operation operation) {
  rowmap_now.section = &section;
  section.flags = flags;
  if (flags & ROWMAP_MORE && (section.is_object || section.lengths) &&
      operation.for_objects == rowmap_enter_objects) {
    section.flags |= flags & ROWMAP_ZERO ? 0 : ROWMAP_TO;
    section.flags &= flags & ROWMAP_TO ? ~0 : ~ROWMAP_ALWAYS;
    rowmap_carry_out(&section, 1, &section, operation);
    return;
  }
  if (flags & ROWMAP_MORE)
    section.record = NULL;
  ROWMAP_APPEND(rowmap_section, rowmap_pending.items, rowmap_pending.item_count,
                section);
  if (flags & ROWMAP_MORE)
    return;
  rowmap_carry_out(rowmap_pending.items, rowmap_pending.item_count, &section,
                   operation);
  rowmap_free(rowmap_pending.items);
  rowmap_pending.items = NULL;
  rowmap_pending.item_count = 0;
}

ROWMAP_FN rowmap_section rowmap_on_device(int model, int device,
                                          rowmap_section section) {
  section.model = model;
  section.device = device;
  return section;
}

/** If a kernel on the section's device was ever deferred, waits for all that
 *  this thread has deferred. No count of the header's holds data for them. */
ROWMAP_FN void rowmap_wait(const rowmap_section *section) {
  int has_deferred;
  if (!rowmap_start(section))
    return;
  has_deferred = ROWMAP_STATE.has_deferred;
  rowmap_finish();
  if (has_deferred && section->model == ROWMAP_OPENMP) {
#ifdef _OPENMP
#pragma omp taskwait
#endif
  } else if (has_deferred) {
#ifdef _OPENACC
#pragma acc wait
#endif
  }
}

ROWMAP_FN void rowmap_enter_data(int model, int device, int flags,
                                 rowmap_section section) {
  const rowmap_operation entry = {rowmap_enter_objects, rowmap_enter_group};
  rowmap_submit(rowmap_on_device(model, device, section), flags, entry);
}

ROWMAP_FN void rowmap_exit_data(int model, int device, int flags,
                                rowmap_section section) {
  const rowmap_operation departure = {rowmap_exit_objects, rowmap_exit_group};
  section = rowmap_on_device(model, device, section);
  rowmap_wait(&section);
  rowmap_submit(section, flags, departure);
}

ROWMAP_FN void rowmap_update_data(int model, int device, int flags,
                                  rowmap_section section) {
  const rowmap_operation update = {rowmap_update_objects, rowmap_update_group};
  rowmap_submit(rowmap_on_device(model, device, section), flags & ~ROWMAP_MORE,
                update);
}

/** Notes a ROWMAP_NOWAIT in `flags`, and returns whether an entry of `section`
 *  would do nothing but count. */
ROWMAP_FN int rowmap_only_counts(rowmap_section section, int flags) {
  rowmap_box box;
  int counts;
  if (!section.table || !rowmap_start(&section))
    return 1;
  ROWMAP_STATE.has_deferred |= flags & ROWMAP_NOWAIT;
  section.flags = ROWMAP_CONSTRUCT;
  box = rowmap_box_of(&section);
  if (section.is_object) {
    counts =
        rowmap_covering(rowmap_enclosing_object(&box, 0), &section) != NULL;
  } else {
    const rowmap_record *record = rowmap_encloser(&box, box.begin[0]);
    counts = !section.lengths && record && box.end[0] <= record->node.end;
  }
  rowmap_finish();
  return counts;
}

/** Returns what the end of the construct needs, whose statement may change the
 *  default device and any operand. */
ROWMAP_FN rowmap_section rowmap_begin(int model, int device, int flags,
                                      rowmap_section section) {
  const rowmap_operation entry = {rowmap_enter_objects, rowmap_enter_group};
  rowmap_int serial = 0;
  section = rowmap_on_device(model, device, section);
  section.device = rowmap_resolve(&section);
  section.record = &serial;
  /* The end of a construct that has brought its data takes it away. */
  section.flags = rowmap_only_counts(section, flags) ? 0 : ROWMAP_NOWAIT;
  if (section.flags & flags)
    rowmap_wait(&section);
  rowmap_submit(section, flags | ROWMAP_CONSTRUCT, entry);
  section.serial = serial;
  section.record = section.lengths = NULL;
  section.links = NULL;
  section.link_count = section.has_walk = 0;
  return section;
}

ROWMAP_FN void rowmap_end(rowmap_section section, int flags) {
  const rowmap_operation departure = {rowmap_exit_objects, rowmap_exit_group};
  if (section.flags & ROWMAP_NOWAIT)
    rowmap_wait(&section);
  rowmap_submit(section, flags | ROWMAP_CONSTRUCT, departure);
}
