/*===-- Images of the ranges that hold slots ------------------------------===*/

/* Such a range differs between the two sides, so it can't cross as it is. It is
 * put together in an image, on the host, of what the device has. */

typedef struct {
  rowmap_place place;
  /** Where its bytes start in the image, and where its slots end. */
  rowmap_int offset, uses_end;
} rowmap_sheet;

typedef struct {
  rowmap_sheet *sheets;
  rowmap_int count, size;
  char *bytes;
  rowmap_uses uses;
} rowmap_image;
#define ROWMAP_EMPTY_IMAGE {NULL, 0, 0, NULL, {NULL, 0}}

ROWMAP_FN void rowmap_free_image(rowmap_image *image) {
  rowmap_free(image->sheets);
  rowmap_free(image->bytes);
  rowmap_free(image->uses.items);
}

/** Whether a table's record has slots in `place`. If so it is published, which
 *  lets rowmap_merge_pointer know them. */
ROWMAP_FN int rowmap_has_table_slots(rowmap_place place) {
  const rowmap_list found = rowmap_overlapping(ROWMAP_STATE.records, place.host,
                                               place.host + place.size);
  rowmap_int i;
  for (i = 0; i < found.count; ++i)
    rowmap_publish_record((rowmap_record *)found.items[i]);
  rowmap_list_free(found);
  return found.count > 0;
}

/** What an image takes of a range. */
typedef enum {
  /** The bytes from the first slot to the last, if it has any. */
  ROWMAP_ITS_SLOTS,
  ROWMAP_ALL_WITH_SLOTS,
  /** Also if the program has mapped it, and so may have attached pointers. */
  ROWMAP_ALL_WITH_POINTERS
} rowmap_take;

/** Returns whether it has added anything of `place` to `image`. */
ROWMAP_FN int rowmap_add_sheet(rowmap_image *image, rowmap_place place,
                               rowmap_take take) {
  const rowmap_int first = image->uses.count, end = place.host + place.size;
  const int trims = take == ROWMAP_ITS_SLOTS;
  rowmap_sheet sheet;
  if (!rowmap_links_in(place.host, end, &image->uses) &&
      (trims || !rowmap_has_table_slots(place)) &&
      (take != ROWMAP_ALL_WITH_POINTERS || place.pool))
    return 0;
  if (image->uses.count > first) {
    const rowmap_use last = image->uses.items[image->uses.count - 1];
    const rowmap_int skip = image->uses.items[first].slot - place.host;
    const rowmap_int slots_end =
        last.slot + (last.link->role == ROWMAP_SIZE_BYTE ? 1 : ROWMAP_SLOT);
    if (slots_end > end)
      rowmap_stop("this names a part of a pointer");
    /* Small ranges stay whole, so that their neighbours cross with them. */
    if (trims && (!place.pool || place.size > ROWMAP_PAGE)) {
      place.host += skip;
      place.copy += skip;
      place.size = slots_end - place.host;
    }
  }
  sheet.place = place;
  sheet.offset = image->size;
  sheet.uses_end = image->uses.count;
  image->size += place.size;
  ROWMAP_APPEND(rowmap_sheet, image->sheets, image->count, sheet);
  return 1;
}

ROWMAP_FN char *rowmap_sheet_bytes(rowmap_image *image,
                                   const rowmap_sheet *sheet) {
  if (!image->bytes)
    image->bytes = ROWMAP_NEW(char, image->size);
  return image->bytes + sheet->offset;
}

/** Adds all of `image` to `pieces`. */
ROWMAP_FN void rowmap_add_image(rowmap_pieces *pieces, rowmap_image *image) {
  rowmap_int i;
  for (i = 0; i < image->count; ++i)
    rowmap_add_piece(pieces, image->sheets[i].place,
                     (rowmap_int)rowmap_sheet_bytes(image, &image->sheets[i]));
}

ROWMAP_FN void rowmap_move_image(rowmap_image *image, int direction) {
  rowmap_pieces pieces = {NULL, 0, 0};
  rowmap_add_image(&pieces, image);
  rowmap_move(&pieces, direction);
}

/** Where `image` has the slot of use `index`. Start with `*sheet` at 0, and go
 *  upward. */
ROWMAP_FN char *rowmap_slot_in(rowmap_image *image, rowmap_int index,
                               rowmap_int *sheet) {
  while (image->sheets[*sheet].uses_end <= index)
    ++*sheet;
  return rowmap_sheet_bytes(image, &image->sheets[*sheet]) +
         (image->uses.items[index].slot - image->sheets[*sheet].place.host);
}

/** Stops if the slots in `image`, which is fresh from the device, aren't as
 *  they were written. Of new links it notes which are attached already. */
ROWMAP_FN void rowmap_check_image(rowmap_image *image) {
  const rowmap_use *uses = image->uses.items;
  rowmap_int sheet = 0, i, j;
  for (i = 0; i < image->uses.count; ++i) {
    rowmap_link *link = uses[i].link;
    const rowmap_int seen =
        rowmap_read_link(link, rowmap_slot_in(image, i, &sheet));
    if (link->is_written && seen != link->on_device)
      rowmap_stop("a kernel, or a directive that rowmap has not rewritten, "
                  "has changed a pointer or a container's size in it on the "
                  "device; change only the elements there");
    if (link->is_written)
      continue;
    link->was_attached = seen == link->wanted;
    for (j = i - 1; j <= i + 1; j += 2)
      if (j >= 0 && j < image->uses.count && uses[j].slot == link->slot)
        link->was_attached &= uses[j].link->was_attached;
  }
}

/** Puts the device's values into the slots of `image`. A slot that only objects
 *  on their way out have gets the host's, unless others had attached it. */
