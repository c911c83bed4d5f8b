//===- RuntimeTests.cpp - Code that reads old values on purpose -----------===//

#include "rules/checks/directives/RuntimeTests.h"
#include "rules/core/timeline/Faults.h"
#include "rules/model/UseIndex.h"

using namespace clang;

namespace rowmap {
namespace {

bool isLoop(const Stmt *Node) {
  return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Node);
}

class Reader {
public:
  explicit Reader(Unit &File)
      : In(File.program()), Index(File.get<UseIndex>()) {}

  /// Whether \p Read, or a branch around it, asks if there is a device.
  bool dependsOnDevice(const Stmt &Read) const;
  /// Whether \p Read is compared in a way that doesn't expect what \p Write, in
  /// a kernel, has stored.
  bool expectsOldValue(const Expr &Read, const Expr &Write) const;

private:
  bool asksForDevice(const Stmt *Code,
                     llvm::DenseSet<const Decl *> &Seen) const;
  bool offloads(const Stmt &Code) const;
  /// What \p Object is assigned or compared for equality with, or null.
  const Expr *partnerOf(const Expr &Object) const;
  bool areAlike(const Expr *A, const Expr *B) const {
    return A && B && textOf(*A, In.context()) == textOf(*B, In.context());
  }
  bool wasSoBefore(const Expr &Read, const Expr &Write) const;
  bool isFailure(const Expr &Test) const;

  const Program &In;
  const UseIndex &Index;
};

bool Reader::asksForDevice(const Stmt *Code,
                           llvm::DenseSet<const Decl *> &Seen) const {
  bool Asks = false;
  walk(Code, [&](const Stmt &Node, const Stmt *) {
    const auto *Ref = dyn_cast<DeclRefExpr>(&Node);
    if (!Ref || !Seen.insert(Ref->getDecl()).second)
      return;
    Asks |=
        llvm::is_contained({"omp_get_num_devices", "omp_is_initial_device",
                            "omp_target_is_accessible", "acc_get_device_type",
                            "acc_get_num_devices", "acc_on_device"},
                           Ref->getDecl()->getNameAsString());
    // A flag holds the answer that it was given.
    const auto *Flag = dyn_cast<VarDecl>(Ref->getDecl());
    if (!Flag || !Flag->getType()->isIntegerType())
      return;
    Asks |= asksForDevice(Flag->getInit(), Seen);
    for (const DeclRefExpr *Use : Index.uses(*Flag))
      if (const BinaryOperator *Set = asOperator(Index.user(*Use), BO_Assign);
          Set && Set->getLHS()->IgnoreParens() == Use)
        Asks |= asksForDevice(Set->getRHS(), Seen);
  });
  return Asks;
}

bool Reader::offloads(const Stmt &Code) const {
  bool Found = false;
  walk(&Code, [&](const Stmt &Node, const Stmt *) {
    Found |= In.directive(&Node) != nullptr;
  });
  return Found;
}

bool Reader::dependsOnDevice(const Stmt &Read) const {
  llvm::DenseSet<const Decl *> Seen;
  const Stmt *At = &Read;
  while (isa_and_nonnull<Expr>(Index.parent(*At)))
    At = Index.parent(*At);
  // To print the number of devices beside a result is no test.
  if (!isa<CallExpr>(At) && asksForDevice(At, Seen))
    return true;
  for (; At; At = Index.parent(*At))
    if (const auto *If = dyn_cast<IfStmt>(At);
        If && asksForDevice(If->getCond(), Seen))
      return !offloads(*If);
  return false;
}

const Expr *Reader::partnerOf(const Expr &Object) const {
  const auto *Pair = dyn_cast_or_null<BinaryOperator>(Index.user(Object));
  const bool IsLeft = Pair && Pair->getLHS() == &Index.withCasts(Object);
  if (!Pair ||
      !(Pair->isEqualityOp() || (IsLeft && Pair->getOpcode() == BO_Assign)))
    return nullptr;
  return (IsLeft ? Pair->getRHS() : Pair->getLHS())->IgnoreParenImpCasts();
}

/// Whether \p Read is compared with what the host gave it, or compared it with,
/// last before the kernel of \p Write.
bool Reader::wasSoBefore(const Expr &Read, const Expr &Write) const {
  const Stmt *Kernel = &Write;
  while (Kernel && !In.directive(Kernel))
    Kernel = Index.parent(*Kernel);
  const Expr *Earlier = nullptr;
  bool IsBefore = true;
  walk(Index.function(Read)->getBody(), [&](const Stmt &Node, const Stmt *) {
    IsBefore &= &Node != Kernel;
    if (IsBefore && Node.getStmtClass() == Read.getStmtClass() &&
        areAlike(cast<Expr>(&Node), &Read) && partnerOf(cast<Expr>(Node)))
      Earlier = partnerOf(cast<Expr>(Node));
  });
  return !IsBefore && areAlike(Earlier, partnerOf(Read));
}

/// Failures are added up or joined by `||`, at once or from a variable.
bool Reader::isFailure(const Expr &Test) const {
  const auto Counts = [&](const Expr *Part) {
    const Stmt *Outer = Index.user(*Part);
    return asOperator(Outer, BO_LOr) || asOperator(Outer, BO_AddAssign);
  };
  const auto *Declared = dyn_cast_or_null<DeclStmt>(Index.user(Test));
  const auto *Flag =
      Declared ? dyn_cast<VarDecl>(*Declared->decl_begin()) : nullptr;
  return Counts(&Test) || (Flag && llvm::any_of(Index.uses(*Flag), Counts));
}

bool Reader::expectsOldValue(const Expr &Read, const Expr &Write) const {
  const auto *Test = dyn_cast_or_null<BinaryOperator>(Index.user(Read));
  if (!Test || !Test->isEqualityOp() || !Index.function(Read))
    return false;
  // A flag that a kernel may or may not set is tested for either value.
  bool IsInLoop = false;
  for (const Stmt *At = &Write; At && !In.directive(At);
       At = Index.parent(*At)) {
    if (isa<IfStmt, SwitchStmt>(At))
      return false;
    IsInLoop |= isLoop(At);
  }
  const Expr *Stored = partnerOf(Write);
  const bool IsLiteral =
      isa_and_nonnull<IntegerLiteral, FloatingLiteral>(Stored);
  const Stmt *Outer = Index.user(*Test);
  if (IsLiteral && !IsInLoop && isa_and_nonnull<IfStmt>(Outer) &&
      offloads(*Outer))
    return true;
  if (IsLiteral && areAlike(Stored, partnerOf(Read)))
    return Test->getOpcode() == BO_EQ && isFailure(*Test);
  return wasSoBefore(Read, Write);
}

} // namespace

