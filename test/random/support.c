/*===- support.c - The matrices of a random program -----------------------===*/

#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MaxMatrices = 4, MaxCells = 256, Modulus = 97, Gap = 16, GapByte = 90 };

static const size_t Sizes[] = {
    sizeof(char),  sizeof(short),  sizeof(int),        sizeof(long),
    sizeof(float), sizeof(double), sizeof(struct Cell)};

/** A level is a dimension of pointers with the array dimensions after it. */
struct Level {
  int Blocks, Width;
  size_t Bytes;
  /** How far a pointer to a block lies past its start. */
  ptrdiff_t Bias;
  char *Block[MaxCells];
};

static struct Matrix {
  struct Shape Form;
  int Cells, LevelCount;
  struct Level Levels[MAX_DEPTH];
  /** Where a true array keeps the cells outside its window. */
  struct Cell Rim[MaxCells];
} Matrices[MaxMatrices];
static int MatrixCount;

static char *allocate(size_t Bytes) {
  char *Block = malloc(Bytes);
  if (!Block)
    abort();
  return memset(Block, GapByte, Bytes);
}

static void findLevels(struct Matrix *M) {
  const struct Shape *S = &M->Form;
  int FirstDimension[MAX_DEPTH];
  M->Cells = 1;
  M->LevelCount = 0;
  for (int D = 0; D < S->Depth; ++D) {
    if (D == 0 || (!S->IsArray[D] && S->Rows != TrueArray)) {
      FirstDimension[M->LevelCount] = D;
      M->Levels[M->LevelCount++] =
          (struct Level){.Blocks = M->Cells, .Width = 1};
    }
    M->Levels[M->LevelCount - 1].Width *=
        S->Rows == TrueArray ? S->WindowLength[D] : S->Extents[D];
    M->Cells *= S->Extents[D];
  }
  for (int K = 0; K < M->LevelCount; ++K) {
    struct Level *L = &M->Levels[K];
    int D = FirstDimension[K];
    L->Bytes =
        L->Width * (K + 1 < M->LevelCount ? sizeof(char *) : Sizes[S->Type]);
    L->Bias = -S->Origins[D] * (ptrdiff_t)(L->Bytes / S->Extents[D]);
  }
}

static void placeBlocks(struct Matrix *M) {
  enum Layout Rows = M->Form.Rows;
  char *Next = Rows == Joined
                   ? allocate(sizeof(struct Cell) * MAX_DEPTH * M->Cells)
                   : NULL;
  for (struct Level *L = M->Levels; L < M->Levels + M->LevelCount; ++L) {
    size_t Stride = L->Bytes + (Rows == Padded ? Gap : 0);
    if (Rows != Joined && Rows != Scattered)
      Next = allocate(L->Blocks * Stride);
    for (int B = 0; B < L->Blocks; ++B) {
      /* Pairs stay neighbours, and the pairs run backwards. */
      int Swapped = (B ^ 1) < L->Blocks ? B ^ 1 : B;
      int Place = Rows == Shuffled ? L->Blocks - 1 - Swapped : B;
      L->Block[B] =
          Rows == Scattered ? allocate(Stride) : Next + Place * Stride;
    }
    if (Rows == Joined)
      Next += L->Blocks * Stride;
  }
}

/** The slot that points to a block of any level but the first. */
static char **slotOf(struct Level *L, int Block) {
  struct Level *Above = L - 1;
  return (char **)Above->Block[Block / Above->Width] + Block % Above->Width;
}

static char *pointerTo(struct Level *L, int Block) {
  return Block < 0 ? NULL : L->Block[Block] + L->Bias;
}

/** Whether the level's blocks are rows that may be shared, null or pivoted. */
static int isMovable(struct Matrix *M, struct Level *L) {
  return L == M->Levels + 1 && !M->Form.IsArray[1];
}

/** The row that a slot of the first table points to now, or -1. */
static int rowAt(struct Matrix *M, int Slot) {
  struct Level *L = M->Levels + 1;
  if (M->LevelCount == 1 || !isMovable(M, L))
    return Slot;
  int Row = L->Blocks - 1;
  while (Row >= 0 && *slotOf(L, Slot) != pointerTo(L, Row))
    --Row;
  return Row;
}

