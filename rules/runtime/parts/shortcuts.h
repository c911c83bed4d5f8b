/*===-- Shortcuts that no standard promises -------------------------------===*/

/* Each function here has a portable way too. */
#if defined(ROWMAP_LIBOMPTARGET) || defined(ROWMAP_LIBGOMP)
#define ROWMAP_SHORTCUTS (rowmap_now.section->model == ROWMAP_OPENMP)

#include <dlfcn.h>
static __typeof__(dlopen) rowmap_dlopen __attribute__((__weakref__("dlopen")));
static __typeof__(dlsym) rowmap_dlsym __attribute__((__weakref__("dlsym")));

/** A function of NVIDIA's driver, if the runtime has loaded that. */
ROWMAP_FN void *rowmap_driver_function(const char *name) {
  if (!rowmap_dlopen || !rowmap_dlsym)
    return NULL;
  if (!ROWMAP_STATE.driver)
    ROWMAP_STATE.driver =
        rowmap_dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return ROWMAP_STATE.driver ? rowmap_dlsym(ROWMAP_STATE.driver, name) : NULL;
}
#else
#define ROWMAP_SHORTCUTS 0
#define rowmap_driver_function(name) NULL
#endif

#define ROWMAP_DRIVER(type, name)                                              \
  (__extension__(type) rowmap_driver_function(name))
typedef int (*rowmap_driver_pin)(void *, size_t, unsigned);
typedef int (*rowmap_driver_start)(rowmap_int, rowmap_int, rowmap_int, void *);
typedef int (*rowmap_driver_query)(void *);
typedef int (*rowmap_driver_attribute)(void *, int, rowmap_int);

#ifdef ROWMAP_LIBOMPTARGET
/* What Clang calls for `enter data` and `exit data`. Only so can a map be made
 * implicit, which lets it match the first mapping that it overlaps. */
typedef void rowmap_entry_point(void *, __INT64_TYPE__, int, char **, char **,
                                __INT64_TYPE__ *, __INT64_TYPE__ *, void *,
                                void *);
static rowmap_entry_point
    rowmap_tgt_enter ROWMAP_WEAK(__tgt_target_data_begin_mapper);
static rowmap_entry_point
    rowmap_tgt_exit ROWMAP_WEAK(__tgt_target_data_end_mapper);
#define ROWMAP_IMPLICIT_MAPS                                                   \
  (ROWMAP_SHORTCUTS && rowmap_tgt_enter && rowmap_tgt_exit)

ROWMAP_FN rowmap_int rowmap_implicit_map(rowmap_entry_point *directive,
                                         rowmap_int host, __INT64_TYPE__ size,
                                         __INT64_TYPE__ type) {
  const int implicit = 0x200;
  char *base = rowmap_pointer(host), *begin = base;
  type |= implicit;
  directive(NULL, ROWMAP_DEVICE, 1, &base, &begin, &size, &type, NULL, NULL);
  return (rowmap_int)base;
}
#endif

/** Whether none of the rows is mapped. "No" is always safe: OpenMP can only be
 *  asked about single addresses, so each row then costs a call. */
ROWMAP_FN int rowmap_surely_absent(rowmap_rows set) {
  rowmap_int begin = set.at[0], last = rowmap_set_end(&set) - 1;
#if defined(ROWMAP_LIBOMPTARGET)
  /* Marks the last byte, and asks for the first mapping in the range. There is
   * always one, so none is created; and members change no reference count. */
  const __INT64_TYPE__ return_address = 0x40, member = (__INT64_TYPE__)1 << 48;
  rowmap_int found;
  if (!ROWMAP_IMPLICIT_MAPS || rowmap_is_present(last) ||
      !rowmap_associate(last, last + 1, 1))
    return 0;
  found = rowmap_implicit_map(rowmap_tgt_enter, begin, last + 1 - begin,
                              return_address | member);
  rowmap_disassociate(last);
  return found == begin + 1;
#elif defined(ROWMAP_LIBGOMP)
  /* libgomp refuses an association that overlaps a mapping. One that it accepts
   * claims the gaps between the rows for a moment, when no other thread must
   * map them. So the rows have to be evenly spaced, with no more than malloc's
   * headers between them, or else too many to ask about, outside any team. */
  const rowmap_int header = 3 * ROWMAP_SLOT, too_many = 8192;
  rowmap_int stride = set.at[1] - begin;
  if ((!ROWMAP_SHORTCUTS && !rowmap_acc_is_openmp()) ||
      (set.at[set.count - 1] - begin) / (set.count - 1) != stride ||
      (stride > set.size + header &&
       (set.count < too_many || rowmap_in_parallel())) ||
      !rowmap_associate(begin, begin + 1, last + 1 - begin))
    return 0;
  rowmap_disassociate(begin);
  return 1;
#else
  (void)begin, (void)last;
  return 0;
#endif
}

/** Whether a row can be in one mapping with an earlier row, whose device copy
 *  is at `previous`, given that they are as far apart there as on the host. */
