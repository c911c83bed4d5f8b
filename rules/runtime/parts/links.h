/*===-- Links: the pointers that a walk has followed ----------------------===*/

/** The walk that this thread has under way. */
static __thread rowmap_section rowmap_walk __attribute__((__unused__));

/** The host's value of the slot of `link`. */
ROWMAP_FN rowmap_int rowmap_read_link(const rowmap_link *link,
                                      const char *slot) {
  if (link->role == ROWMAP_SIZE_BYTE)
    return *slot;
  return rowmap_load((rowmap_int)slot);
}

ROWMAP_FN void rowmap_write_link(const rowmap_link *link, char *slot,
                                 rowmap_int value) {
  if (link->role == ROWMAP_SIZE_BYTE)
    *slot = (char)value;
  else
    __builtin_memcpy(slot, &value, sizeof value);
}

/** Adds a link to `section`, from `slot` to `size` bytes at `begin`. */
ROWMAP_FN rowmap_link *rowmap_add_link(rowmap_section *section, rowmap_int slot,
                                       int role, rowmap_int begin,
                                       rowmap_int size) {
  rowmap_link link;
  __builtin_memset(&link, 0, sizeof link);
  link.slot = slot;
  link.role = (char)(role & ROWMAP_ROLES);
  link.is_constant = (role & ROWMAP_CONSTANT) != 0;
  link.value = rowmap_read_link(&link, rowmap_pointer(slot));
  link.begin = begin;
  link.size = size;
  ROWMAP_APPEND(rowmap_link, section->links, section->link_count, link);
  return &section->links[section->link_count - 1];
}

/** The visitor of walks. What is wrong stops only once there is a device. */
ROWMAP_FN void rowmap_note_slot(ptrdiff_t slot, int role, ptrdiff_t base,
                                ptrdiff_t lower, ptrdiff_t length, size_t size,
                                size_t alignment) {
  const rowmap_int unit = (rowmap_int)size;
  rowmap_int bytes;
  if ((role & ROWMAP_ROLES) == ROWMAP_UNKNOWN_LAYOUT)
    rowmap_walk.fault = "it holds a container whose layout is not that of "
                        "libstdc++ or libc++; use a pointer to its elements";
  else if ((role & ROWMAP_ROLES) == ROWMAP_BEYOND_CONTAINER)
    rowmap_walk.fault = "this names more elements than a container has";
  else if ((role & ROWMAP_ROLES) == ROWMAP_POINTER && rowmap_load(slot) != base)
    rowmap_walk.fault = "its walk follows something that is not a pointer";
  else if (length < 0 || __builtin_mul_overflow(length, unit, &bytes))
    rowmap_walk.fault = "the length of what it points to is out of range";
  else
    rowmap_add_link(&rowmap_walk, slot, role, base + lower * unit, bytes);
  rowmap_walk.alignment =
      rowmap_max(rowmap_walk.alignment, (rowmap_int)alignment);
}

/** Returns how often the walk of `root` must run. */
ROWMAP_FN rowmap_int rowmap_start_walk(const rowmap_section *root) {
  rowmap_walk = *root;
  rowmap_now.section = &rowmap_walk;
  rowmap_visitor_3 = rowmap_note_slot;
  return root->table ? root->length[0] : 0;
}

ROWMAP_FN rowmap_section rowmap_end_walk(rowmap_section root, int has_walk) {
  rowmap_visitor_3 = NULL;
  root.links = rowmap_walk.links;
  root.link_count = rowmap_walk.link_count;
  root.alignment = rowmap_walk.alignment;
  root.fault = rowmap_walk.fault;
  root.has_walk = has_walk;
  return root;
}

/** Sorts the links of `section` by slot, and leaves one for each. */
ROWMAP_FN void rowmap_tidy_links(rowmap_section *section) {
  rowmap_link *links = section->links;
  rowmap_int kept = 0, i;
  if (section->fault)
    rowmap_stop(section->fault);
  rowmap_order(links, section->link_count, sizeof *links);
  for (i = 0; i < section->link_count; ++i) {
    rowmap_link *same = kept ? &links[kept - 1] : NULL;
    if (!same || same->slot != links[i].slot) {
      links[kept++] = links[i];
    } else if (!same->size) {
      *same = links[i];
    } else if (links[i].size) {
      const rowmap_int end =
          rowmap_max(same->begin + same->size, links[i].begin + links[i].size);
      same->begin = rowmap_min(same->begin, links[i].begin);
      same->size = end - same->begin;
    }
  }
  section->link_count = kept;
}

/** Whether `link` is the one of its pointer or container that has a target. */
ROWMAP_FN int rowmap_has_target(const rowmap_link *link) {
  return link->size && link->role <= ROWMAP_BUFFER;
}

/** The index of the first of `links` whose slot is not below `slot`. */
ROWMAP_FN rowmap_int rowmap_find_link(const rowmap_link *links,
                                      rowmap_int count, rowmap_int slot) {
  const rowmap_link *at = links;
  if (!count)
    return 0;
  for (; count > 1; count -= count / 2)
    at += at[count / 2].slot < slot ? count / 2 : 0;
  return at - links + (at->slot < slot);
}

ROWMAP_FN void rowmap_search_links(const rowmap_node *node, rowmap_int begin,
                                   rowmap_int end, rowmap_uses *found) {
  const rowmap_patch *patch = (const rowmap_patch *)node;
  rowmap_int i;
  if (!node || node->subtree_end <= begin)
    return;
  rowmap_search_links(node->left, begin, end, found);
  if (node->begin >= end)
    return;
  i = node->end > begin ? rowmap_find_link(patch->links, patch->count, begin)
                        : patch->count;
  for (; i < patch->count && patch->links[i].slot < end; ++i) {
    rowmap_use use;
    use.slot = patch->links[i].slot;
    use.link = &patch->links[i];
    use.object = patch->object;
    ROWMAP_APPEND(rowmap_use, found->items, found->count, use);
  }
  rowmap_search_links(node->right, begin, end, found);
}

