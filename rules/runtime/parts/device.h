/*===-- The current device, in either model -------------------------------===*/

/** Null if this file is built without that model. */
ROWMAP_FN const rowmap_backend *rowmap_backend_of(int model) {
  return model == ROWMAP_OPENMP ? rowmap_omp_backend() : rowmap_acc_backend();
}

ROWMAP_FN int rowmap_is_present(rowmap_int host) {
  return host && rowmap_now.backend->is_present(rowmap_pointer(host));
}

/** The device address of a host address that is present. */
ROWMAP_FN rowmap_int rowmap_device_address(rowmap_int host) {
  return (rowmap_int)rowmap_now.backend->device_address(rowmap_pointer(host));
}

/** Whether the device has a copy of its own of the byte at `host`. Where it
 *  shares the host's memory, everything may count as present. */
ROWMAP_FN int rowmap_has_copy(rowmap_int host) {
  return rowmap_is_present(host) && rowmap_device_address(host) != host;
}

/** The device's copy of a range, or 0 unless that is there in one piece. */
ROWMAP_FN rowmap_int rowmap_whole_copy(rowmap_int host, rowmap_int size) {
  const rowmap_int last = host + size - 1;
  rowmap_int copy;
  if (!rowmap_is_present(host) || !rowmap_is_present(last))
    return 0;
  copy = rowmap_device_address(host);
  return rowmap_device_address(last) - last == copy - host ? copy : 0;
}

/** Returns whether the runtime accepted the association. */
ROWMAP_FN int rowmap_associate(rowmap_int host, rowmap_int copy,
                               rowmap_int size) {
  return rowmap_now.backend->associate(rowmap_pointer(host),
                                       rowmap_pointer(copy), (size_t)size);
}

ROWMAP_FN void rowmap_disassociate(rowmap_int host) {
  rowmap_now.backend->disassociate(rowmap_pointer(host));
}

ROWMAP_FN void rowmap_memcpy(rowmap_int host, rowmap_int copy, rowmap_int size,
                             int direction) {
  if (!rowmap_now.backend->copy(rowmap_pointer(host), rowmap_pointer(copy),
                                (size_t)size, direction))
    rowmap_fail("cannot copy", size,
                direction == ROWMAP_TO ? "bytes to the device"
                                       : "bytes from the device");
}

ROWMAP_FN void rowmap_apply(rowmap_action action, rowmap_int host,
                            rowmap_int size) {
  rowmap_now.backend->apply(action, rowmap_pointer(host), (size_t)size);
}

/** What an exit with `flags` does, apart from any copy. */
ROWMAP_FN rowmap_action rowmap_drop_action(int flags) {
  return flags & ROWMAP_DELETE ? ROWMAP_DO_DELETE : ROWMAP_DO_RELEASE;
}
