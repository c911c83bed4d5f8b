/*===-- OpenACC -----------------------------------------------------------===*/

#ifdef _OPENACC

/** OpenACC's routines all work on the thread's current device. */
ROWMAP_FN int rowmap_acc_resolve(int device) {
  const acc_device_t type = acc_get_device_type();
  (void)device;
  if (type == acc_device_none || type == acc_device_host)
    return ROWMAP_NO_DEVICE;
  return acc_get_device_num(type);
}

ROWMAP_FN int rowmap_acc_is_present(char *host) {
  return acc_is_present(host, 1);
}

ROWMAP_FN void *rowmap_acc_device_address(char *host) {
  return acc_deviceptr(host);
}

ROWMAP_FN void *rowmap_acc_allocate(size_t size) { return acc_malloc(size); }

ROWMAP_FN void rowmap_acc_deallocate(void *block) { acc_free(block); }

ROWMAP_FN int rowmap_acc_copy(char *host, char *copy, size_t size,
                              int direction) {
  if (direction == ROWMAP_TO)
    acc_memcpy_to_device(copy, host, size);
  else
    acc_memcpy_from_device(host, copy, size);
  return 1;
}

#ifdef ROWMAP_LIBGOMP
/* libgomp's acc_map_data searches all mappings, which takes minutes for many
 * rows. Its OpenMP routines don't, and keep the same list. */
#ifdef __cplusplus
extern "C" {
#endif
int rowmap_gomp_associate(const void *, const void *, size_t, size_t,
                          int) __asm__("omp_target_associate_ptr");
int rowmap_gomp_disassociate(const void *,
                             int) __asm__("omp_target_disassociate_ptr");
#ifdef __cplusplus
}
#endif

/** Whether OpenMP has the same number for the device. */
ROWMAP_FN int rowmap_acc_is_openmp(void) {
  char probe[2] = {0, 0};
  if (!ROWMAP_STATE.is_openmp) {
    ROWMAP_STATE.is_openmp = -1;
    if (!rowmap_gomp_associate(&probe[0], &probe[1], 1, 0, ROWMAP_DEVICE)) {
      ROWMAP_STATE.is_openmp = acc_is_present(probe, 1) ? 1 : -1;
      rowmap_gomp_disassociate(probe, ROWMAP_DEVICE);
    }
  }
  return ROWMAP_STATE.is_openmp > 0;
}
#endif

ROWMAP_FN int rowmap_acc_associate(char *host, char *copy, size_t size) {
#ifdef ROWMAP_LIBGOMP
  if (rowmap_acc_is_openmp())
    return !rowmap_gomp_associate(host, copy, size, 0, ROWMAP_DEVICE);
#endif
  acc_map_data(host, copy, size);
  return 1;
}

ROWMAP_FN void rowmap_acc_disassociate(char *host) {
#ifdef ROWMAP_LIBGOMP
  if (rowmap_acc_is_openmp()) {
    rowmap_gomp_disassociate(host, ROWMAP_DEVICE);
    return;
  }
#endif
  acc_unmap_data(host);
}

ROWMAP_FN void rowmap_acc_apply(rowmap_action action, char *host, size_t size) {
  if (action == ROWMAP_DO_RETAIN)
    acc_create(host, size);
  else if (action == ROWMAP_DO_RELEASE)
    acc_delete(host, size);
  else if (action == ROWMAP_DO_FETCH_AND_RELEASE)
    acc_copyout(host, size);
  else if (action == ROWMAP_DO_DELETE)
    acc_delete_finalize(host, size);
  else if (action == ROWMAP_DO_UPDATE_TO)
    acc_update_device(host, size);
  else
    acc_update_self(host, size);
}

ROWMAP_FN void rowmap_acc_retain(char *table, rowmap_int at, size_t size) {
  acc_create(table + at, size);
}

/** Not acc_attach, which needs the table's first slot to be among the bytes. */
ROWMAP_FN void rowmap_acc_apply_through(rowmap_action action, void *holder,
                                        rowmap_int at, size_t size) {
  rowmap_holder *h = (rowmap_holder *)holder;
  (void)h, (void)at, (void)size;
  if (action == ROWMAP_DO_RETAIN) { /* NOLINT(bugprone-branch-clone) */
#pragma acc enter data create(h->table[at : size])
  } else {
#pragma acc exit data delete (h->table[at : size])
  }
}

ROWMAP_FN void rowmap_acc_attach(void *holder, int attaches) {
  if (attaches)
    acc_attach((void **)holder);
  else
    acc_detach((void **)holder);
}

ROWMAP_FN const rowmap_backend *rowmap_acc_backend(void) {
  static const rowmap_backend backend = {
      rowmap_acc_resolve,   rowmap_acc_is_present,    rowmap_acc_device_address,
      rowmap_acc_allocate,  rowmap_acc_deallocate,    rowmap_acc_copy,
      rowmap_acc_associate, rowmap_acc_disassociate,  rowmap_acc_apply,
      rowmap_acc_retain,    rowmap_acc_apply_through, rowmap_acc_attach};
  return &backend;
}

#else
#define rowmap_acc_is_openmp() 0
#define rowmap_acc_backend() ((const rowmap_backend *)NULL)
#endif
