/*===-- Walks in C++ ------------------------------------------------------===*/

/* The standard's classes are told apart by their members' names, so none of its
 * headers is needed. The layouts are those of libstdc++ and libc++. Each object
 * is compared with what its own functions say, and another layout stops. */
#ifdef __cplusplus
#define ROWMAP_IS_SET(slot) rowmap_is_set(slot, 0)
#define ROWMAP_STEP(slot, lower, length)                                       \
  rowmap_step((ptrdiff_t)&(slot), slot, lower, length, 0)

extern "C++" {
template <class T> struct rowmap_element {
  static const size_t size = sizeof(T), alignment = __alignof__(T);
  static const int flags = 0;
};
template <> struct rowmap_element<void> : rowmap_element<char> {};
template <class T> struct rowmap_element<const T> : rowmap_element<T> {
  static const int flags = ROWMAP_CONSTANT;
};

template <class T>
ROWMAP_FN void rowmap_visit_as(ptrdiff_t slot, int role, T *base,
                               ptrdiff_t lower, ptrdiff_t length) {
  rowmap_visit(slot, role | rowmap_element<T>::flags, (ptrdiff_t)base, lower,
               length, rowmap_element<T>::size, rowmap_element<T>::alignment);
}

ROWMAP_FN void rowmap_visit_plain(ptrdiff_t slot, int role) {
  rowmap_visit(slot, role, 0, 0, 0, 1, 1);
}

/** Whether word `index` of the object at `at` is `value`. */
ROWMAP_FN bool rowmap_has_word(ptrdiff_t at, size_t index, ptrdiff_t value) {
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  return !__builtin_memcmp((ptrdiff_t *)at + index, &value, sizeof value);
}

template <class T> ROWMAP_FN bool rowmap_is_set(T *pointer, int) {
  return pointer != 0;
}
template <class Owner>
ROWMAP_FN bool rowmap_is_set(const Owner &owner,
                             typename Owner::deleter_type *) {
  return owner.get() != 0;
}
template <class Container>
ROWMAP_FN bool rowmap_is_set(const Container &,
                             typename Container::allocator_type *) {
  return true;
}

template <class T>
ROWMAP_FN void rowmap_step(ptrdiff_t at, T *pointer, ptrdiff_t lower,
                           ptrdiff_t length, int) {
  rowmap_visit_as(at, ROWMAP_POINTER, pointer, lower, length);
}

/** A unique_ptr. Its deleter may lie on either side of the pointer. */
template <class Owner>
ROWMAP_FN void rowmap_step(ptrdiff_t at, const Owner &owner, ptrdiff_t lower,
                           ptrdiff_t length, typename Owner::deleter_type *) {
  int found = 0;
  for (size_t i = 0; i < sizeof owner / sizeof at; ++i)
    if (rowmap_has_word(at, i, (ptrdiff_t)owner.get())) {
      rowmap_visit_as(at + (ptrdiff_t)(i * sizeof at), ROWMAP_BUFFER,
                      owner.get(), lower, length);
      ++found;
    }
  if (!found)
    rowmap_visit_plain(at, ROWMAP_UNKNOWN_LAYOUT);
}

/** A string. libstdc++ points to the text even if that is short, and inside. */
template <class String>
ROWMAP_FN void rowmap_step_into(ptrdiff_t at, const String &text,
                                ptrdiff_t lower, ptrdiff_t length,
                                typename String::traits_type *) {
  typedef typename String::value_type Letter;
  const ptrdiff_t word = sizeof at, size = (ptrdiff_t)text.size();
  const ptrdiff_t data = (ptrdiff_t)text.data();
  const size_t index = sizeof text == 3 * sizeof at ? 2 : 0;
  if (index && data == at + (ptrdiff_t)sizeof(Letter)) {
    rowmap_visit_plain(at, ROWMAP_SIZE_BYTE);
  } else if (sizeof text >= 3 * sizeof at && rowmap_has_word(at, index, data) &&
             rowmap_has_word(at, 1, size)) {
    rowmap_visit_as(at + (ptrdiff_t)index * word, ROWMAP_BUFFER, text.data(),
                    lower, length + (lower + length == size));
    rowmap_visit_plain(at + word, ROWMAP_SIZE_WORD);
    if (index)
      rowmap_visit_plain(at, ROWMAP_SIZE_WORD);
  } else {
    rowmap_visit_plain(at, ROWMAP_UNKNOWN_LAYOUT);
  }
}

/** A vector, which is three pointers. */
template <class Vector>
ROWMAP_FN void rowmap_step_into(ptrdiff_t at, const Vector &vector,
                                ptrdiff_t lower, ptrdiff_t length, ...) {
  typedef typename Vector::value_type T;
  T *const data = const_cast<T *>(vector.data());
  T *const words[] = {data, data + vector.size(), data + vector.capacity()};
  for (size_t i = 0; i < 3; ++i)
    if (sizeof vector == sizeof words &&
        rowmap_has_word(at, i, (ptrdiff_t)words[i]))
      rowmap_visit_as(at + (ptrdiff_t)(i * sizeof at), ROWMAP_BUFFER + (int)i,
                      data, lower, length);
    else
      rowmap_visit_plain(at, ROWMAP_UNKNOWN_LAYOUT);
}

template <class Container>
ROWMAP_FN void rowmap_step(ptrdiff_t at, const Container &container,
                           ptrdiff_t lower, ptrdiff_t length,
                           typename Container::allocator_type *) {
  if (length > 0 &&
      (lower < 0 || lower + length > (ptrdiff_t)container.capacity()))
    rowmap_visit_plain(at, ROWMAP_BEYOND_CONTAINER);
  rowmap_step_into(at, container, lower, length, 0);
}

template <class T> ROWMAP_FN void rowmap_follow_each(const T *, size_t, ...) {}
template <class Container>
ROWMAP_FN void rowmap_follow_each(const Container *items, size_t count,
                                  typename Container::allocator_type *);

template <class Container>
ROWMAP_FN void rowmap_follow_all(const Container &container,
                                 typename Container::allocator_type *) {
  ROWMAP_STEP(container, 0, (ptrdiff_t)container.size());
  rowmap_follow_each(container.data(), container.size(), 0);
}

template <class Container>
ROWMAP_FN void rowmap_follow_each(const Container *items, size_t count,
                                  typename Container::allocator_type *) {
  for (size_t i = 0; i < count; ++i)
    rowmap_follow_all(items[i], 0);
}
}
#endif
