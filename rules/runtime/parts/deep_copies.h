/*===-- What the macros do with objects -----------------------------------===*/

/* A jagged table is entered as objects too: its slots, with a walk of the rows.
 * So is any table that lies in an entered object. */

/** Adds the links from the slots [begin, end) on, as `box` names them. */
ROWMAP_FN void rowmap_walk_table(rowmap_section *section, const rowmap_box *box,
                                 int level, rowmap_int begin, rowmap_int end) {
  const rowmap_int size = box->end[level] - box->begin[level];
  const int is_row =
      level + 1 == box->depth || box->end[level + 1] == ROWMAP_HUGE;
  for (; begin < end; begin += ROWMAP_SLOT) {
    const rowmap_int value = rowmap_load(begin),
                     row = value + box->begin[level];
    rowmap_add_link(section, begin, ROWMAP_POINTER, value ? row : 0,
                    value ? size : 0)
        ->is_row = (char)is_row;
    if (value && !is_row)
      rowmap_walk_table(section, box, level + 1, row, row + size);
  }
}

/** Gives a section of a table the links that its bounds name. */
ROWMAP_FN void rowmap_walk_section(rowmap_section *section) {
  rowmap_section row = *section;
  rowmap_box box = rowmap_box_of(section);
  rowmap_int i;
  if (box.depth > 1) {
    section->has_walk = section->lengths || box.end[1] != ROWMAP_HUGE;
    /* The alignment of a type divides its size. */
    section->alignment = rowmap_min(
        section->element_size & -section->element_size, ROWMAP_MAX_ALIGNMENT);
    if (box.end[1] != ROWMAP_HUGE)
      rowmap_walk_table(section, &box, 1, box.begin[0], box.end[0]);
  }
  for (i = 0; section->lengths && i < section->length[0]; ++i) {
    row.lower[0] = section->lower[0] + i;
    row.length[0] = 1;
    row.length[1] = section->lengths[i];
    box = rowmap_box_of(&row);
    rowmap_walk_table(section, &box, 1, box.begin[0], box.end[0]);
  }
  rowmap_tidy_links(section);
}

/** The newest object whose root encloses `root`, or null. Extensions don't
 *  count, and with `is_dynamic` nor do objects that only constructs hold. */
ROWMAP_FN rowmap_object *rowmap_enclosing_object(const rowmap_box *root,
                                                 int is_dynamic) {
  const rowmap_list found =
      rowmap_overlapping(ROWMAP_STATE.objects, root->begin[0], root->end[0]);
  rowmap_object *newest = NULL;
  rowmap_int i;
  for (i = 0; i < found.count; ++i) {
    rowmap_object *object = (rowmap_object *)found.items[i];
    if (object->node.begin <= root->begin[0] &&
        root->end[0] <= object->node.end && !object->base &&
        (!is_dynamic || object->references > object->regions) &&
        (!newest || object->serial > newest->serial))
      newest = object;
  }
  rowmap_list_free(found);
  return newest;
}

/** The bytes that `section` itself names. A bare pointer names the root that
 * was entered through it. Outside constructs, a section of no elements counts
 * on the root that it is in, and moves nothing. */
ROWMAP_FN rowmap_box rowmap_root_of(rowmap_section *section) {
  rowmap_box root = rowmap_box_of(section);
  rowmap_list found;
  rowmap_int i;
  if (root.end[0] == ROWMAP_HUGE) {
    found = rowmap_overlapping(ROWMAP_STATE.objects, 0, ROWMAP_HUGE);
    root.begin[0] = root.end[0] = 0;
    for (i = 0; i < found.count; ++i)
      if (((rowmap_object *)found.items[i])->table == section->table &&
          found.items[i]->end > root.end[0]) {
        root.begin[0] = found.items[i]->begin;
        root.end[0] = found.items[i]->end;
      }
    rowmap_list_free(found);
  }
  if (section->depth && root.begin[0] == root.end[0] &&
      !(section->flags & ROWMAP_CONSTRUCT)) {
    const rowmap_object *object;
    ++root.end[0];
    object = rowmap_enclosing_object(&root, 0);
    root.begin[0] = object ? object->node.begin : 0;
    root.end[0] = object ? object->node.end : 0;
    if (object)
      section->flags &= ~(ROWMAP_TO | ROWMAP_FROM);
  }
  if (root.begin[0] < root.end[0])
    rowmap_list_free(rowmap_entered(&root));
  return root;
}

/** Whether `section` is of a table whose own record answers for it. */
ROWMAP_FN int rowmap_is_recorded_table(const rowmap_section *section,
                                       const rowmap_box *root) {
  const rowmap_object *object = rowmap_enclosing_object(root, 0);
  const rowmap_list found =
      rowmap_overlapping(ROWMAP_STATE.records, root->begin[0], root->end[0]);
  rowmap_list_free(found);
  return found.count && !section->is_object &&
         !(object && object->table == section->table);
}

