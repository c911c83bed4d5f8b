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
  llvm::SmallVector<Piece, 0> All{{Where.Hull, Where.IsDense, Where.Places}};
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

void Ledger::cut(Lack &From, const Region &Where, const Geometry &Space) {
  for (Piece &Old : std::exchange(From.Pieces, {})) {
    if (Space.areApart(Old.Where, Where))
      From.Pieces.push_back(std::move(Old));
    else if (Old.IsAll)
      for (Region &Rest : Space.subtract(std::move(Old.Where), Where))
        if (From.Pieces.size() < MaxPieces)
          From.Pieces.push_back({std::move(Rest), true});
  }
}

void Ledger::cut(Side Lacking, const Region &Where, const Geometry &Space) {
  for (Lack &Next : Lacks[Lacking])
    cut(Next, Where, Space);
}

void Ledger::addResult(const Region &Where) {
  if (Results.size() == MaxPieces)
    Results = {Region()};
  else if (!llvm::is_contained(Results, Where))
    Results.push_back(Where);
}

/// Whether \p Now must be after the results of \p Write, a write to swapped
/// buffers: it follows the swaps, or the host reads none of the other buffers.
static bool wantsResults(const Visit &Now, EventId Write) {
  const Event &Cause = Now.Line.Events[Write];
  return Now.IsSwapped ||
         (Cause.Pointer && llvm::none_of(Cause.Parts, [&](const Part &Other) {
            return Other.Block != Now.Named.Block &&
                   Now.Shape.isReadLater(Other.Block, Write);
          }));
}

