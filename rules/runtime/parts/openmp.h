/*===-- OpenMP ------------------------------------------------------------===*/

#ifdef _OPENMP

/* Clang links its offload library only if it is given a device to compile for.
 * So with Clang the routines are weak references, or null where the linker has
 * no such thing; rowmap_omp_resolve tests them before any is called. */
#if defined(__clang__) && defined(__ELF__)
#define ROWMAP_WEAK(name) __attribute__((__weakref__(#name), __unused__))
#define ROWMAP_IMPORT(name)                                                    \
  static __typeof__(name) rowmap_##name ROWMAP_WEAK(name)
#pragma weak omp_target_is_present /* which rewritten code may call itself */
#elif defined(__clang__) && defined(__APPLE__)
#define ROWMAP_IMPORT(name)                                                    \
  static __typeof__(name) *const rowmap_##name __attribute__((__unused__)) = 0
#else
#define ROWMAP_IMPORT(name)                                                    \
  static __typeof__(name) *rowmap_##name __attribute__((__unused__)) = name
#endif
ROWMAP_IMPORT(omp_target_alloc);
ROWMAP_IMPORT(omp_target_free);
ROWMAP_IMPORT(omp_target_is_present);
ROWMAP_IMPORT(omp_target_memcpy);
ROWMAP_IMPORT(omp_target_associate_ptr);
ROWMAP_IMPORT(omp_target_disassociate_ptr);

/** Compilers differ on what numbers such as -1 mean, so this maps a byte with
 *  the number and looks where it went. */
ROWMAP_FN int rowmap_omp_find_device(int special) {
  int found = ROWMAP_NO_DEVICE, device;
  char probe = 0;
#pragma omp target data map(alloc : probe) device(special)
  for (device = 0; device < omp_get_num_devices(); ++device)
    if (rowmap_omp_target_is_present(&probe, device))
      found = device;
  return found;
}

ROWMAP_FN int rowmap_omp_resolve(int device) {
  const int count = omp_get_num_devices();
  if (device == ROWMAP_DEFAULT_DEVICE)
    device = omp_get_default_device();
  if (!count || device == omp_get_initial_device())
    return ROWMAP_NO_DEVICE;
  ROWMAP_DEVICE = device;
  if (!rowmap_omp_target_alloc || !rowmap_omp_target_free ||
      !rowmap_omp_target_is_present || !rowmap_omp_target_memcpy ||
      !rowmap_omp_target_associate_ptr || !rowmap_omp_target_disassociate_ptr)
    rowmap_stop("this file is not linked with OpenMP's offload library");
  return device >= 0 && device < count ? device
                                       : rowmap_omp_find_device(device);
}

ROWMAP_FN int rowmap_omp_is_present(char *host) {
  return rowmap_omp_target_is_present(host, ROWMAP_DEVICE);
}

ROWMAP_FN void *rowmap_omp_device_address(char *host) {
  const int device = ROWMAP_DEVICE;
  void *address = NULL;
#pragma omp target data use_device_ptr(host) device(device)
  address = host;
  return address;
}

ROWMAP_FN void *rowmap_omp_allocate(size_t size) {
  return rowmap_omp_target_alloc(size, ROWMAP_DEVICE);
}

ROWMAP_FN void rowmap_omp_deallocate(void *block) {
  rowmap_omp_target_free(block, ROWMAP_DEVICE);
}

ROWMAP_FN int rowmap_omp_copy(char *host, char *copy, size_t size,
                              int direction) {
  const int here = omp_get_initial_device(), there = ROWMAP_DEVICE;
  if (direction == ROWMAP_TO)
    return !rowmap_omp_target_memcpy(copy, host, size, 0, 0, there, here);
  return !rowmap_omp_target_memcpy(host, copy, size, 0, 0, here, there);
}

ROWMAP_FN int rowmap_omp_associate(char *host, char *copy, size_t size) {
  return !rowmap_omp_target_associate_ptr(host, copy, size, 0, ROWMAP_DEVICE);
}