RuntimeTests::RuntimeTests(Unit &File) : File(File) {
  const DataFlow &Flow = File.get<DataFlow>();
  if (!Flow.timeline())
    return;
  const auto SiteOf = [&](timeline::EventId Id) -> const FlowSite & {
    return Flow.site(Flow.timeline()->Events[Id].Site);
  };
  for (const timeline::Fault &Found : listFaults(*Flow.timeline())) {
    HasFaults = true;
    if (Found.isOfBounds() || !Found.Use ||
        Flow.timeline()->Events[Found.Use].Kernel)
      continue;
    const Reader Code(File);
    const FlowSite &Read = SiteOf(Found.Use);
    SmallVector<const Stmt *> Chain = Flow.callers(Read.Context);
    Chain.push_back(Read.Node);
    if (llvm::any_of(
            Chain, [&](const Stmt *At) { return Code.dependsOnDevice(*At); }) ||
        (Found.Write &&
         Code.expectsOldValue(cast<Expr>(*Read.Node),
                              cast<Expr>(*SiteOf(Found.Write).Node))))
      Functions.insert(
          File.get<UseIndex>().function(*SiteOf(Found.Entry).Node));
  }
}

bool RuntimeTests::contains(const FlowSite &Site) const {
  return !Functions.empty() && Site.Node &&
         Functions.contains(File.get<UseIndex>().function(*Site.Node));
}

} // namespace rowmap
