//===- histories.cpp - Random lives of objects that share their targets ---===//
//
// A model counts the references and keeps both sides' values. After each step
// the host must have what the model says.
//
//===----------------------------------------------------------------------===//

#include "test/runtime/models.h"

namespace {

enum { Buffers = 8, Objects = 4, Parts = 3, Longest = 5 };

struct Part {
  int Size;
  double *Values;
};

struct Object {
  double Tag;
  Part *Inner;
};

/// Values on each side of something that is mapped, and its reference count.
struct Model {
  double *Actual = nullptr;
  int Size = 0, Count = 0;
  double Host = 0, Device = 0;
};

struct World {
  Model Targets[Buffers], Roots[Objects];
  Object *Real[Objects];
  /// How often each object points to each buffer.
  int Uses[Objects][Buffers] = {};

  World();
  template <class Action> void forTargets(int I, Action Do) {
    for (int B = 0; B < Buffers; ++B)
      if (Uses[I][B])
        Do(Targets[B], Uses[I][B]);
  }
  void copy(int I, double Model::*To, double Model::*From) {
    Roots[I].*To = Roots[I].*From;
    forTargets(I, [&](Model &Target, int) { Target.*To = Target.*From; });
  }
  void enter(int I, int Flags);
  void leave(int I, int Flags);
  void compute(int I);
  void step();
  void check();
};

int below(int Limit) { return rand() % Limit; }
int sometimes(int Flag) { return below(5) ? 0 : Flag; }

/// The buffers may touch each other, and objects may share their parts.
World::World() {
  double *Slab =
      below(2) ? new double[size_t(Buffers) * (Longest + 1)]() : nullptr;
  for (Model &Target : Targets) {
    Target.Size = 1 + below(Longest);
    Target.Actual = Slab ? Slab : new double[Target.Size]();
    Slab += Slab ? Target.Size + below(2) : 0;
  }
  for (int I = 0; I < Objects; ++I) {
    const bool Shares = I && !below(4);
    Real[I] = new Object{0, Shares ? Real[I - 1]->Inner : new Part[Parts]()};
    Roots[I].Actual = &Real[I]->Tag;
    Roots[I].Size = 1;
    if (Shares)
      memcpy(Uses[I], Uses[I - 1], sizeof Uses[I]);
    for (int P = below(2); !Shares && P < Parts; ++P) {
      const int B = below(Buffers);
      Real[I]->Inner[P] = {Targets[B].Size, Targets[B].Actual};
      ++Uses[I][B];
    }
  }
}

void World::enter(int I, int Flags) {
  Object &A = *Real[I];
  ENTER(ROWMAP_TO | Flags,
        ROWMAP_OBJECT(A, ROWMAP_EACH (P, A.Inner, 0, Parts) ROWMAP_FOLLOW(
                             A.Inner[P].Values, 0, A.Inner[P].Size)));
  if (!Roots[I].Count++) {
    Roots[I].Device = Roots[I].Host;
    forTargets(I, [](Model &Target, int) {
      if (!Target.Count++)
        Target.Device = Target.Host;
    });
  }
  if (Flags & ROWMAP_ALWAYS)
    copy(I, &Model::Device, &Model::Host);
}

void World::leave(int I, int Flags) {
  EXIT(Flags, ROWMAP_OBJECT(*Real[I]));
  Model &Root = Roots[I];
  const bool Fetches = Flags & ROWMAP_FROM;
  if (!Root.Count)
    return;
  if (Fetches && Flags & (ROWMAP_ALWAYS | ROWMAP_DELETE))
    copy(I, &Model::Host, &Model::Device);
  Root.Count = Flags & ROWMAP_DELETE ? 0 : Root.Count - 1;
  if (Root.Count)
    return;
  if (Fetches)
    Root.Host = Root.Device;
  forTargets(I, [&](Model &Target, int) {
    if (!--Target.Count && Fetches)
      Target.Host = Target.Device;
  });
}

void World::compute(int I) {
  Object *A = Real[I];
  KERNEL(A [0:1]) {
    ++A->Tag;
    for (int P = 0; P < Parts; ++P)
      for (int J = 0; J < A->Inner[P].Size; ++J)
        ++A->Inner[P].Values[J];
  }
  ++Roots[I].Device;
  forTargets(I, [](Model &Target, int Times) { Target.Device += Times; });
}

void World::step() {
  const int I = below(Objects), Kind = below(8);
  if (Kind < 2) {
    enter(I, (below(2) ? ROWMAP_UNNAMED : 0) | sometimes(ROWMAP_ALWAYS));
  } else if (Kind < 4) {
    leave(I, (below(3) ? ROWMAP_FROM : 0) | sometimes(ROWMAP_ALWAYS) |
                 sometimes(ROWMAP_DELETE));
  } else if (Kind == 4 || !Roots[I].Count) {
    Model &Target = Targets[below(Buffers)];
    Target.Host += 100;
    for (int J = 0; J < Target.Size; ++J)
      Target.Actual[J] = Target.Host;
  } else if (Kind == 5) {
    SEND(ROWMAP_OBJECT(*Real[I]));
    copy(I, &Model::Device, &Model::Host);
  } else if (Kind == 6) {
    FETCH(ROWMAP_OBJECT(*Real[I]));
    copy(I, &Model::Host, &Model::Device);
  } else {
    compute(I);
  }
}

void World::check() {
  for (const Model &Target : Targets)
    for (int J = 0; J < Target.Size; ++J)
      CHECK(Target.Actual[J] == Target.Host);
  for (const Model &Root : Roots)
    CHECK(*Root.Actual == Root.Host && !PRESENT(Root.Actual) == !Root.Count);
}

} // namespace

int main() {
  for (unsigned Seed = 0; Seed < 100; ++Seed) {
    srand(Seed);
    World All;
    // The program itself maps one buffer, all along.
    Model &Mapped = All.Targets[0];
    Mapped.Count = 1;
    double *Values = Mapped.Actual;
    const int Size = Mapped.Size;
    (void)Values, (void)Size;
    MAP(Values [0:Size])
    for (int Step = 0; Step < 60; ++Step) {
      All.step();
      All.check();
    }
    for (int I = 0; I < Objects; ++I)
      All.leave(I, ROWMAP_DELETE);
    DROP(Values [0:Size])
  }
}