/** Tells the runtime of the pools that `root` is in, which it must find now. */
ROWMAP_FN void rowmap_publish_root(const rowmap_box *root) {
  const rowmap_list pools =
      rowmap_overlapping(ROWMAP_STATE.pools, root->begin[0], root->end[0]);
  rowmap_int i;
  for (i = 0; i < pools.count; ++i) {
    rowmap_pool *pool = (rowmap_pool *)pools.items[i];
    const rowmap_int index = rowmap_find(&pool->rows, root->begin[0], 0);
    if (index < pool->rows.count && pool->rows.at[index] < root->end[0])
      rowmap_publish(pool);
  }
  rowmap_list_free(pools);
}

/** The record among `base` and its extensions that covers `section`, or null.
 */
ROWMAP_FN rowmap_object *rowmap_covering(rowmap_object *base,
                                         const rowmap_section *section) {
  while (base && !rowmap_covers(base, section))
    base = base->extension;
  return base;
}

/** Before a member's target is sent: the member may have been swapped. */
ROWMAP_FN void rowmap_follow_holder(const rowmap_section *section) {
  rowmap_uses uses = {NULL, 0};
  rowmap_int i, j;
  if (section->holder != section->table)
    rowmap_links_in(section->holder, section->holder + 1, &uses);
  for (i = 0; i < uses.count; ++i) {
    rowmap_use use = uses.items[i];
    rowmap_object *object = use.object;
    if (rowmap_load(use.slot) == use.link->value)
      continue;
    /* Its partner in the swap must follow too. */
    rowmap_refresh(use);
    for (j = 0; j < object->patches[1].count; ++j) {
      use.link = &object->patches[1].links[j];
      use.slot = use.link->slot;
      rowmap_refresh(use);
    }
    rowmap_renew_slots(object);
  }
  rowmap_free(uses.items);
}

ROWMAP_FN int rowmap_update_objects(rowmap_section *section,
                                    const rowmap_box *root) {
  const int direction = section->flags & (ROWMAP_TO | ROWMAP_FROM);
  if (!direction)
    return 1;
  rowmap_publish_root(root);
  rowmap_follow_holder(section);
  if (rowmap_is_recorded_table(section, root) ||
      !rowmap_has_links(root->begin[0], root->end[0]))
    return 0;
  rowmap_walk_section(section);
  rowmap_copy_parts(
      rowmap_named_parts(section, root->begin[0], root->end[0], direction),
      direction);
  return 1;
}

/** Where an entry names more than the record of its root has, the rest gets a
 *  record too. A construct's ends with it; any other extends the first. */
ROWMAP_FN void rowmap_enter_root(rowmap_section *section,
                                 const rowmap_box *root) {
  const int flags = section->flags, of_construct = flags & ROWMAP_CONSTRUCT;
  rowmap_object *base = rowmap_enclosing_object(root, 0);
  rowmap_object *object = rowmap_covering(base, section);
  rowmap_places ranges = {NULL, 0}, forced = {NULL, 0};
  rowmap_box mapped = *root;
  rowmap_int i = 0;
  int attaches;
  if (!object) {
    ranges = rowmap_ranges_of(section, root->begin[0], root->end[0]);
    while (ranges.items[i].host + ranges.items[i].size <= root->begin[0])
      ++i;
    mapped.begin[0] = ranges.items[i].host;
    mapped.end[0] = ranges.items[i].host + ranges.items[i].size;
  }
  if (flags & ROWMAP_TO && flags & ROWMAP_ALWAYS)
    forced = rowmap_ranges_of(section, root->begin[0], root->end[0]);
  section->table_was_present = rowmap_has_table(&mapped);
  if (!section->table_was_present)
    rowmap_check_absent(flags);
  attaches = rowmap_retain_table(section, mapped.begin[0], mapped.end[0]);
  if (object) {
    if (!(flags & ROWMAP_UNNAMED))
      rowmap_publish_level(&object->targets);
    rowmap_renew_slots(object);
  } else if (rowmap_has_copy(mapped.begin[0])) {
    rowmap_watch_exit();
    object = rowmap_new_object(section, ranges, ranges.items[i]);
    if (base && !of_construct) {
      object->base = base;
      object->extension = base->extension;
      base->extension = object;
    }
  }
  if (object) {
    if (forced.count && (section->table_was_present || !ranges.count ||
                         object->targets.loan_count > 1)) {
      rowmap_place_parts(forced);
      rowmap_copy_parts(forced, ROWMAP_TO);
      forced.items = NULL;
    }
    object = object->base ? object->base : object;
    ++object->references;
    object->regions += of_construct != 0;
    object->attachments += attaches;
    if (section->record)
      *section->record = object->serial;
  }
  rowmap_free(forced.items);
  rowmap_free(ranges.items);
}