/// The fault that it is to read \p Missed, unless that may be meant.
std::optional<Fault> Ledger::judge(const Lack &Missed, const Visit &Now) const {
  const Event &Cause = Now.Line.Events[Missed.Cause];
  Fault Found{.Use = Now.Id,
              .Write = Cause.isAccess() ? Missed.Cause : 0,
              .Entry = Missed.Entry};
  if (Cause.Kernel) {
    // A kernel that is run again on the same input starts afresh on purpose.
    if ((Missed.MayBeScratch && !wantsResults(Now, Missed.Cause)) ||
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
  if (Found.Is == Fault::Dropped && Now.Line.Events[Found.At].Is != Event::Exit)
    Found.Obstacle =
        "the copy may have the wrong direction, or the wrong place";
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
    WasInput |= Results.empty() && !MayBeUnset && HostHasValues &&
                !Now.Shape.isCopiedBack(Entry);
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
      if (Next.IsAll && Next.Where.Table == Wrong.Where.Table &&
          Next.Where.Ranges.size() == 1 &&
          Space.contains(Wrong.Places, Next.Where.Ranges.front().Begin))
        return true;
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

/// Returns whether the other side has made the same elements as \p Now does.
bool Ledger::storeRecipe(Side Own, const Visit &Now) {
  const Region &Where = Now.Where.Hull;
  forgetRecipes(Own, Where, Now.space());
  if (!Now.IsSure || !Now.Where.IsDense)
    return false;
  const Store &New = Now.What.Stores;
  // Between the rounds of a time loop, what goes into a value is apt to change.
  const size_t Recipe = Now.Shape.isInTimeLoop(Now.Id) ? 0 : New.Recipe;
  const size_t Outcome =
      Now.Shape.keepsInputs(Now.Id, isMapped() ? Entry : Now.Id) ? New.Outcome
                                                                 : 0;
  if (!Recipe && !Outcome)
    return false;
  if (Recipes[Own].size() < MaxPieces)
    Recipes[Own].push_back({Where, Recipe, Outcome});
  return llvm::any_of(Recipes[!Own], [&](const Stored &Next) {
    return ((Recipe && Next.Recipe == Recipe) ||
            (Outcome && Next.Outcome == Outcome)) &&
           Now.space().covers(Next.Where, Where);
  });
}

void Ledger::forgetRecipes(Side Own, const Region &Where,
                           const Geometry &Space) {
  for (Stored &Old : std::exchange(Recipes[Own], {})) {
    if (Space.areApart(Old.Where, Where))
      Recipes[Own].push_back(std::move(Old));
    else
      for (Region &Rest : Space.subtract(Old.Where, Where))
        if (Recipes[Own].size() < MaxPieces)
          Recipes[Own].push_back({std::move(Rest), Old.Recipe, Old.Outcome});
  }
}

static bool takesBack(const Event &Later, const Event &Earlier) {
  const auto StartsAlike = [](const Axis &A, const Axis &B) {
    return areEqual(A.First, B.First);
  };
  return Earlier.Stores.Undoer == Later.Stores.Undoer &&
         !Earlier.Stores.Undoes &&
         llvm::equal(Earlier.Parts, Later.Parts,
                     [&](const Part &A, const Part &B) {
                       return llvm::equal(A.Axes, B.Axes, StartsAlike);
                     });
}

/// Returns whether \p Now takes back writes that the other side never got.
bool Ledger::undo(Side Own, const Visit &Now) {
  bool HasUndone = false;
  for (Lack &Next : Lacks[!Own])
    if (!Next.Carrier && !Next.IsCured &&
        takesBack(Now.What, Now.Line.Events[Next.Cause]))
      HasUndone |= !std::exchange(Next.Pieces, {}).empty();
  return HasUndone;
}

void Ledger::write(const Visit &Now) {
  // A kernel copies an array that nothing has mapped in and out by itself.
  const Side Own = isMapped() ? sideOf(Now.What) : Host;
  const bool Agrees = storeRecipe(Own, Now);
  cut(Own, Now.Where.Hull, Now.space());
  HostHasValues |= Own == Host;
  if (!isMapped())
    return;
  MayBeNewer[Own] = true;
  if (Own == Device)
    addResult(Now.Where.Hull);
  Suspects[!Own].clear();
  if ((Now.What.Stores.Undoes && undo(Own, Now)) || !Now.IsSure)
    return;
  if (Agrees)
    cut(Side(!Own), Now.Where.Hull, Now.space());
  else
    add(Side(!Own), {Now.Id, Entry, 0, piecesOf(Now.Where)});
  if (Own == Device && Now.Where.IsDense && Now.Where.RepeatedBy < Entry &&
      Now.Where.Hull.fills(Mapped.front()))
    MayBeUnset = false;
}

/// The event's cure copies to \p To, which the program did not.
void Ledger::checkCure(Side To, const Visit &Now) const {
  if (MayBeNewer[To])
    Now.Seen.Hazard =
        To == Host ? "a copy back may overwrite what the host has changed"
                   : "a copy to the device may overwrite a kernel's results";
  if (To == Host && MayBeUnset && HostHasValues)
    Now.Seen.MustCopyIn = Entry;
}

/// The parts of \p Wrong that a copy to \p To brings there by mistake.
llvm::SmallVector<Ledger::Piece, 0> Ledger::carried(const Lack &Wrong, Side To,
                                                    const Visit &Now) const {
  const Geometry &Space = Now.space();
  const Event &Cause = Now.Line.Events[Wrong.Cause];
  // To send the host's old values again resets the device on purpose.
  const bool IsReset =
      !Wrong.Carrier || Now.Line.Events[Wrong.Carrier].Is != Event::Exit;
  if (Wrong.IsCured ||
      (Cause.Kernel ? To == Host || IsReset : To == Host && !HostHasValues))
    return {};
  Lack Part;
  for (const Piece &Next : Wrong.Pieces)
    if (std::optional<Region> Both =
            Space.intersect(Next.Where, Now.Where.Hull);
        Both && (Next.IsAll || *Both == Next.Where))
      Part.Pieces.push_back({std::move(*Both), Next.IsAll, Next.Places});
  // A host that spoils its copy before it fetches results tests the fetch.
  if (To == Host)
    for (const Region &Fetched : Results)
      cut(Part, Fetched, Space);
  return std::move(Part.Pieces);
}

void Ledger::transfer(Side To, const Visit &Now) {
  const Geometry &Space = Now.space();
  const Region &Where = Now.Where.Hull;
  const bool IsSure = Now.IsSure && Now.Where.IsDense;
  cut(To, Where, Space);
  forgetRecipes(To, Where, Space);
  // A side that computes again what it has sent expects other values.
  for (const Stored &Next : Recipes[!To])
    if (IsSure && Next.Outcome && Space.covers(Where, Next.Where))
      Recipes[To].push_back({Next.Where, 0, Next.Outcome});
  for (Lack &Wrong : Lacks[!To]) {
    // Wrong values are copied like any others.
    Lack Copy = Wrong;
    Copy.Pieces = IsSure ? carried(Wrong, To, Now) : decltype(Copy.Pieces)();
    Copy.Carrier = Copy.Carrier ? Copy.Carrier : Now.Id;
    // If that overwrites the only right ones, no later update brings them back.
    const bool IsWiped =
        !Wrong.Carrier && Now.Line.Events[Wrong.Cause].isAccess();
    if (IsWiped && IsSure &&
        llvm::all_of(Wrong.Pieces,
                     [&](const Piece &Next) {
                       return Space.covers(Where, Next.Where);
                     }) &&
        (To == Device || Copy.Pieces == Wrong.Pieces))
      Wrong.Carrier = Now.Id;
    else if (IsWiped)
      cut(Wrong, Where, Space);
    if (!Copy.Pieces.empty())
      add(To, std::move(Copy));
  }
  if (To == Host)
    HostHasValues |= !Results.empty();
  if (IsSure && Space.covers(Where, Mapped.front())) {
    MayBeNewer[Host] = MayBeNewer[Device] = false;
    MayBeUnset &= To == Host;
  }
}

void Ledger::apply(const Visit &Now) {
  const Event &What = Now.What;
  if (What.Is == Event::Allocate && !IsLost && !isMapped()) {
    cut(Host, {}, Now.space());
    Recipes[Host].clear();
    HostHasValues = What.Copies;
    return;
  }
  const bool ConcernsDevice = What.Kernel || What.Is >= Event::Enter;
  const bool IsUnknown =
      IsLost || What.Is <= Event::Lose ||
      (ConcernsDevice && isMapped() && What.Device != OnDevice) ||
      (!Now.IsSure && (What.Is == Event::Enter || What.Is == Event::Exit));
  if (IsUnknown || checkPresence(Now) || checkAllocation(Now) ||
      checkBounds(Now) || (Mapped.size() > 1 && What.Is == Event::Exit)) {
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
    llvm::erase_if(Recipes[Own], [&](const Stored &Next) {
      return !llvm::is_contained(Other.Recipes[Own], Next);
    });
    MayBeNewer[Own] |= Other.MayBeNewer[Own];
  }
  HostHasValues |= Other.HostHasValues;
  WasInput |= Other.WasInput;
  for (const Region &Next : Other.Results)
    addResult(Next);
  MayBeUnset |= Other.MayBeUnset;
}

} // namespace rowmap::timeline
