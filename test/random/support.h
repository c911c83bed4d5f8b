/*===- support.h - The matrices of a random program ---------------*- C -*-===*\
 * Allocates matrices of any type and layout, fills them and prints checksums,
 * so that a generated program holds little but directives and kernels.
\*===----------------------------------------------------------------------===*/

#ifndef ROWMAP_TEST_RANDOM_SUPPORT_H
#define ROWMAP_TEST_RANDOM_SUPPORT_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MAX_DEPTH 4
#define MAX_EXTENT 6

struct Cell {
  char Tag;
  double Value;
};

enum Element { OfChar, OfShort, OfInt, OfLong, OfFloat, OfDouble, OfCell };

enum Layout {
  Scattered, /* one malloc for each row */
  Slab,      /* one for each level */
  Joined,    /* one for everything */
  Padded,    /* a slab with gaps between the rows */
  Shuffled,  /* a slab with the rows out of order */
  TrueArray  /* no tables; the block holds the window alone */
};

struct Shape {
  enum Element Type;
  enum Layout Rows;
  int Depth;
  int Extents[MAX_DEPTH], IsArray[MAX_DEPTH];
  int WindowStart[MAX_DEPTH], WindowLength[MAX_DEPTH];
  /** The index of the first element in each dimension. */
  int Origins[MAX_DEPTH];
  /** The row that each slot of the first table points to; -1 for none. */
  int Slots[MAX_EXTENT];
};

/** Makes the program's matrices, each filled with its own number as salt. */
void create(const struct Shape *Shapes, int Count);
/** The first table of a matrix, or its true array. */
void *root(int Number);
/** Moves the first table of a matrix into an array of the program's. */
void adopt(int Number, void *Array);
/** What exchanging two row pointers does, for a true array from root(). */
void exchange(void *Root, int First, int Second);
void refill(int Number, int Salt);
/** Prints a checksum of each matrix, and any change to its tables or gaps. */
void show(void);

/** Returns its argument, so that no analysis can tell what that was. */
__attribute__((const)) size_t hidden(size_t Length);
/** A string of up to eight letters. */
__attribute__((const)) const char *word(int Length);

#ifdef __cplusplus
}
#endif

#endif