ROWMAP_FN int rowmap_enter_objects(rowmap_section *section,
                                   const rowmap_box *root) {
  rowmap_publish_root(root);
  rowmap_follow_holder(section);
  if (!section->is_object && !section->lengths &&
      (rowmap_is_recorded_table(section, root) ||
       (!rowmap_has_links(root->begin[0], root->end[0]) &&
        !rowmap_enclosing_object(root, 0))))
    return 0;
  rowmap_walk_section(section);
  rowmap_enter_root(section, root);
  return 1;
}

/** The exit of `section` from the part [begin, end) of the root of `object`. */
ROWMAP_FN void rowmap_exit_object(const rowmap_section *section,
                                  rowmap_object *object, rowmap_int begin,
                                  rowmap_int end) {
  const int flags = section->flags, of_construct = flags & ROWMAP_CONSTRUCT;
  const rowmap_int held =
      object->references -
      (section->model == ROWMAP_OPENACC && !of_construct ? object->regions : 0);
  rowmap_int dropped = flags & ROWMAP_DELETE ? held : rowmap_min(held, 1);
  const int ends = dropped == object->references;
  rowmap_places parts = {NULL, 0};
  rowmap_object *next;
  if (flags & ROWMAP_FROM && ends)
    parts = rowmap_named_parts(section, begin, end, ROWMAP_FROM);
  else if (!object->is_table)
    rowmap_check_root(object, begin, end);
  if (parts.count && object->partner != object) {
    rowmap_copy_parts(parts, ROWMAP_FROM);
    parts.items = NULL;
    parts.count = 0;
  }
  object->references -= dropped;
  object->regions = rowmap_min(
      object->regions - (of_construct && object->regions), object->references);
  for (next = ends ? object : NULL; next; next = next->extension)
    rowmap_count_loan(next, ROWMAP_DO_RETAIN);
  for (; dropped; --dropped) {
    const int detaches =
        object->attachments && rowmap_has_device_holder(section);
    object->attachments -= detaches;
    rowmap_release_table(section, begin, end, detaches, ROWMAP_DO_RELEASE);
  }
  for (next = ends ? object->extension : NULL; next;) {
    rowmap_object *extension = next;
    next = extension->extension;
    rowmap_end_object(extension, &parts);
  }
  if (ends)
    rowmap_end_object(object, &parts);
  rowmap_free(parts.items);
}

/** The object that an exit of `section` drops a reference on next, or null. */
ROWMAP_FN rowmap_object *rowmap_exited_object(const rowmap_section *section,
                                              const rowmap_box *root) {
  const rowmap_list found =
      rowmap_overlapping(ROWMAP_STATE.objects, root->begin[0], root->end[0]);
  rowmap_object *object = NULL;
  rowmap_int i;
  for (i = 0; i < found.count; ++i)
    if (((rowmap_object *)found.items[i])->serial == section->serial)
      object = (rowmap_object *)found.items[i];
  rowmap_list_free(found);
  if (!object)
    object = rowmap_enclosing_object(root, 1);
  return object ? object : rowmap_enclosing_object(root, 0);
}

/** A `delete` ends all objects in the root. Those around it lose their mapping,
 *  so they end too. */
ROWMAP_FN void rowmap_delete_objects(const rowmap_section *section,
                                     const rowmap_box *root) {
  const rowmap_list found =
      rowmap_overlapping(ROWMAP_STATE.objects, root->begin[0], root->end[0]);
  rowmap_int bases = 0, i;
  for (i = 0; i < found.count; ++i)
    if (!((rowmap_object *)found.items[i])->base)
      found.items[bases++] = found.items[i];
  for (i = 0; i < bases; ++i)
    rowmap_exit_object(section, (rowmap_object *)found.items[i],
                       rowmap_max(found.items[i]->begin, root->begin[0]),
                       rowmap_min(found.items[i]->end, root->end[0]));
  rowmap_list_free(found);
}

ROWMAP_FN int rowmap_exit_objects(rowmap_section *section,
                                  const rowmap_box *root) {
  rowmap_object *object = rowmap_exited_object(section, root);
  const int has_links = rowmap_has_links(root->begin[0], root->end[0]);
  if (rowmap_is_recorded_table(section, root) && !section->serial)
    return 0;
  if (has_links && section->flags & ROWMAP_FROM)
    rowmap_walk_section(section);
  if (rowmap_forces_fetch(section->flags) && (object || has_links)) {
    rowmap_copy_parts(
        rowmap_named_parts(section, root->begin[0], root->end[0], ROWMAP_FROM),
        ROWMAP_FROM);
    section->flags &= ~(ROWMAP_FROM | ROWMAP_PRESENT);
  }
  if (section->flags & ROWMAP_DELETE) {
    section->flags &= object ? ~ROWMAP_PRESENT : ~0;
    rowmap_delete_objects(section, root);
    /* What is left is the program's own references, or a construct's. */
    return rowmap_enclosing_object(root, 0) != NULL;
  }
  if (object)
    rowmap_exit_object(section, object, root->begin[0], root->end[0]);
  return object != NULL;
}
