//===- ShallowObjects.cpp - Objects mapped without their targets ----------===//

#include "rules/checks/directives/ShallowObjects.h"
#include "rules/checks/Checks.h"
#include "rules/fix/directives/objects/Fixes.h"

using namespace clang;

namespace rowmap {

/// "what 'a' and 'b' point to", or for vectors "the elements of 'v'".
static std::string describeTargets(const Gap &Open, StringRef Subject = "") {
  if (Open.Links.front().Text == Subject &&
      isContainer(Open.Links.front().Pointer.type()))
    return "its elements";
  constexpr size_t Most = 3;
  const ArrayRef<Gap::Link> Shown = ArrayRef(Open.Links).take_front(Most);
  std::string Names;
  for (const Gap::Link &Next : Shown) {
    if (!Names.empty())
      Names += &Next == &Open.Links.back() ? " and " : ", ";
    Names += "'" + Next.Text + "'";
  }
  if (Open.Links.size() > Most)
    Names += " and others";
  if (llvm::all_of(Open.Links, [](const Gap::Link &Next) {
        return isContainer(Next.Pointer.type());
      }))
    return "the elements of " + Names;
  return "what " + Names + (Shown.size() > 1 ? " point to" : " points to");
}

static Finding describe(const Gap &Open, const Subject *Blamed) {
  const Gap::Link &First = Open.Links.front();
  const Memory Target = First.Pointer.elements().storage();
  const Expr *Use = nullptr;
  for (const unsigned Id : Target.Blocks)
    Use = Use ? Use : Open.Run->Blocks.lookup(Id).First;

  Finding Found;
  if (const Item *Written = Blamed ? Blamed->Written.Entry : nullptr) {
    const std::string Name =
        quoted(*Written->Whole.Source, Blamed->On->Function->getASTContext());
    Found.Range = Written->Whole.Source->getSourceRange();
    Found.Message = Written->isBarePointer() && Blamed->isSection()
                        ? Name + " maps only the pointer, so the kernel "
                                 "follows it into host memory"
                        : Name + " is mapped without " +
                              describeTargets(Open, Written->Whole.Text) +
                              ", so the kernel uses host memory";
    if (Blamed->On != Open.Run->Kernel)
      noteCall(Found, Open.Holder.MappedThrough);
  } else {
    Found.Range = Open.Root->getSourceRange();
    Found.Message =
        "the kernel uses host memory: nothing maps " + describeTargets(Open);
  }
  noteOrigin(Found, Target, "the data of '" + First.Text + "' is",
             ", on the host");
  if (Use->getBeginLoc() != Found.Range.getBegin())
    Found.Notes.push_back({Use->getBeginLoc(), "the kernel uses it here"});
  noteCallers(Found, *Open.Run->Start);
  return Found;
}

Repair repairGap(const Gap &Open, Unit &File) {
  Expected<std::vector<Subject>> Subjects = findSubjects(Open, File);
  Repair Made{describe(Open, Subjects ? &Subjects->front() : nullptr)};
  if (Subjects)
    Made.resolve(mapMissingTargets(*Subjects, File));
  else
    Made.resolve(Subjects.takeError());
  return Made;
}

std::vector<Repair> findVirtualCalls(const DataFlow &Flow) {
  std::vector<Repair> All;
  for (const Footprint &Run : Flow.footprints())
    for (const auto &[Call, Called] : Run.VirtualCalls) {
      Finding Found{Call->getSourceRange(),
                    "this virtual call leaves the device: the object was made "
                    "on the host, and points to the host's functions"};
      noteOrigin(Found, Called, "the object is");
      noteCallers(Found, *Run.Start);
      Found.leave(
          {Call->getBeginLoc(),
           "no copy of an object can change the functions that it points to",
           "make the object in a kernel, or replace the virtual functions with "
           "a 'switch'"});
      All.push_back({std::move(Found)});
    }
  return All;
}

} // namespace rowmap
