//===- Ledger.cpp - Reads, writes and copies ------------------------------===//

#include "rules/core/timeline/Ledger.h"
#include "llvm/ADT/STLExtras.h"

namespace rowmap::timeline {

/// Any further pieces of a Lack are forgotten.
constexpr size_t MaxPieces = 12;

void Visit::report(Fault Found, EventId Since) const {
  Found.Block = Named.Block;
  Found.IsSwapped = IsSwapped;
  if (!Seen.Found || (Seen.Since && !Since))
    std::tie(Seen.Found, Seen.Since) = std::pair(std::move(Found), Since);
}

llvm::SmallVector<Ledger::Piece, 0> Ledger::piecesOf(const Reach &Where) {
  llvm::SmallVector<Piece, 0> All{{Where.Hull, Where.IsDense}};
  if (!Where.IsDense)
    for (const Region &End : Where.Ends)
      All.push_back({End, true});
  return All;
}

void Ledger::add(Side Lacking, Lack New) {
  auto *Old = llvm::find_if(Lacks[Lacking], [&](const Lack &Next) {
    return Next.Cause == New.Cause;
  });
  if (Old == Lacks[Lacking].end()) {
    Lacks[Lacking].push_back(std::move(New));
    return;
  }
  // An earlier round may have written other elements.
  if (Old->Carrier == New.Carrier && !Old->IsCured && !Old->MayBeScratch)
    for (Piece &Earlier : Old->Pieces)
      if (New.Pieces.size() < MaxPieces &&
          !llvm::is_contained(New.Pieces, Earlier)) {
        New.Pieces.push_back(std::move(Earlier));
        New.Since = Old->Since;
      }
  *Old = std::move(New);
}

void Ledger::cut(Side Lacking, const Region &Where, const Geometry &Space) {
  for (Lack &Next : Lacks[Lacking])
    for (Piece &Old : std::exchange(Next.Pieces, {})) {
      if (Space.areApart(Old.Where, Where))
        Next.Pieces.push_back(std::move(Old));
      else if (Old.IsAll)
        for (Region &Rest : Space.subtract(std::move(Old.Where), Where))
          if (Next.Pieces.size() < MaxPieces)
            Next.Pieces.push_back({std::move(Rest), true});
    }
}

/// The fault that it is to read \p Missed, unless that may be meant.
std::optional<Fault> Ledger::judge(const Lack &Missed, const Visit &Now) const {
  const Event &Cause = Now.Line.Events[Missed.Cause];
  Fault Found{.Use = Now.Id,
              .Write = Cause.isAccess() ? Missed.Cause : 0,
              .Entry = Missed.Entry};
  if (Cause.Kernel) {
    // A kernel that is run again on the same input starts afresh on purpose.
    if ((Missed.MayBeScratch && !Now.IsSwapped) ||
        Cause.Kernel == Now.What.Kernel)
      return std::nullopt;
    Found.Is = Missed.Carrier ? Fault::Dropped : Fault::NotFetched;
  } else if (Missed.Carrier) {
    Found.Is = Fault::Overwritten;
  } else {
    Found.Is = Found.Write ? Fault::NotSent : Fault::Unset;
  }
  Found.At = Missed.Carrier             ? Missed.Carrier
             : Found.Is == Fault::Unset ? Missed.Entry
                                        : Now.Id;
  if (Found.Is == Fault::Unset && !HostHasValues)
    Found.Obstacle = "the host has no values for it either";
  if (Missed.HasSeveralCarriers)
    Found.Obstacle = "it leaves the device in several places";
  return Found;
}

void Ledger::read(const Visit &Now) {
  const Side Own = sideOf(Now.What);
  const Geometry &Space = Now.space();
  if (Now.Cure) {
    checkCure(Own, Now);
    for (Lack &Next : Lacks[Own])
      Next.IsCured |= !Next.Carrier;
    MayBeNewer[!Own] = false;
  }
  if (Own == Device) {
    WasInput |= !MayHaveResults && !MayBeUnset && HostHasValues;
    for (Lack &Result : Lacks[Host])
      Result.MayBeScratch |=
          WasInput && !Result.Carrier &&
          llvm::any_of(Result.Pieces, [&](const Piece &Written) {
            return !Space.areApart(Written.Where, Now.Where.Hull);
          });
  }
  if (!Now.IsSure || !Now.Early)
    return;
  const llvm::SmallVector<Piece, 0> Wanted = piecesOf(*Now.Early);
  const auto IsRead = [&](const Piece &Wrong) {
    return llvm::any_of(Wanted, [&](const Piece &Next) {
      if (Wrong.IsAll && Next.IsAll)
        return Space.overlap(Wrong.Where, Next.Where);
      return (Wrong.IsAll && Space.covers(Wrong.Where, Next.Where)) ||
             (Next.IsAll && Space.covers(Next.Where, Wrong.Where));
    });
  };
  for (const Lack &Next : llvm::reverse(Lacks[Own])) {
    if (Next.IsCured || llvm::none_of(Next.Pieces, IsRead))
      continue;
    std::optional<Fault> Found = judge(Next, Now);
    if (!Found)
      continue;
    if (const Suspect Stale{Now.Id, Now.Where.Hull};
        Found->At == Now.Id && !llvm::is_contained(Suspects[Own], Stale))
      Suspects[Own].push_back(Stale);
    Now.report(std::move(*Found), Next.Since);
  }
}

void Ledger::write(const Visit &Now) {
  // A kernel copies an array that nothing has mapped in and out by itself.
  const Side Own = isMapped() ? sideOf(Now.What) : Host;
  cut(Own, Now.Where.Hull, Now.space());
  HostHasValues |= Own == Host;
  if (!isMapped())
    return;
  MayBeNewer[Own] = true;
  MayHaveResults |= Own == Device;
  Suspects[!Own].clear();
  if (!Now.IsSure)
    return;
  add(Side(!Own), {Now.Id, Entry, 0, piecesOf(Now.Where)});
  if (Own == Device && Now.Where.IsDense &&
      Now.space().covers(Now.Where.Hull, Mapped.front()))
    MayBeUnset = false;
}

/// The event's cure copies to \p To, which the program did not.
void Ledger::checkCure(Side To, const Visit &Now) const {
  if (MayBeNewer[To])
    Now.Seen.Hazard =
        To == Host ? "a copy back may overwrite what the host has changed"
                   : "a copy to the device may overwrite a kernel's results";
  if (To == Host && MayBeUnset)
    Now.Seen.MustCopyIn = Entry;
}

void Ledger::transfer(Side To, const Visit &Now) {
  const Geometry &Space = Now.space();
  const Region &Where = Now.Where.Hull;
  const bool IsSure = Now.IsSure && Now.Where.IsDense;
  cut(To, Where, Space);
  // Wrong values are copied like any others.
  for (Lack Copy : llvm::ArrayRef(Lacks[!To]).take_front(IsSure ? ~0U : 0)) {
    const Event &Cause = Now.Line.Events[Copy.Cause];
    // To send the host's old values again resets the device on purpose, and a
    // host that spoils its copy before it fetches results tests the fetch.
    const bool IsMeant =
        Cause.Kernel ? To == Host || !Copy.Carrier
                     : To == Host && (!HostHasValues ||
                                      (Cause.isAccess() && MayHaveResults));
    for (const Piece &Wrong : std::exchange(Copy.Pieces, {}))
      if (std::optional<Region> Both = Space.intersect(Wrong.Where, Where);
          Both && (Wrong.IsAll || *Both == Wrong.Where))
        Copy.Pieces.push_back({std::move(*Both), Wrong.IsAll});
    if (IsMeant || Copy.IsCured || Copy.Pieces.empty())
      continue;
    if (!Copy.Carrier)
      Copy.Carrier = Now.Id;
    add(To, std::move(Copy));
  }
  // The other side's write is gone now, and so is what this side lacked of it.
  if (To == Device)
    for (Lack &Result : Lacks[Host])
      if (!Result.Carrier)
        llvm::erase_if(Result.Pieces, [&](const Piece &Written) {
          return !Space.areApart(Written.Where, Where);
        });
  if (To == Host)
    HostHasValues |= MayHaveResults;
  if (IsSure && Space.covers(Where, Mapped.front())) {
    MayBeNewer[Host] = MayBeNewer[Device] = false;
    MayBeUnset &= To == Host;
  }
}

void Ledger::apply(const Visit &Now) {
  const Event &What = Now.What;
  if (What.Is == Event::Allocate && !IsLost && !isMapped()) {
    cut(Host, {}, Now.space());
    HostHasValues = What.Copies;
    return;
  }
  const bool ConcernsDevice = What.Kernel || What.Is >= Event::Enter;
  if (IsLost || What.Is <= Event::Lose ||
      (ConcernsDevice && isMapped() && What.Device != OnDevice) ||
      (!Now.IsSure && (What.Is == Event::Enter || What.Is == Event::Exit))) {
    lose();
  } else if (What.NeedsCopy && Now.IsSure && !isMapped()) {
    Now.report({.Is = Fault::Absent, .At = Now.Id});
    lose();
  } else if (checkAllocation(Now) || checkBounds(Now) ||
             (Mapped.size() > 1 && What.Is == Event::Exit)) {
    lose();
  } else if (What.Is == Event::Enter) {
    enter(Now);
  } else if (What.Is == Event::Exit) {
    exit(Now);
  } else if (Mapped.size() > 1) {
    return;
  } else if (What.Is == Event::Read && (isMapped() || !What.Kernel)) {
    read(Now);
  } else if (What.Is == Event::Write) {
    write(Now);
  } else if (What.Is == Event::Send || What.Is == Event::Fetch) {
    update(What.Is == Event::Send ? Device : Host, Now);
  }
  if (IsLost && Now.Cure && !Now.Seen.Found)
    Now.Seen.Hazard = Unfollowed;
}

void Ledger::blur(const Visit &Now) {
  const Event &What = Now.What;
  const bool Maps = What.Is == Event::Enter || What.Is == Event::Exit;
  if (Maps && isMapped())
    lose();
  else if (What.Is == Event::Exit && (What.Copies || Now.Cure))
    cut(Host, Now.Where.Hull, Now.space());
  else if (What.Is == Event::Write && What.Kernel && !isMapped())
    return;
  else if (!Maps && What.Is != Event::Read)
    apply(Now);
}

void Ledger::join(const Ledger &Other, EventId At, const Geometry &Space) {
  if (IsLost || Other.IsLost || !hasSameCount(Other) ||
      Mapped != Other.Mapped || Entry != Other.Entry)
    return lose();
  const auto Within = [&](const Lack &Outer) {
    return [&Outer, &Space](const Piece &Inner) {
      return llvm::any_of(Outer.Pieces, [&](const Piece &Next) {
        return Next == Inner ||
               (Next.IsAll && Space.covers(Next.Where, Inner.Where));
      });
    };
  };
  const auto Earliest = [](EventId A, EventId B) {
    return A && B ? std::min(A, B) : A + B;
  };
  for (const Side Own : {Host, Device}) {
    llvm::SmallVector<Lack, 0> Theirs = Other.Lacks[Own];
    for (Lack &Mine : Lacks[Own]) {
      auto *Same = llvm::find_if(
          Theirs, [&](const Lack &Next) { return Next.Cause == Mine.Cause; });
      if (Same == Theirs.end()) {
        Mine.Since = Earliest(Mine.Since, At);
        continue;
      }
      llvm::SmallVector<Piece, 0> Common;
      llvm::copy_if(Mine.Pieces, std::back_inserter(Common), Within(*Same));
      for (const Piece &Next : Same->Pieces)
        if (Within(Mine)(Next) && !llvm::is_contained(Common, Next))
          Common.push_back(Next);
      Mine.Pieces = std::move(Common);
      Mine.Since = Earliest(Mine.Since, Same->Since);
      Mine.MayBeScratch |= Same->MayBeScratch;
      Mine.IsCured &= Same->IsCured;
      Mine.HasSeveralCarriers |=
          Same->HasSeveralCarriers || Mine.Carrier != Same->Carrier;
      Theirs.erase(Same);
    }
    for (Lack &Next : Theirs) {
      Next.Since = Earliest(Next.Since, At);
      Lacks[Own].push_back(std::move(Next));
    }
    for (const Suspect &Next : Other.Suspects[Own])
      if (!llvm::is_contained(Suspects[Own], Next))
        Suspects[Own].push_back(Next);
    MayBeNewer[Own] |= Other.MayBeNewer[Own];
  }
  HostHasValues |= Other.HostHasValues;
  WasInput |= Other.WasInput;
  MayHaveResults |= Other.MayHaveResults;
  MayBeUnset |= Other.MayBeUnset;
}

} // namespace rowmap::timeline