/** Adds the links of all entered objects in [begin, end) to `found`, in order.
 *  Returns how many those are. */
ROWMAP_FN rowmap_int rowmap_links_in(rowmap_int begin, rowmap_int end,
                                     rowmap_uses *found) {
  const rowmap_int first = found->count;
  rowmap_search_links(ROWMAP_STATE.patches, begin, end, found);
  if (found->count > first)
    rowmap_order(found->items + first, found->count - first,
                 sizeof *found->items);
  return found->count - first;
}

/** Whether an entered object has a slot in [begin, end). */
ROWMAP_FN int rowmap_has_links(rowmap_int begin, rowmap_int end) {
  rowmap_uses found = {NULL, 0};
  rowmap_search_links(ROWMAP_STATE.patches, begin, end, &found);
  rowmap_free(found.items);
  return found.count > 0;
}

ROWMAP_FN int rowmap_is_linked(rowmap_int slot) {
  return rowmap_has_links(slot, slot + 1);
}

/** Works out the device's value of `link`. One that follows nothing still gets
 *  a device address if it points into a target of `level`, or to its end. */
ROWMAP_FN void rowmap_aim(rowmap_link *link, const rowmap_level *level,
                          rowmap_int *near) {
  rowmap_place target = {0, 0, 0, NULL};
  if (link->value && link->role < ROWMAP_SIZE_WORD &&
      (link->size || link->role == ROWMAP_POINTER)) {
    target = rowmap_locate(level, link->begin, near);
    if (!target.copy && !link->size)
      target = rowmap_locate(level, link->begin - 1, near);
  }
  link->wanted = link->value + (target.copy ? target.copy - target.host : 0);
}

/** The link that `object` was entered with for `value` and `role`, or null. */
ROWMAP_FN const rowmap_link *rowmap_origin(rowmap_object *object,
                                           rowmap_int value, int role) {
  const rowmap_int count = object->link_count;
  const rowmap_link *found = NULL;
  rowmap_int i;
  if (!object->origins && count) {
    object->origins = ROWMAP_NEW(rowmap_link, count);
    for (i = 0; i < count; ++i) {
      object->origins[i] = object->links[i];
      object->origins[i].slot = object->links[i].value;
    }
    rowmap_order(object->origins, count, sizeof *object->origins);
  }
  i = rowmap_find_link(object->origins, count, value);
  for (; i < count && object->origins[i].slot == value; ++i)
    if (object->origins[i].role == role &&
        (!found || object->origins[i].size > found->size))
      found = &object->origins[i];
  return found;
}

/** The same among all objects. The oldest that has it, whose target it is,
 *  becomes a partner of `object`.
 */
ROWMAP_FN const rowmap_link *rowmap_foreign_origin(rowmap_object *object,
                                                   rowmap_int value, int role) {
  const rowmap_list all =
      rowmap_overlapping(ROWMAP_STATE.objects, 0, ROWMAP_HUGE);
  const rowmap_link *found = NULL;
  rowmap_object *other = object->partner, *oldest = NULL;
  rowmap_int i;
  for (; other != object && !found; other = other->partner)
    found = rowmap_origin(other, value, role);
  for (i = 0; i < all.count && !found; ++i) {
    other = (rowmap_object *)all.items[i];
    if ((!oldest || other->serial < oldest->serial) &&
        rowmap_origin(other, value, role))
      oldest = other;
  }
  if (oldest) {
    found = rowmap_origin(oldest, value, role);
    other = object->partner;
    object->partner = oldest->partner;
    oldest->partner = other;
  }
  rowmap_list_free(all);
  return found;
}

ROWMAP_FN __attribute__((__noreturn__)) void
rowmap_stop_for_change(const rowmap_link *link) {
  if (link->role != ROWMAP_POINTER)
    rowmap_stop("a container in it was resized or replaced while it was "
                "mapped; exit the object before that, and enter it again "
                "afterwards");
  rowmap_stop("a pointer in it was re-pointed, while it was mapped, to memory "
              "that was not entered with it; exit the object before that, and "
              "enter it again afterwards");
}

/** Makes a link follow the host, which may have pointed it at another entered
 *  target. The device's slot is left to rowmap_write_slots. */
ROWMAP_FN void rowmap_refresh(rowmap_use use) {
  rowmap_link *link = use.link;
  const rowmap_int value = rowmap_read_link(link, rowmap_pointer(use.slot));
  const rowmap_link *origin;
  rowmap_place target;
  rowmap_int near = 0;
  if (value == link->value)
    return;
  if (link->role >= ROWMAP_SIZE_WORD)
    rowmap_stop_for_change(link);
  origin = rowmap_origin(use.object, value, link->role);
  target = rowmap_locate(&use.object->targets,
                         value + (link->begin - link->value), &near);
  if (link->role != ROWMAP_POINTER)
    target.copy = 0;
  if (!origin && value && !target.copy)
    origin = rowmap_foreign_origin(use.object, value, link->role);
  if (!value) {
    link->begin = link->size = link->wanted = 0;
  } else if (origin) {
    link->begin = origin->begin;
    link->size = origin->size;
    link->wanted = origin->wanted;
  } else if (target.copy) {
    link->begin = target.host;
    link->size = rowmap_min(link->size, target.size);
    link->wanted = value + (target.copy - target.host);
  } else {
    rowmap_stop_for_change(link);
  }
  link->value = value;
}
