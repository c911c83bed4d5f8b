//===- containers.cpp - Deep copies of classes and containers -------------===//
//
// Link it after a build of itself with ONLY_THE_SHAPE and without offload. Each
// scenario runs by name, since some must stop the program.
//
//===----------------------------------------------------------------------===//

#include <memory>
#include <string>
#include <vector>

extern "C" {
#include "test/runtime/models.h"
}

enum { N = 9 };

class Springs {
public:
  Springs()
      : Stretch(new double[N]()), Stiffness(N, 4), Force(new double[N]()),
        Scale(static_cast<int *>(calloc(1, sizeof(int))), free) {}

  friend void shape(const Springs &S) {
    ROWMAP_FOLLOW(S.Stretch, 0, N);
    ROWMAP_FOLLOW_ALL(S.Stiffness);
    ROWMAP_FOLLOW(S.Force, 0, N);
    ROWMAP_FOLLOW(S.Scale, 0, 1);
    ROWMAP_FOLLOW(S.Absent, 0, 1);
  }
  void pull();
  void pullInLambda();
  double force(int I) const { return Force[I]; }

private:
  double *__restrict Stretch;
  std::vector<double> Stiffness;
  std::unique_ptr<double[]> Force;
  std::unique_ptr<int, void (*)(void *)> Scale;
  std::unique_ptr<int> Absent;

  double step(int I) {
    return Force[I] += Stiffness[I] + Stretch[I] + *Scale + bool(Absent);
  }
};

#ifdef ONLY_THE_SHAPE
void useTheShape(const Springs &S) { shape(S); }
#else

/// The second kernel reaches the pointer that the first has named.
void Springs::pull() {
  BEGIN(Deep, ROWMAP_TO | ROWMAP_UNNAMED, ROWMAP_OBJECT(*this, shape(*this)));
  KERNEL(this [0:1])
  for (int I = 0; I < N; ++I)
    Stretch[I] += 1;
  KERNEL(this [0:1])
  for (int I = 0; I < N; ++I)
    step(I);
  END(Deep, ROWMAP_FROM);
}

void Springs::pullInLambda() {
#ifdef _OPENMP
  // Clang 22 leaves a captured `this` as it is on the host.
  Springs &Self = *this;
  auto Step = [&Self](int I) { return Self.step(I); };
  BEGIN(Deep, ROWMAP_TO, ROWMAP_OBJECT(*this, shape(*this)));
#pragma omp target
  Stretch[0] += 1;
#pragma omp target
  Step(0);
  END(Deep, ROWMAP_FROM);
#else
  pull();
#endif
}

static void methods() {
  Springs One;
  One.pull();
  CHECK(One.force(N - 1) == 5);
  One.pullInLambda();
  CHECK(One.force(0) == 11);

  std::vector<Springs> Many(3);
  ENTER(ROWMAP_TO, ROWMAP_OBJECT(Many, ROWMAP_EACH (I, Many, 0, Many.size())
                                           shape(Many[I])));
  Many[1].pull();
  Many[1].pull();
  CHECK(Many[1].force(2) == 0);
  EXIT(ROWMAP_FROM, ROWMAP_OBJECT(Many));
  CHECK(Many[1].force(2) == 11 && Many[2].force(2) == 0);
}

typedef std::vector<std::vector<int>> Grid;
#define ALL(a) ROWMAP_OBJECT(a, ROWMAP_FOLLOW_ALL(a))

static Grid triangle() {
  Grid Rows(N);
  for (int I = 0; I < N; ++I) {
    Rows[I].reserve(I + I % 2);
    Rows[I].resize(I);
  }
  Rows[0].reserve(3);
  return Rows;
}

static void fill(Grid *Rows, int Amount) {
  KERNEL(Rows [0:1])
  for (size_t I = 0; I < Rows->size(); ++I)
    for (size_t J = 0; J < (*Rows)[I].size(); ++J)
      (*Rows)[I][J] = Amount + int(I);
}

static void nestedVectors(int First) {
  Grid Both[] = {triangle(), triangle()};
  Grid &Now = Both[First], &Next = Both[1 - First];
  ENTER(ROWMAP_ALLOC, ALL(Now));
  ENTER(ROWMAP_TO, ALL(Next));
  fill(&Now, 10);
  FETCH(ROWMAP_OBJECT(Now,
                      ROWMAP_EACH (I, Now, 4, 1) ROWMAP_FOLLOW(Now[I], 0, 2)));
  CHECK(Now[4][1] == 14 && Now[4][2] == 0 && Now[5][0] == 0);
  Now.swap(Next);
  BEGIN(Inner, ROWMAP_TO, ALL(Now));
  fill(&Now, 20);
  END(Inner, ROWMAP_FROM);
  EXIT(ROWMAP_FROM, ROWMAP_OBJECT(Now));
  EXIT(ROWMAP_FROM, ROWMAP_OBJECT(Next));
  CHECK(Now[8].back() == 28 && Next[8].back() == 18 && Now[0].empty());
  CHECK(!PRESENT(Now.data()) && !PRESENT(Next[8].data()));

#ifdef _OPENMP
  BEGIN(Whole, ROWMAP_TO, ALL(Now));
#pragma omp target map(alloc : Now)
  Now[1][0] = 1;
#pragma omp target
  Now[1][0] += Now[2].back();
  END(Whole, ROWMAP_FROM);
  CHECK(Now[1][0] == 23);
#endif
}

static void strings() {
  std::vector<std::string> Words = {"", "short", std::string(40, 'l')};
  std::vector<std::string> *All = &Words;
  BEGIN(Deep, ROWMAP_TO, ALL(Words));
  KERNEL(All [0:1])
  for (std::string &Word : *All)
    for (size_t I = 0; Word.c_str()[I]; ++I)
      Word[I] = char('0' + Word.size() % 10);
  END(Deep, ROWMAP_FROM);
  CHECK(Words[0].empty() && Words[1] == "55555");
  CHECK(Words[2] == std::string(40, '0'));
}

static void right_programs() {
  methods();
  nestedVectors(0);
  nestedVectors(1);
  strings();
}

static void without_a_second_copy() {
  Springs One;
  One.pull();
  CHECK(One.force(0) == 5);
}

static void resized() {
  Grid a = triangle();
  ENTER(ROWMAP_TO, ALL(a));
  a[1].push_back(1);
  SEND(ROWMAP_OBJECT(a));
}

static void string_grew() {
  std::string a = "ab";
  ENTER(ROWMAP_TO, ALL(a));
  a += 'c';
  EXIT(ROWMAP_RELEASE, ROWMAP_OBJECT(a));
}

static void beyond_a_vector() {
  std::vector<int> a(2);
  ENTER(ROWMAP_TO, ROWMAP_OBJECT(a, ROWMAP_FOLLOW(a, 0, 3)));
}

static void another_layout() {
  struct {
    typedef void allocator_type;
    typedef int value_type;
    int *Data;
    size_t Size, Capacity;
    const int *data() const { return Data; }
    size_t size() const { return Size; }
    size_t capacity() const { return Capacity; }
  } a = {new int[2], 2, 2};
  ENTER(ROWMAP_TO, ALL(a));
}

MAIN(SCENARIO(right_programs), SCENARIO(without_a_second_copy),
     SCENARIO(resized), SCENARIO(string_grew), SCENARIO(beyond_a_vector),
     SCENARIO(another_layout))
#endif