ROWMAP_FN void rowmap_write_slots(rowmap_image *image) {
  const rowmap_use *uses = image->uses.items;
  rowmap_int sheet = 0, first, end, i;
  for (first = 0; first < image->uses.count; first = end) {
    const rowmap_link *link = uses[first].link, *chosen = NULL;
    rowmap_int value = link->was_attached ? link->wanted : link->value;
    for (end = first;
         end < image->uses.count && uses[end].slot == uses[first].slot; ++end) {
      const rowmap_link *other = uses[end].link;
      if (other->is_leaving)
        continue;
      if (chosen && chosen->size && other->size &&
          chosen->value == other->value && chosen->wanted != other->wanted)
        rowmap_stop("this names another part of what a pointer points to than "
                    "is mapped; enter both parts together");
      if (!chosen || other->size)
        chosen = other;
    }
    value = chosen ? chosen->wanted : value;
    rowmap_write_link(link, rowmap_slot_in(image, first, &sheet), value);
    for (i = first; i < end; ++i) {
      uses[i].link->on_device = value;
      uses[i].link->is_written = 1;
    }
  }
}

/** Whether a table was entered through the pointer `table`. */
ROWMAP_FN int rowmap_is_entered_table(rowmap_int table) {
  const rowmap_list all =
      rowmap_overlapping(ROWMAP_STATE.records, 0, ROWMAP_HUGE);
  rowmap_int i = 0;
  while (i < all.count && ((rowmap_record *)all.items[i])->table != table)
    ++i;
  rowmap_list_free(all);
  return i < all.count;
}

/** Deals with a word that may be a pointer that others have attached, and
 *  returns whether it has. `bytes` is its image, of the device's at `copy`. */
ROWMAP_FN int rowmap_merge_pointer(rowmap_int host, char *bytes,
                                   rowmap_int copy, int direction) {
  const int spread = ROWMAP_SLOT > 4 ? 40 : 30;
  const rowmap_int limit = ROWMAP_SLOT > 4 ? ROWMAP_HUGE >> 7 : ROWMAP_HUGE;
  const rowmap_int here = rowmap_load(host),
                   there = rowmap_load((rowmap_int)bytes);
  if (here < ROWMAP_PAGE || here > limit || there < ROWMAP_PAGE ||
      there > limit)
    return 0;
  if (rowmap_is_present(here))
    return rowmap_device_address(here) == there;
  /* A section may start after the address in its pointer. Only the runtime
   * knows such a pointer, so it copies what lies near the device's memory. */
  if (rowmap_max(there - copy, copy - there) >> spread ||
      !rowmap_is_present(host))
    return 0;
  if (rowmap_is_entered_table(here))
    return 1;
  rowmap_apply(direction == ROWMAP_TO ? ROWMAP_DO_UPDATE_TO
                                      : ROWMAP_DO_UPDATE_FROM,
               host, ROWMAP_SLOT);
  rowmap_memcpy((rowmap_int)bytes, copy, ROWMAP_SLOT, ROWMAP_FROM);
  return 1;
}

/** Copies the words that differ, apart from pointers, between `image` and the
 *  host. ROWMAP_TO is into the image, whose slots are then still to write. */
ROWMAP_FN void rowmap_merge(rowmap_image *image, int direction) {
  rowmap_int sheet = 0, i, at, size;
  for (i = 0; i < image->uses.count; ++i) {
    const rowmap_link *link = image->uses.items[i].link;
    rowmap_write_link(link, rowmap_slot_in(image, i, &sheet),
                      rowmap_read_link(link, rowmap_pointer(link->slot)));
  }
  for (i = 0; i < image->count; ++i) {
    const rowmap_place place = image->sheets[i].place;
    char *bytes = rowmap_sheet_bytes(image, &image->sheets[i]);
    char *host = rowmap_pointer(place.host);
    if (!__builtin_memcmp(bytes, host, (size_t)place.size))
      continue;
    for (at = 0; at < place.size; at += size) {
      size = rowmap_min(ROWMAP_SLOT - ((place.host + at) & (ROWMAP_SLOT - 1)),
                        place.size - at);
      if (size == ROWMAP_SLOT &&
          (rowmap_load(place.host + at) ==
               rowmap_load((rowmap_int)bytes + at) ||
           rowmap_merge_pointer(place.host + at, bytes + at, place.copy + at,
                                direction)))
        continue;
      rowmap_copy_bytes(host + at, bytes + at, size,
                        direction | ROWMAP_IF_CHANGED);
    }
  }
}

/** Copies `parts`, which have their places, in one direction. Frees them. */
ROWMAP_FN void rowmap_copy_parts(rowmap_places parts, int direction) {
  rowmap_image image = ROWMAP_EMPTY_IMAGE;
  rowmap_pieces pieces = {NULL, 0, 0};
  rowmap_int i;
  for (i = 0; i < parts.count; ++i)
    if (!rowmap_add_sheet(&image, parts.items[i], ROWMAP_ALL_WITH_POINTERS))
      rowmap_add_piece(&pieces, parts.items[i], parts.items[i].host);
  for (i = 0; i < image.uses.count; ++i)
    rowmap_refresh(image.uses.items[i]);
  rowmap_move_image(&image, ROWMAP_FROM);
  rowmap_check_image(&image);
  rowmap_merge(&image, direction);
  if (direction == ROWMAP_TO) {
    rowmap_write_slots(&image);
    rowmap_add_image(&pieces, &image);
  }
  rowmap_move(&pieces, direction | ROWMAP_IF_CHANGED);
  rowmap_free_image(&image);
  rowmap_free(parts.items);
}
