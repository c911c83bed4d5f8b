//===- LibraryUses.cpp - What libraries do with data, for the timeline ----===//

#include "rules/analysis/flow/transfer/Interpreter.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace rowmap::flow {

static bool isIterator(QualType Type) {
  return isHandle(Type) && !isContainer(Type) && ownedElement(Type).isNull();
}

/// Whether \p Call, of a library's, uses no element of what it is given, or
/// does what the interpreter records by itself.
static bool usesNoData(const CallExpr &Call) {
  const StringRef Name = libraryName(Call);
  if (const Routine *Row = findRoutine(Name))
    return Row->actsAsDirective() || Row->Kind == RoutineKind::IsPresent;
  if (isa<CXXOperatorCallExpr>(Call) && isIterator(Call.getArg(0)->getType()))
    return true;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(Call.getDirectCallee()))
    return isAccessor(*Method) || Method->isTrivial() ||
           Method->getNameAsString() == "swap";
  return Name.ends_with("free") ||
         llvm::is_contained({"swap", "move", "forward", "addressof", "begin",
                             "end", "printf", "fprintf"},
                            Name);
}

/// What the algorithm \p Name does to the range of its first two arguments.
static SmallVector<Recorder::Use, 2> usesOfRange(StringRef Name) {
  return llvm::StringSwitch<SmallVector<Recorder::Use, 2>>(Name)
      .Cases({"accumulate", "reduce", "inner_product", "equal", "count",
              "max_element", "min_element", "minmax_element"},
             {Recorder::Read})
      .Cases({"fill", "iota", "generate"}, {Recorder::Write})
      .Cases({"sort", "stable_sort", "reverse"},
             {Recorder::Read, Recorder::Write})
      .Default({});
}

/// Records what an algorithm does to its range. Returns whether \p Call is one.
bool Interpreter::recordRange(const CallExpr &Call) {
  const auto Uses = usesOfRange(libraryName(Call));
  if (Uses.empty() || Call.getNumArgs() < 2 || isa<CXXMemberCallExpr>(Call))
    return false;
  const QualType Type = Call.getArg(0)->getType();
  if (!Type->isPointerType() && !isIterator(Type))
    return false;
  const auto EndAt = [&](unsigned I) {
    const Value Given = eval().value(*Call.getArg(I));
    return isIterator(Type) ? Heap.loadPointer(Now, Given) : Given;
  };
  const Value First = EndAt(0), Last = EndAt(1);
  const Term *Bytes = nullptr;
  if (First.Targets.size() == 1 && Last.Targets.size() == 1 &&
      Type->isPointerType() && Type->getPointeeType()->isArithmeticType())
    Bytes =
        Pool.binary(BO_Sub, Last.Targets[0].Offset, First.Targets[0].Offset);
  for (const Recorder::Use How : Uses)
    Log.accessBytes(*Call.getArg(0), First, Bytes, How, Bytes != nullptr);
  return true;
}

void Interpreter::recordLibraryCall(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee)
    return;
  // A variant may run in its place, with device addresses.
  if (Callee->hasAttr<OMPDeclareVariantAttr>())
    for (const Expr *Given : Call.arguments())
      Log.lose(argument(*Given));
  const StringRef Name = libraryName(Call);
  if (!(isFromSystem(*Callee) || Callee->getBuiltinID() || findRoutine(Name) ||
        isa<CUDAKernelCallExpr>(Call) || Name.ends_with("scanf")) ||
      usesNoData(Call))
    return;
  if (recordRange(Call))
    return;
  if (const auto *Member = dyn_cast<CXXMemberCallExpr>(&Call);
      Member && Member->getImplicitObjectArgument() &&
      !cast<CXXMethodDecl>(Callee)->isConst())
    Log.lend(argument(*Member->getImplicitObjectArgument()), true);

  const auto Number = [&](unsigned I) {
    return eval().number(*Call.getArg(I));
  };
  const Term *Bytes = nullptr;
  if (Call.getNumArgs() == 3 &&
      llvm::is_contained({"memcpy", "memmove", "memset", "memcmp"}, Name))
    Bytes = Number(2);
  else if (Call.getNumArgs() == 4 && (Name == "fwrite" || Name == "fread"))
    Bytes = Pool.binary(BO_Mul, Number(1), Number(2));
  // A copy may carry padding that nothing uses, so it needs only some values.
  const bool IsCopy = Name == "memcpy" || Name == "memmove";
  // It reads its second argument before it writes its first.
  for (const Expr *Given : llvm::reverse(Call.arguments())) {
    const QualType Type = Given->getType();
    const QualType Data = Type->isPointerType() ? Type->getPointeeType() : Type;
    const bool MayWrite = !Data.isConstQualified() || holdsPointers(Data);
    if (const QualType Element = pointeeOf(*Given);
        Bytes && !Element.isNull() && Element->isArithmeticType())
      Log.accessBytes(*Given->IgnoreParenCasts(), eval().value(*Given), Bytes,
                      MayWrite ? Recorder::Write : Recorder::Read,
                      MayWrite || !IsCopy);
    else if (Given->isGLValue() && Type->isArithmeticType() && !MayWrite)
      Log.access(*Given->IgnoreImpCasts(), eval().place(*Given),
                 Recorder::Read);
    else
      Log.lend(argument(*Given), MayWrite);
  }
}

} // namespace rowmap::flow
