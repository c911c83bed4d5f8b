/*===-- Anchors: attachments that keep GCC from undoing a slot ------------===*/

/* GCC attaches a member for each construct that names it, or that uses it
 * through `this`. At the end it gives the device the host's pointer, unless the
 * member has another attachment. That costs two copies, so only so many get
 * one; what GCC does to any other stops the program at the next call. */
#ifdef __clang__
#define ROWMAP_ANCHORS 0
#else
#define ROWMAP_ANCHORS 256
#endif

/** Gives `link` that attachment, or takes it away. Either spoils its slot. */
ROWMAP_FN void rowmap_anchor(rowmap_link *link, int attaches) {
  if (attaches)
    rowmap_apply(ROWMAP_DO_RETAIN, link->value, 1);
  rowmap_now.backend->attach(rowmap_pointer(link->slot), attaches);
  if (attaches)
    rowmap_apply(ROWMAP_DO_RELEASE, link->value, 1);
  link->is_anchored = (char)attaches;
}

/** Counts the links of `object` that need an anchor, and if it `attaches`,
 * gives them one. Where there are many, or no directive names a target, those
 * are the links in the root of the current section, if that is one object. */
ROWMAP_FN int rowmap_anchor_links(rowmap_object *object, int attaches) {
  const rowmap_section *section = rowmap_now.section;
  const rowmap_int root =
      section->table + section->lower[0] * section->element_size;
  rowmap_int first = 0, end = object->link_count;
  int count = 0, lacking = 0;
  if (!section->is_object)
    return 0;
  if (!object->targets.published || end > ROWMAP_ANCHORS) {
    first = rowmap_find_link(object->links, end, root);
    end =
        section->length[0] == 1
            ? rowmap_find_link(object->links, end, root + section->element_size)
            : first;
  }
  for (; first < end && count < ROWMAP_ANCHORS; ++first) {
    rowmap_link *link = &object->links[first];
    if (link->role != ROWMAP_POINTER || !link->size || link->slot % ROWMAP_SLOT)
      continue;
    ++count;
    lacking += !link->is_anchored;
    if (attaches && !link->is_anchored)
      rowmap_anchor(link, 1);
  }
  return lacking;
}
