/*===-- The state of each device ------------------------------------------===*/

/** An entry of the list of the devices in use. */
typedef struct rowmap_entry {
  int model, device;
  rowmap_state *state;
  struct rowmap_entry *next;
} rowmap_entry;

typedef struct {
  int locked;
  rowmap_entry *first;
} rowmap_registry;

/* The linker merges these into one for all files, and for all libraries that
 * share their symbols. The name ends in the version of the data's layout. */
#ifdef __cplusplus
extern "C" {
#endif
extern __attribute__((
    __visibility__("default"))) rowmap_registry rowmap_registry_3;
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
__attribute__((__weak__)) rowmap_registry rowmap_registry_3;

#ifdef __cplusplus
}
#endif

ROWMAP_FN void rowmap_lock(int *locked) {
  while (__atomic_exchange_n(locked, 1, __ATOMIC_ACQUIRE))
    rowmap_yield();
}

ROWMAP_FN void rowmap_unlock(int *locked) {
  __atomic_store_n(locked, 0, __ATOMIC_RELEASE);
}

ROWMAP_FN rowmap_state *rowmap_state_of_device(void) {
  const int model = rowmap_now.section->model;
  rowmap_entry *entry;
  rowmap_lock(&rowmap_registry_3.locked);
  entry = rowmap_registry_3.first;
  while (entry && (entry->model != model || entry->device != ROWMAP_DEVICE))
    entry = entry->next;
  if (!entry) {
    rowmap_state *fresh = ROWMAP_NEW(rowmap_state, 1);
    if (model ==
        ROWMAP_OPENMP) /* Clang 19 maps globals at its first directive. */
      rowmap_apply(ROWMAP_DO_RETAIN, 0, 0);
    entry = ROWMAP_NEW(rowmap_entry, 1);
    entry->model = model;
    entry->device = ROWMAP_DEVICE;
    entry->state = rowmap_agree_on_state(fresh);
    entry->next = rowmap_registry_3.first;
    rowmap_registry_3.first = entry;
    if (entry->state != fresh)
      rowmap_free(fresh);
  }
  rowmap_unlock(&rowmap_registry_3.locked);
  return entry->state;
}

/** The number of the device of `section`, or ROWMAP_NO_DEVICE for the host. */
ROWMAP_FN int rowmap_resolve(const rowmap_section *section) {
  rowmap_now.section = section;
  rowmap_now.backend = rowmap_backend_of(section->model);
  if (section->device == ROWMAP_NO_DEVICE || !rowmap_now.backend)
    return ROWMAP_NO_DEVICE;
  return ROWMAP_DEVICE = rowmap_now.backend->resolve(section->device);
}

/** Starts an operation on `section`, unless its device is the host. Returns
 *  whether it did; then rowmap_finish must follow. */
ROWMAP_FN int rowmap_start(const rowmap_section *section) {
  if (rowmap_resolve(section) == ROWMAP_NO_DEVICE)
    return 0;
  rowmap_now.state = rowmap_state_of_device();
  rowmap_lock(&ROWMAP_STATE.locked);
  return 1;
}

ROWMAP_FN void rowmap_finish(void) { rowmap_unlock(&ROWMAP_STATE.locked); }

/** Whether the whole device was reset, which takes the rows away too. */
ROWMAP_FN int rowmap_was_reset(const rowmap_pool *pool) {
  return pool && pool->published && !rowmap_is_present(pool->rows.at[0]);
}

/** Stops if a table was released behind the header's back. */
ROWMAP_FN void rowmap_check_at_exit(void) {
  rowmap_section section = rowmap_base(0, 0, "", __FILE__, __LINE__);
  const rowmap_entry *entry;
  rowmap_int i;
  for (entry = rowmap_registry_3.first; entry; entry = entry->next) {
    rowmap_list all;
    section.model = entry->model;
    section.device = entry->device;
    /* A thread that calls exit() may hold the lock. */
    if (!entry->state->record_count ||
        rowmap_resolve(&section) != entry->device ||
        __atomic_exchange_n(&entry->state->locked, 1, __ATOMIC_ACQUIRE))
      continue;
    all = rowmap_overlapping(entry->state->records, 0, ROWMAP_HUGE);
    for (i = 0; i < all.count; ++i) {
      const rowmap_record *record = (rowmap_record *)all.items[i];
      if (record->owns_table && !rowmap_is_present(record->node.begin) &&
          !rowmap_was_reset(record->levels[1].own))
        rowmap_stop_for_release(record->source);
    }
    rowmap_list_free(all);
    all = rowmap_overlapping(entry->state->objects, 0, ROWMAP_HUGE);
    for (i = 0; i < all.count; ++i) {
      const rowmap_object *object = (rowmap_object *)all.items[i];
      if (!rowmap_is_present(object->node.begin) &&
          !rowmap_was_reset(object->targets.own))
        rowmap_stop_for_release(object->source);
    }
    rowmap_list_free(all);
    rowmap_unlock(&entry->state->locked);
  }
}

/** Call it once the runtime is up, so that the check precedes its end. */
ROWMAP_FN void rowmap_watch_exit(void) {
  static int is_watching;
  if (!__atomic_exchange_n(&is_watching, 1, __ATOMIC_RELAXED))
    atexit(rowmap_check_at_exit);
}