/** The address of an element, or null if its row is. */
static void *cell(struct Matrix *M, int Flat) {
  const struct Shape *S = &M->Form;
  struct Level *Rows = &M->Levels[M->LevelCount - 1];
  if (S->Rows != TrueArray) {
    int RowCells = M->Cells / S->Extents[0];
    int Row = rowAt(M, Flat / RowCells);
    if (Row < 0)
      return NULL;
    Flat = Row * RowCells + Flat % RowCells;
    return Rows->Block[Flat / Rows->Width] +
           Flat % Rows->Width * Sizes[S->Type];
  }
  int Offset = 0;
  for (int D = 0, Stride = M->Cells; D < S->Depth; ++D) {
    Stride /= S->Extents[D];
    int Index = Flat / Stride % S->Extents[D] - S->WindowStart[D];
    if (Index < 0 || Index >= S->WindowLength[D])
      return &M->Rim[Flat];
    Offset = Offset * S->WindowLength[D] + Index;
  }
  return Rows->Block[0] + Offset * Sizes[S->Type];
}

#define FOR_EACH_TYPE(DO)                                                      \
  DO(OfChar, *(char *)Address)                                                 \
  DO(OfShort, *(short *)Address)                                               \
  DO(OfInt, *(int *)Address)                                                   \
  DO(OfLong, *(long *)Address)                                                 \
  DO(OfFloat, *(float *)Address)                                               \
  DO(OfDouble, *(double *)Address)                                             \
  DO(OfCell, ((struct Cell *)Address)->Value)

static void store(enum Element Type, void *Address, int Value) {
#define STORE(TYPE, PLACE)                                                     \
  if (Type == (TYPE))                                                          \
    (PLACE) = Value;
  FOR_EACH_TYPE(STORE)
}

static double load(enum Element Type, void *Address) {
#define LOAD(TYPE, PLACE)                                                      \
  if (Type == (TYPE))                                                          \
    return (double)(PLACE);
  FOR_EACH_TYPE(LOAD)
  abort();
}

void create(const struct Shape *Shapes, int Count) {
  MatrixCount = Count;
  for (int Number = 0; Number < Count; ++Number) {
    struct Matrix *M = &Matrices[Number];
    M->Form = Shapes[Number];
    findLevels(M);
    placeBlocks(M);
    for (struct Level *L = M->Levels + 1; L < M->Levels + M->LevelCount; ++L)
      for (int B = 0; B < L->Blocks; ++B)
        *slotOf(L, B) = pointerTo(L, isMovable(M, L) ? M->Form.Slots[B] : B);
    refill(Number, Number);
  }
}

void *root(int Number) { return pointerTo(Matrices[Number].Levels, 0); }

void adopt(int Number, void *Array) {
  struct Level *First = Matrices[Number].Levels;
  First->Block[0] = memcpy(Array, First->Block[0], First->Bytes);
}

void exchange(void *Root, int First, int Second) {
  int Number = 0;
  while (root(Number) != Root)
    ++Number;
  struct Matrix *M = &Matrices[Number];
  int RowCells = M->Cells / M->Form.Extents[0];
  for (int K = 0; K < RowCells; ++K) {
    void *One = cell(M, First * RowCells + K);
    void *Two = cell(M, Second * RowCells + K);
    int Old = (int)load(M->Form.Type, One);
    store(M->Form.Type, One, (int)load(M->Form.Type, Two));
    store(M->Form.Type, Two, Old);
  }
}

void refill(int Number, int Salt) {
  struct Matrix *M = &Matrices[Number];
  for (int Flat = 0, Count = 0; Flat < M->Cells; ++Flat)
    if (cell(M, Flat))
      store(M->Form.Type, cell(M, Flat), (Salt + 7 * Count++) % Modulus);
}

static void showDamage(struct Matrix *M) {
  for (struct Level *L = M->Levels + 1; L < M->Levels + M->LevelCount; ++L)
    for (int B = 0; B < L->Blocks; ++B) {
      if (*slotOf(L, B) != pointerTo(L, isMovable(M, L) ? rowAt(M, B) : B))
        puts("a host pointer has changed");
      for (int Byte = 0; M->Form.Rows == Padded && Byte < Gap; ++Byte)
        if (L->Block[B][L->Bytes + Byte] != GapByte)
          puts("a gap between rows has changed");
    }
}

void show(void) {
  for (int Number = 0; Number < MatrixCount; ++Number) {
    struct Matrix *M = &Matrices[Number];
    long Checksum = 0;
    for (int Flat = 0; Flat < M->Cells; ++Flat) {
      if (!cell(M, Flat))
        continue;
      double Value = load(M->Form.Type, cell(M, Flat));
      long Digit = Value >= 0 && Value < Modulus ? (long)Value : Modulus;
      Checksum = (Checksum * 31 + Digit) % 1000003;
    }
    printf("matrix %d: %ld\n", Number, Checksum);
    showDamage(M);
  }
}

size_t hidden(size_t Length) { return Length; }

const char *word(int Length) {
  static const char Letters[] = "abcdefgh";
  return Letters + strlen(Letters) - Length;
}
