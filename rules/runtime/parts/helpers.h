/*===-- Helpers -----------------------------------------------------------===*/

ROWMAP_FN rowmap_int rowmap_min(rowmap_int a, rowmap_int b) {
  return a < b ? a : b;
}

ROWMAP_FN rowmap_int rowmap_max(rowmap_int a, rowmap_int b) {
  return a > b ? a : b;
}

ROWMAP_FN char *rowmap_pointer(rowmap_int address) {
  return (char *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/** Reads the pointer, of whatever type, at a host address. */
ROWMAP_FN rowmap_int rowmap_load(rowmap_int slot) {
  rowmap_int value;
  __builtin_memcpy(&value, rowmap_pointer(slot), sizeof value);
  return value;
}

ROWMAP_FN rowmap_source rowmap_here(void) {
  rowmap_source source;
  source.name = rowmap_now.section->name;
  source.file = rowmap_now.section->file;
  source.line = rowmap_now.section->line;
  return source;
}

/** Starts the message with which the program stops. */
ROWMAP_FN void rowmap_complain(rowmap_source source) {
  fflush(NULL);
  fprintf(stderr, "%s:%d: rowmap: error: '%s' on device %d: ", source.file,
          source.line, source.name, ROWMAP_DEVICE);
}

ROWMAP_FN __attribute__((__noreturn__)) void rowmap_stop(const char *message) {
  rowmap_complain(rowmap_here());
  fprintf(stderr, "%s\n", message);
  abort();
}

/** Stops the program with the message "`before` `number` `after`". */
ROWMAP_FN __attribute__((__noreturn__)) void
rowmap_fail(const char *before, rowmap_int number, const char *after) {
  rowmap_complain(rowmap_here());
  fprintf(stderr, "%s %ld %s\n", before, (long)number, after);
  abort();
}