ROWMAP_FN int rowmap_may_continue(const rowmap_place *row,
                                  rowmap_int previous) {
#ifdef ROWMAP_LIBOMPTARGET
  /* On a GPU, two mappings may be adjacent: then their blocks differ. */
  rowmap_driver_attribute get =
      ROWMAP_DRIVER(rowmap_driver_attribute, "cuPointerGetAttribute");
  const int buffer_id = 7;
  __INT64_TYPE__ own, before;
  if (get && !get(&own, buffer_id, row->copy) &&
      !get(&before, buffer_id, previous))
    return own == before;
#elif defined(ROWMAP_LIBGOMP)
  /* It accepts, to no effect, an association that repeats a mapping's start. */
  if (ROWMAP_SHORTCUTS)
    return !rowmap_associate(row->host, row->copy, 1);
#endif
  (void)previous;
  return rowmap_is_present(row->host - 1);
}

/** `map(from:)` for rows that may be in one mapping. */
ROWMAP_FN void rowmap_give_back_span(rowmap_int host, rowmap_int size) {
#ifdef ROWMAP_LIBOMPTARGET
  if (ROWMAP_IMPLICIT_MAPS) {
    rowmap_implicit_map(rowmap_tgt_exit, host, size, /* from */ 0x2);
    return;
  }
#endif
  rowmap_apply(ROWMAP_DO_FETCH_AND_RELEASE, host, size);
}

/** The state that the whole process has for the current device: `fresh`, unless
 *  another library came first. The linker may keep libraries' variables apart,
 *  but all see one runtime, which is made to note the address as the device
 *  copy of a byte that no program maps. */
ROWMAP_FN rowmap_state *rowmap_agree_on_state(rowmap_state *fresh) {
  const rowmap_int key = (rowmap_int)stderr + ROWMAP_VERSION;
  if (!ROWMAP_SHORTCUTS)
    return fresh;
  if (!rowmap_is_present(key))
    rowmap_associate(key, (rowmap_int)fresh, 1);
  if (!rowmap_has_copy(key))
    return fresh;
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return (rowmap_state *)rowmap_device_address(key);
}

/* For NVIDIA's GPUs neither runtime pins memory that it didn't allocate, and
 * Clang's sleeps through each copy, to wake later than the copy takes. So their
 * driver does both. */

/** Returns whether the device can now read the buffer directly. */
ROWMAP_FN int rowmap_pin(char *buffer, size_t size) {
  const unsigned for_all_devices = 1;
  rowmap_driver_pin pin =
      ROWMAP_DRIVER(rowmap_driver_pin, "cuMemHostRegister_v2");
  return pin && !pin(buffer, size, for_all_devices);
}

/** Polls for the end of the driver's copies. Returns whether they succeeded. */
ROWMAP_FN int rowmap_driver_wait(void) {
  const int not_ready = 600;
  rowmap_driver_query query =
      ROWMAP_DRIVER(rowmap_driver_query, "cuStreamQuery");
  int status = -1;
  while (query && (status = query(NULL)) == not_ready)
    continue;
  return !status;
}

/** Copies from or to a pinned buffer. Returns 0 if the driver can't, which
 *  leaves the copy to the runtime. */
ROWMAP_FN int rowmap_driver_copy(rowmap_int host, rowmap_int copy,
                                 rowmap_int size, int direction) {
  const int to = direction == ROWMAP_TO;
  rowmap_driver_start start =
      ROWMAP_DRIVER(rowmap_driver_start,
                    to ? "cuMemcpyHtoDAsync_v2" : "cuMemcpyDtoHAsync_v2");
  return start && !start(to ? copy : host, to ? host : copy, size, NULL) &&
         rowmap_driver_wait();
}

/** The driver's CUDA_MEMCPY2D. */
typedef struct {
  struct {
    rowmap_int x, y;
    int memory_type;
    rowmap_int host, device, array, pitch;
  } sides[2]; /* the source, and the destination */
  rowmap_int width, height;
} rowmap_rectangle;
typedef int (*rowmap_driver_start_2d)(const rowmap_rectangle *, void *);

/** The same for `spans`, which lie in `buffer` without gaps. Those
 *  that are evenly spaced, as the parts of a column are, make one copy. */
ROWMAP_FN int rowmap_driver_copy_spans(const rowmap_span *spans,
                                       rowmap_int count, char *buffer,
                                       int direction) {
  const int on_device = direction == ROWMAP_TO, on_host = !on_device;
  const rowmap_span *const end = spans + count;
  rowmap_driver_start_2d start =
      ROWMAP_DRIVER(rowmap_driver_start_2d, "cuMemcpy2DAsync_v2");
  rowmap_rectangle part;
  int status = !start;
  __builtin_memset(&part, 0, sizeof part);
  part.sides[on_host].memory_type = 1;
  part.sides[on_device].memory_type = 2;
  for (; !status && spans < end; spans += part.height) {
    const rowmap_int pitch = spans + 1 < end ? spans[1].copy - spans->copy : 0;
    const int is_valid = pitch >= spans->size && pitch < (rowmap_int)1 << 30;
    part.height = 1;
    while (is_valid && spans + part.height < end &&
           spans[part.height].size == spans->size &&
           spans[part.height].copy == spans->copy + part.height * pitch)
      ++part.height;
    part.width = part.sides[on_host].pitch = spans->size;
    part.sides[on_host].host = (rowmap_int)buffer + spans->offset;
    part.sides[on_device].device = spans->copy;
    part.sides[on_device].pitch = is_valid ? pitch : spans->size;
    status = start(&part, NULL);
  }
  return rowmap_driver_wait() && !status;
}
