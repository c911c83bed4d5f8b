/*===- dialects.c - The macros on many types, in C89 that is also C++ -----===
 *
 * The result is the same with a device and without one.
 *
 *===----------------------------------------------------------------------===*/

#include "rules/runtime/rowmap.h"

#ifdef SHARED_MEMORY
#pragma omp requires unified_shared_memory
#endif

static int evaluations;

static int counted(int value) {
  ++evaluations;
  return value;
}

static int has_element_size(rowmap_section section, size_t size) {
  return (size_t)section.element_size == size;
}

static int types_are_taken(size_t n, unsigned char m) {
  const float *const *constant = 0;
  volatile short *__restrict volatile *qualified = 0;
  int (**of_arrays)[3] = 0;
  char **array_of_tables[2] = {0, 0};
  (void)ROWMAP_2D(constant + counted(0), counted(0), counted(0), counted(0),
                  counted(0), counted(0));
  return evaluations == 6 &&
         has_element_size(ROWMAP_2D(constant, 0u, n, 0L, m, 0), 4) &&
         has_element_size(ROWMAP_2D(qualified, 0, n, 0, m, 0u), 2) &&
         has_element_size(ROWMAP_2D(of_arrays, 0, n, 0, m, 0), 12) &&
         has_element_size(ROWMAP_3D(array_of_tables, 0, n, 0, n, 0, m, 0), 1);
}

#if defined(__STDC_VERSION__)
static int variable_length_elements_are_not_read(int k) {
  int (**a)[k] = 0;
  return has_element_size(ROWMAP_2D(a, 0, 0, 0, 1, 0), k * sizeof(int));
}
#else
static int variable_length_elements_are_not_read(int k) { return k; }
#endif

struct list {
  int count;
  const char *name;
  int *const *items;
  void *bytes;
  int (*pairs[2])[2];
};

static ROWMAP_INLINE void list_shape(const struct list *list) {
  ROWMAP_INDICES(i, j);
  ROWMAP_FOLLOW_STRING(list->name);
  ROWMAP_FOLLOW(list->bytes, 0, 4);
  ROWMAP_EACH (i, list->items, 0, list->count)
    ROWMAP_FOLLOW(list->items[i], 0, 2u);
  ROWMAP_FOR (j, 2) {
    ROWMAP_FOLLOW(list->pairs[j], 0, 1);
  }
}

static int objects_are_taken(int *const *items) {
  static struct list blank;
  struct list one = blank, *lists = &one;
  one.count = 2;
  one.name = "a";
  one.items = items;
  ROWMAP_ENTER_DATA(to, ROWMAP_OBJECTS(lists, 0, 1, k, list_shape(&lists[k])));
  {
    ROWMAP_ENTER(deep, to, ROWMAP_OBJECT(one, list_shape(&one)));
#ifdef _OPENMP
#pragma omp target map(alloc : one)
#endif
    one.items[0][0] = (unsigned char)one.name[0];
    ROWMAP_EXIT(deep, from);
  }
  ROWMAP_UPDATE(from, ROWMAP_OBJECT(one));
  ROWMAP_EXIT_DATA(release, ROWMAP_OBJECTS(lists, 0, 1));
  return lists->items[0][0] == 'a';
}

int main(void) {
  int first[2] = {1, 2}, second[2] = {3, 4}, *table[2], **a = table;
  rowmap_section rows;
  a[0] = first;
  a[1] = second;
  rows = ROWMAP_2D(a, 0, 2, 0, 2, ROWMAP_DEFAULT_DEVICE);
#pragma omp target enter data map(alloc : a[0 : 2])
  rowmap_enter(&rows, ROWMAP_TO);
#pragma omp target map(alloc : a[0 : 2])
  a[1][1] += a[0][1];
#ifndef SHARED_MEMORY
  if (omp_get_num_devices() > 0 &&
      !omp_target_is_present((void *)a, rows.device))
    return 1;
#endif
  rowmap_update(&rows, ROWMAP_FROM);
  rowmap_exit(&rows, ROWMAP_FROM);
#pragma omp target exit data map(release : a[0 : 2])
  {
    ROWMAP_ENTER(again, to, a, 0, 2, 0, ROWMAP_JAGGED(i, 0, 2, i + 1));
#pragma omp target map(alloc : a[0 : 2])
    a[1][0] += a[0][0];
    ROWMAP_EXIT(again, from);
  }
  return !(second[0] == 4 && second[1] == 6 && types_are_taken(2, 2) &&
           objects_are_taken(a) && variable_length_elements_are_not_read(5));
}
