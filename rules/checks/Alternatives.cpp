//===- Alternatives.cpp - Code that serves both sides ---------------------===//

#include "rules/checks/Alternatives.h"
#include "rules/model/CudaCall.h"
#include "rules/model/UseIndex.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace rowmap {

Alternatives::Alternatives(Unit &File) : File(File) {
  for (const ProgramPoint &When : File.get<DataFlow>().points()) {
    const Stmt &Node = When.node();
    const auto Add = [&](Uses &To, const Expr &Pointer) {
      for (const unsigned Id : When.pointee(Pointer).Blocks)
        To[{When.context(), Id}].push_back(&Node);
    };
    if (const Directive *D = File.program().directive(&Node)) {
      for (const Clause &List : D->Clauses)
        if (List.Kind == ClauseKind::DevicePtr)
          for (const Item &Named : List.Items)
            Add(DeviceUses, *Named.Base.Source);
    } else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&Node)) {
      Add(HostFrees, *Delete->getArgument());
    } else if (const auto *Call = dyn_cast<CallExpr>(&Node)) {
      // The user's own function may be the device's version of this code.
      const StringRef Name = libraryName(*Call);
      const bool MayOffload =
          Name.empty() || isOffloadRoutine(Name) || readCudaCall(*Call);
      for (const Expr *Given : Call->arguments())
        if (Given->getType()->isPointerType() && (MayOffload || Name == "free"))
          Add(MayOffload ? DeviceUses : HostFrees, *Given);
    }
  }
}

static bool isRelease(const Stmt &Node) {
  const auto *Call = dyn_cast<CallExpr>(&Node);
  return Call ? libraryName(*Call).contains_insensitive("free")
              : isa<CXXDeleteExpr>(Node);
}

static bool leaves(const Stmt &Branch) {
  const auto *Block = dyn_cast<CompoundStmt>(&Branch);
  return isa_and_nonnull<ReturnStmt, ContinueStmt, BreakStmt, GotoStmt>(
      Block ? Block->body_back() : &Branch);
}

/// Whether the text lets no run of the function reach both.
bool Alternatives::excludes(const Stmt &Use, const Stmt &Node) const {
  const UseIndex &Index = File.get<UseIndex>();
  const Stmt *Branch = &Use;
  for (const Stmt *Above = Index.parent(Use); Above;
       Branch = std::exchange(Above, Index.parent(*Above))) {
    if (isa<SwitchStmt>(Above) && Index.contains(*Above, Node))
      return true;
    const auto *If = dyn_cast<IfStmt>(Above);
    if (If && Branch != If->getCond() && !Index.contains(*Branch, Node) &&
        (leaves(*Branch) || Index.contains(*If, Node)))
      return true;
  }
  return false;
}

bool Alternatives::hasPath(const Uses &Others, const ProgramPoint &When,
                           const Memory &Block) const {
  const auto Found = Others.find({When.context(), Block.Blocks.front()});
  // The first few are enough, and keep the time linear.
  constexpr size_t Most = 64;
  return Found != Others.end() &&
         llvm::any_of(
             ArrayRef(Found->second).take_front(Most),
             [&](const Stmt *Use) { // An error path frees the block too, and
                                    // says nothing of its side.
               return (!isRelease(*Use) || isRelease(When.node())) &&
                      excludes(*Use, When.node());
             });
}

} // namespace rowmap