ROWMAP_FN void rowmap_omp_disassociate(char *host) {
  rowmap_omp_target_disassociate_ptr(host, ROWMAP_DEVICE);
}

/* NOLINTBEGIN(bugprone-branch-clone) */
ROWMAP_FN void rowmap_omp_apply(rowmap_action action, char *host, size_t size) {
  const int device = ROWMAP_DEVICE;
  (void)host, (void)size, (void)device;
  if (action == ROWMAP_DO_RETAIN) {
#pragma omp target enter data map(alloc : host[0 : size]) device(device)
  } else if (action == ROWMAP_DO_RELEASE) {
#pragma omp target exit data map(release : host[0 : size]) device(device)
  } else if (action == ROWMAP_DO_FETCH_AND_RELEASE) {
#pragma omp target exit data map(from : host[0 : size]) device(device)
  } else if (action == ROWMAP_DO_DELETE) {
#pragma omp target exit data map(delete : host[0 : size]) device(device)
  } else if (action == ROWMAP_DO_UPDATE_TO) {
#pragma omp target update to(host[0 : size]) device(device)
  } else {
#pragma omp target update from(host[0 : size]) device(device)
  }
}

ROWMAP_FN void rowmap_omp_retain(char *table, rowmap_int at, size_t size) {
  const int device = ROWMAP_DEVICE;
  (void)table, (void)at, (void)size, (void)device;
#pragma omp target enter data map(alloc : table[at : size]) device(device)
}

ROWMAP_FN void rowmap_omp_apply_through(rowmap_action action, void *holder,
                                        rowmap_int at, size_t size) {
  rowmap_holder *h = (rowmap_holder *)holder;
  char **slot = (char **)holder;
  const int device = ROWMAP_DEVICE;
  (void)h, (void)slot, (void)at, (void)size, (void)device;
#if ROWMAP_ATTACHES_SLOTS
  /* With `h->table`, this GCC leaks a block if the member starts a mapped one.
   * With `slot[0]` it attaches before it maps, so the bytes must be there. */
  if (action == ROWMAP_DO_RETAIN) {
    rowmap_omp_apply(ROWMAP_DO_RETAIN, h->table + at, size);
#pragma omp target enter data map(alloc : slot[0][at : size]) device(device)
    rowmap_omp_apply(ROWMAP_DO_RELEASE, h->table + at, size);
  } else {
#pragma omp target exit data map(release : slot[0][at : size]) device(device)
  }
#else
  if (action == ROWMAP_DO_RETAIN) {
#pragma omp target enter data map(alloc : h->table[at : size]) device(device)
  } else {
#pragma omp target exit data map(release : h->table[at : size]) device(device)
  }
#endif
}
/* NOLINTEND(bugprone-branch-clone) */

ROWMAP_FN void rowmap_omp_attach(void *holder, int attaches) {
  char *target = ((rowmap_holder *)holder)->table;
  if (!attaches && target && rowmap_omp_is_present(target))
    rowmap_omp_apply(ROWMAP_DO_RETAIN, target, 1);
  rowmap_omp_apply_through(attaches ? ROWMAP_DO_RETAIN : ROWMAP_DO_RELEASE,
                           holder, 0, 1);
  if (attaches)
    rowmap_omp_apply(ROWMAP_DO_RELEASE, target, 1);
}

ROWMAP_FN const rowmap_backend *rowmap_omp_backend(void) {
  static const rowmap_backend backend = {
      rowmap_omp_resolve,   rowmap_omp_is_present,    rowmap_omp_device_address,
      rowmap_omp_allocate,  rowmap_omp_deallocate,    rowmap_omp_copy,
      rowmap_omp_associate, rowmap_omp_disassociate,  rowmap_omp_apply,
      rowmap_omp_retain,    rowmap_omp_apply_through, rowmap_omp_attach};
  return &backend;
}

#else
#define rowmap_omp_backend() ((const rowmap_backend *)NULL)
#endif
