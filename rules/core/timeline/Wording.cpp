//===- Wording.cpp - The faults in words, for any language ----------------===//

#include "rules/core/timeline/Faults.h"
#include "llvm/ADT/Twine.h"

namespace rowmap::timeline {

std::string openingOf(MapType Type, bool IsOpenACC) {
  if (!IsOpenACC)
    return std::string("map(") + spelling(Type) + ": ";
  return Type == MapType::To     ? "copyin("
         : Type == MapType::From ? "copyout("
                                 : "copy(";
}

std::string updateFor(const Fault &Found, llvm::StringRef Item,
                      bool IsOpenACC) {
  const bool Sends = Found.Is == Fault::NotSent;
  const char *Start = Sends ? "target update to(" : "target update from(";
  if (IsOpenACC)
    Start = Sends ? "update device(" : "update self(";
  return (Start + Item + ")").str();
}

/// The remedy for a missing update of \p Item.
static std::string updateAdvice(const Fault &Found, llvm::StringRef Item,
                                bool IsOpenACC) {
  const bool Sends = Found.Is == Fault::NotSent;
  const std::string Where =
      Sends ? "before the kernel" : "between the kernel and this";
  if (Found.IsHazardous)
    return std::string("update just the part that ") +
           (Sends ? "the host" : "the kernel") + " has changed, " + Where;
  const std::string Update =
      Found.IsSwapped ? "an update through this pointer"
                      : "'" + updateFor(Found, Item, IsOpenACC) + "'";
  return "add " + Update + " " + Where +
         (Sends ? ", or send just the part that has changed"
                : ", or fetch just the part that is read");
}

/// The message and the remedy. \p It is what \p Found is reported at.
static std::pair<std::string, std::string>
sentences(const Fault &Found, const Timeline &Line, bool IsOpenACC,
          const std::string &It, const std::string &Entered) {
  const std::string Reader =
      Line.Events[Found.Use].Kernel ? "a later kernel" : "the host";
  const std::string CopyIn = IsOpenACC ? "copy it in, with 'copyin' or 'copy'"
                                       : "map it with 'to' or 'tofrom'";
  switch (Found.Is) {
  case Fault::Dropped:
    if (Line.Events[Found.At].Is != Event::Exit)
      return {It + " is sent to the device over the kernel's results, which "
                   "the host "
                   "then reads without having fetched them",
              "fetch the results before this, or in its place"};
    if (Line.Events[Found.At].Copies)
      return {It + " fetches only a part of the kernel's results, but " +
                  Reader + " reads the rest",
              "fetch all the elements that are read"};
    return {"the kernel's results in " + It + " are never copied back, but " +
                Reader + " reads them",
            IsOpenACC ? "copy it back, with 'copyout' or 'copy'"
                      : "map it with 'from' or 'tofrom'"};
  case Fault::NotFetched:
    return {"the host reads an old value of " + It +
                ": a kernel has changed it, and nothing has fetched it",
            updateAdvice(Found, Entered, IsOpenACC)};
  case Fault::NotSent:
    return {"the kernel reads an old value of " + It +
                ": the host has changed it, and nothing has sent it",
            updateAdvice(Found, Entered, IsOpenACC)};
  case Fault::Unset:
    return {It + " is only allocated on the device, but a kernel reads it "
                 "before anything sets it there",
            "set it in a kernel first, or set it on the host and " + CopyIn};
  case Fault::Overwritten:
    return {"the copy back of " + It +
                " overwrites the host's values with ones that no kernel wrote",
            Found.Write ? "don't copy it back, or update the device after the "
                          "host has changed it"
                        : CopyIn + ", or copy back only what kernels write"};
  case Fault::Absent:
    return {It + " must be on the device, but nothing has entered it",
            IsOpenACC ? "add it to a data region, or to an 'enter data'"
                      : "add it to a 'target data', or a 'target enter data'"};
  case Fault::Outside:
    return {It + " misses elements that the kernel uses",
            "make the section cover all that the kernel's loops reach"};
  case Fault::PastAllocation:
    return {It + " runs past the end of its allocation",
            "name only what was allocated, or allocate more"};
  case Fault::Exchanged:
    return {It + " has the numbers of its rows and its columns exchanged",
            "exchange the two lengths"};
  case Fault::InPieces:
    return {"the kernel uses " + It +
                " across sections that were mapped one by one, and lie apart "
                "on the device",
            "map the array as one section"};
  case Fault::Extends:
    return {It + " reaches beyond the section that is on the device already",
            "map all that is needed at the first entry"};
  }
  llvm_unreachable("a fault without words");
}

Wording describe(const Fault &Found, const Timeline &Line, bool IsOpenACC,
                 llvm::function_ref<std::string(EventId)> TextOf) {
  Wording Result{Found.isOfBounds() ? BoundsCheck : StaleCheck};
  std::tie(Result.Message, Result.Remedy) =
      sentences(Found, Line, IsOpenACC, "'" + TextOf(Found.At) + "'",
                Found.Entry ? TextOf(Found.Entry) : "");
  const auto Note = [&](EventId Id, llvm::StringRef Text) {
    if (Id && Line.Events[Id].Place != Line.Events[Found.At].Place)
      Result.Notes.emplace_back(Id, Text);
  };
  Note(Found.Entry, "it is mapped here");
  Note(Found.Write, Line.Events[Found.Write].Kernel
                        ? "the kernel writes it here"
                        : "the host writes it here");
  Note(Found.Use, Line.Events[Found.Use].Kernel ? "the kernel uses it here"
                                                : "the host reads it here");
  if (Found.IsSwapped && Found.Use)
    Result.Notes.emplace_back(
        Found.Use, "a loop swaps this pointer, and may leave it at that data");
  return Result;
}

} // namespace rowmap::timeline
