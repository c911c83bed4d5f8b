//===- HostLinks.cpp - Host addresses inside what a kernel gets -----------===//

#include "rules/analysis/cuda/KernelLinks.h"
#include "rules/checks/cuda/Finder.h"
#include "rules/fix/cuda/Fixes.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap::cuda {

namespace {

constexpr StringRef Consequence = ", but the kernel accesses it on the device";

/// The last capture on the way to \p Link, or null.
const LambdaCapture *lastCapture(const KernelLink &Link) {
  for (const FieldDecl *Field : llvm::reverse(Link.Members))
    if (const LambdaCapture *Capture = captureOf(*Field))
      return Capture;
  return nullptr;
}

/// "'a', 'b' and 'c'".
std::string listOf(ArrayRef<const KernelLink *> Links) {
  constexpr size_t Most = 3;
  std::string Names;
  for (const KernelLink *Next : Links.take_front(Most)) {
    if (!Names.empty())
      Names += Next == Links.back() ? " and " : ", ";
    Names += "'" + Next->Text + "'";
  }
  return Names + (Links.size() > Most ? " and others" : "");
}

class HostLinkFinder : Finder {
public:
  explicit HostLinkFinder(Unit &File) : Finder(File) {}

  void run(HostLinks &Out) {
    for (const CudaEvent &Event : Events.all())
      for (const CudaArgument &Given : Event.Call.Arguments)
        if (Event.Call.Action == RoutineKind::Launch && Given.isReference())
          checkReference(Event, Given);
    // The gaps of one argument that lie in one block make one finding.
    ArrayRef<KernelLink> Links = File.get<KernelLinks>().all();
    llvm::MapVector<std::tuple<const CudaEvent *, const Expr *, unsigned>,
                    SmallVector<const KernelLink *>>
        Groups;
    for (const KernelLink &Link : Links) {
      // The slots of a table that is the argument have findings of their own.
      if (!Link.IsGap || Link.Members.empty())
        continue;
      if (const LambdaCapture *Capture = lastCapture(Link);
          Capture && !Link.Holder)
        reportCapture(Link, *Capture);
      else
        Groups[{Link.Event, Link.Argument,
                Link.Holder ? Link.Holder->Blocks.front() : 0}]
            .push_back(&Link);
    }
    for (const auto &[Key, Gaps] : Groups)
      reportMembers(Gaps);
    keepRefusalsInSight();
    keepSizesUsed(fixes(), File);
    for (auto [I, Found] : llvm::enumerate(Findings))
      (AboutTables.contains(I) ? Out.Tables : Out.Others)
          .push_back(std::move(Found));
  }

private:
  void checkReference(const CudaEvent &Event, const CudaArgument &Given) {
    const Memory Block = Event.When.storage(*Given.Value);
    const auto IsAccess = [&](const DeclRefExpr *Use) {
      return !isInSizeof(*Use, Index) &&
             !Index.withCasts(*Use).getType()->isVoidType() &&
             !asOperator(Index.user(*Use), UO_AddrOf);
    };
    if (Block.Where != Space::Host ||
        llvm::none_of(Index.uses(*Given.Parameter), IsAccess))
      return;
    Finding &Found =
        add(*Given.Value, quote(*Given.Value) +
                              " is in host memory, but the kernel takes it by "
                              "reference and accesses it on the device");
    noteOrigin(Found, Block, "it is");
    Found.leave({Given.Parameter->getLocation(),
                 "the kernel's parameter would have to change",
                 "take it by value, or pass a pointer to a copy in device or "
                 "managed memory"});
  }

  void reportCapture(const KernelLink &Link, const LambdaCapture &Capture) {
    const SourceLocation At = Capture.getLocation();
    const bool IsItself = captureOf(*Link.Members.back());
    const bool IsThis = IsItself && Capture.capturesThis();
    const bool IsReference =
        IsItself && Link.Members.back()->getType()->isReferenceType();
    const std::string Name = "'" + Link.Text + "'";
    Finding &Found = Findings.emplace_back(Finding{
        At,
        ("the lambda captures " + Name +
         (IsReference ? " by reference, in host memory" : ", a host address") +
         Consequence)
            .str()});
    noteOrigin(Found, Link.Target, IsThis ? "the object is" : "its memory is");
    Found.Notes.push_back(
        {Link.Argument->getBeginLoc(), "a kernel gets the lambda here"});
    Found.leave(
        {At, "the lambda would have to capture something else",
         IsThis ? "copy the members that it uses to local variables, or "
                  "capture '*this'"
         : IsReference
             ? "capture it by value"
             : spelledFor(
                   Context,
                   "capture a pointer to a device buffer that the data is "
                   "copied "
                   "to, or allocate the data with 'cudaMallocManaged'")});
  }

  void reportMembers(ArrayRef<const KernelLink *> Gaps) {
    const KernelLink &First = *Gaps.front();
    // One fix serves all the launches that get a block.
    if (First.Holder && !Reported.insert(First.Holder->Blocks.front()).second)
      return;
    const Expr &Argument = *First.Argument;
    const QualType Type = First.Members.back()->getType();
    const bool IsTable = Type->isPointerType() && isTableType(Type);
    const std::string Names = listOf(Gaps) + " of " + quote(Argument);
    if (IsTable)
      AboutTables.insert(Findings.size());
    for (const KernelLink *Gap : Gaps)
      llvm::append_range(Targets[Findings.size()].Blocks, Gap->Target.Blocks);
    Finding &Found = add(
        Argument,
        Gaps.size() > 1
            ? "the members " + Names +
                  " are host addresses, but the kernel accesses them on the "
                  "device"
        : IsTable && First.Steps.back()
            ? "the table " + Names +
                  " never reaches the device: the kernel gets its host address"
            : "the member " + Names + " is a host address" + Consequence.str());
    noteOrigin(Found, First.Target, "the memory of '" + First.Text + "' is");
    if (First.Event->Call.Action != RoutineKind::Launch)
      Found.leave(
          {Argument.getBeginLoc(),
           "nothing shows when the device's copies could be freed",
           "copy the data to a device buffer, and send a struct whose " +
               listOf(Gaps.front()) + " points to that"});
    else if (First.Holder)
      Found.resolve(sendDeeply(*First.Holder, Reported, File));
    else
      Found.resolve(passDeeply(*First.Event->Call.Node, Argument, File));
  }

  /// The analysis loses sight of what rowmap.h gets. So where one use of some
  /// data has no fix, a fix of another would hide it from the next run.
  void keepRefusalsInSight() {
    for (const auto &[I, Own] : Targets)
      for (const auto &[J, Other] : Targets)
        if (Findings[I].Fix && Findings[J].Refused && Own.overlaps(Other))
          Findings[I].leave({Findings[J].Range.getBegin(),
                             "this other use of the same data has no fix",
                             "mend that first, and run rowmap again"});
  }

  /// The device blocks that have a finding.
  llvm::DenseSet<unsigned> Reported;
  /// By the index of a finding: whether it is about a table, and its host data.
  llvm::DenseSet<size_t> AboutTables;
  llvm::MapVector<size_t, Memory> Targets;
};

} // namespace

HostLinks::HostLinks(Unit &File) { HostLinkFinder(File).run(*this); }

} // namespace rowmap::cuda
