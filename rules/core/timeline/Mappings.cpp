//===- Mappings.cpp - Entries, exits, updates and their bounds ------------===//

#include "rules/core/timeline/Ledger.h"
#include "llvm/ADT/STLExtras.h"

namespace rowmap::timeline {

void Ledger::enter(const Visit &Now) {
  if (isMapped())
    return enterAgain(Now);
  if (!Now.Where.IsDense)
    return lose();
  ++(Now.What.Holds ? Held : Counted);
  Entry = Now.Id;
  OnDevice = Now.What.Device;
  Mapped = {Now.Where.Hull};
  // A loop that maps a flat block bit by bit makes a piece of each bit.
  if (const auto &Ends = Now.Where.Ends; !Now.Named.Table && Ends[0] != Ends[1])
    Mapped = Ends;
  Results.clear();
  WasInput = MayBeNewer[Host] = MayBeNewer[Device] = false;
  MayBeUnset = true;
  WasResized = Now.Cure && Now.Cure->WholeAxes;
  if (Now.What.Copies || (Now.Cure && Now.Cure->In))
    transfer(Device, Now);
  else
    add(Device, {Entry, Entry, 0, piecesOf(Now.Where)});
}

void Ledger::enterAgain(const Visit &Now) {
  const Geometry &Space = Now.space();
  const Region &Where = Now.Where.Hull;
  if (!Where.Table && Now.Where.IsDense &&
      llvm::all_of(Mapped, [&](const Region &Piece) {
        return Space.areApart(Piece, Where);
      })) {
    Mapped.push_back(Where);
    return;
  }
  // A section that leaves out dimensions means them as they were entered.
  const bool IsAsEntered =
      llvm::all_of(Now.Named.Axes, std::mem_fn(&Axis::IsAll));
  if (Now.What.IsRepeat || Mapped.size() > 1 ||
      !(IsAsEntered || Space.covers(Mapped.front(), Where)))
    return lose();
  ++(Now.What.Holds ? Held : Counted);
  if (Now.What.Copies && Now.What.Always)
    update(Device, Now);
}

void Ledger::exit(const Visit &Now) {
  const bool Copies = Now.What.Copies || (Now.Cure && Now.Cure->Out);
  if (!isMapped()) {
    // A copy back that comes too late is the lost copy-back check's to report.
    if (Copies)
      cut(Host, Now.Where.Hull, Now.space());
    return;
  }
  unsigned &Taken = Now.What.Holds ? Held : Counted;
  if (!Taken || Now.What.IsRepeat || !Now.Where.IsDense ||
      !(Now.space().covers(Mapped.front(), Now.Where.Hull) ||
        Now.space().covers(Now.Where.Hull, Mapped.front())))
    return lose();
  // The cure for a `delete` is a `from`, which takes only one reference.
  Taken = Now.What.Deletes && Copies == Now.What.Copies ? 0 : Taken - 1;
  if (isMapped()) {
    if (Copies && Now.What.Always)
      update(Host, Now);
    return;
  }
  if (Copies && Now.Cure && (Now.Cure->Out || Now.Cure->WholeAxes))
    checkCure(Host, Now);
  if (Copies)
    transfer(Host, Now);
  for (Lack &Result : Lacks[Host])
    if (Result.IsCured)
      Result.Pieces.clear();
    else if (!Result.Carrier)
      Result.Carrier = Now.Id;
  cut(Device, {}, Now.space());
  Suspects[Host] = Suspects[Device] = {};
  Recipes[Device].clear();
  Mapped.clear();
  Entry = 0;
}

void Ledger::update(Side To, const Visit &Now) {
  if (!isMapped())
    return cut(To, Now.Where.Hull, Now.space());
  if (Now.Cure && Now.Cure->WholeAxes)
    checkCure(To, Now);
  for (const Suspect &Next : Suspects[To])
    if (!Now.space().areApart(Next.Where, Now.Where.Hull))
      Now.Seen.Excused.push_back(Next.Read);
  transfer(To, Now);
}

/// Whether two axes each have as many elements as the other should.
static bool areExchanged(const Axis &A, const Axis &B) {
  return areEqual(A.First, 0) && areEqual(B.First, 0) && A.Unit && B.Unit &&
         A.Length != A.Size && areEqual(A.Length * B.Unit, B.Size * A.Unit) &&
         areEqual(B.Length * A.Unit, A.Size * B.Unit);
}

bool Ledger::checkPresence(const Visit &Now) const {
  if (!Now.What.NeedsCopy || !Now.IsSure || isMapped())
    return false;
  Now.report({.Is = Fault::Absent, .At = Now.Id});
  return true;
}

bool Ledger::checkAllocation(const Visit &Now) {
  if (Now.What.Is < Event::Enter || !Now.IsSure || !Now.Named.IsExact)
    return false;
  const llvm::ArrayRef<Axis> Axes = Now.Named.Axes;
  Fault Found{.Is = Fault::PastAllocation, .At = Now.Id};
  for (const auto [I, Next] : llvm::enumerate(Axes))
    if (!Now.Where.Ends.empty() && !Next.MayRunOn && Next.Unit &&
        Now.space().exceeds(Now.Where.Hull.Ranges[I].End, Next.Size))
      Found.Axes |= 1U << I;
  for (const auto [I, First] : llvm::enumerate(Axes))
    for (const auto [J, Second] : llvm::enumerate(Axes.take_front(I)))
      if (areExchanged(First, Second) &&
          // With small constants, both may be meant.
          (Found.Axes || !First.Length.constant() || !Second.Length.constant()))
        std::tie(Found.Is, Found.Axes) =
            std::pair(Fault::Exchanged, Found.Axes | 1U << I | 1U << J);
  if (!Found.Axes)
    return false;
  for (const auto [I, Next] : llvm::enumerate(Axes))
    if (Found.Axes >> I & 1 && !areEqual(Next.First, 0))
      Found.Obstacle = "either its start or its length may be wrong";
  Now.report(std::move(Found));
  return true;
}

bool Ledger::checkBounds(const Visit &Now) const {
  const Geometry &Space = Now.space();
  const bool IsEntry =
      Now.What.Is == Event::Enter || Now.What.Is == Event::Expect;
  if (isMapped() && WasResized && Now.What.Kernel &&
      llvm::any_of(llvm::zip(Now.Where.Hull.Ranges, Now.Named.Axes),
                   [&](const auto &Both) {
                     const auto &[Used, Named] = Both;
                     return Space.exceeds(Used.End, Named.Size);
                   }))
    Now.Seen.Hazard =
        "a kernel may reach beyond the allocation, which may be too small";
  if (!isMapped() || !Now.IsSure || Now.Where.Ends.empty() ||
      Now.Where.Hull.Table != Mapped.front().Table ||
      !(IsEntry || (Now.What.isAccess() && Now.What.Kernel)))
    return false;
  Fault Found{.At = Now.Id, .Entry = Entry};
  if (Mapped.size() > 1) {
    const auto PieceOf = [&](const Region &End) {
      return llvm::find_if(Mapped, [&](const Region &Piece) {
        return Space.covers(Piece, End);
      });
    };
    const Region *Low = PieceOf(Now.Where.Ends[0]);
    const Region *High = PieceOf(Now.Where.Ends[1]);
    if (IsEntry || Low == High || Low == Mapped.end() || High == Mapped.end())
      return false;
    Found.Is = Fault::InPieces;
    Now.report(std::move(Found));
    return true;
  }

  const Region &Present = Mapped.front();
  // rowmap.h joins the sections of a table, and a directive its own.
  if (IsEntry && (Present.Table || Now.What.IsRepeat ||
                  !Space.overlap(Present, Now.Where.Hull)))
    return false;
  for (const auto [I, Used] : llvm::enumerate(Now.Where.Hull.Ranges)) {
    const Range Section = Present.range(I);
    const Axis &Named = Now.Named.Axes[I];
    const bool IsBelow = Space.exceeds(Section.Begin, Used.Begin);
    const bool IsAbove = Space.exceeds(Used.End, Section.End);
    if (Named.IsAll || (!IsBelow && !IsAbove))
      continue;
    // A kernel maps the other members of a struct by itself.
    if (!Named.Unit)
      return true;
    Found.Axes |= 1U << I;
    if (Space.exceeds(0, Used.Begin) || Space.exceeds(Used.End, Named.Size))
      Found.Obstacle = "the kernel leaves the allocation too";
    else if (!areEqual(IsBelow ? Used.Begin : Section.Begin, 0) ||
             !areEqual(IsAbove ? Used.End : Section.End, Named.Size))
      Found.Obstacle = "either the section or the loop may be wrong";
  }
  if (!Found.Axes)
    return false;
  Found.Is = IsEntry ? Fault::Extends : Fault::Outside;
  if (!IsEntry)
    Found.Use = std::exchange(Found.At, Entry);
  Now.report(std::move(Found));
  return true;
}

} // namespace rowmap::timeline
