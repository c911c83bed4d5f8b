//===- Finder.cpp - The rules for CUDA and cuBLAS -------------------------===//

#include "rules/checks/cuda/Finder.h"

using namespace clang;

namespace rowmap::cuda {

/// Whether macros turn the other runtime's names into those of \p Context's, so
/// that one text builds for both.
static bool renamesOtherRuntime(const ASTContext &Context) {
  const auto Found =
      Context.Idents.find(usesHip(Context) ? "cudaMalloc" : "hipMalloc");
  return Found != Context.Idents.end() && Found->second->hasMacroDefinition();
}

std::vector<Finding> keptToFile(std::vector<Finding> Found, const Unit &File) {
  for (Finding &Next : Found) {
    if (!Next.Fix)
      continue;
    const auto Foreign = llvm::find_if(
        Next.Fix->Edits, [&](const Edit &E) { return !File.owns(E.Begin); });
    if (Foreign != Next.Fix->Edits.end())
      Next.leave({Foreign->Begin,
                  "this would have to change too, in another file",
                  "move the table's allocation, copies and release into one "
                  "file, and run rowmap again"});
    else if (!declaresCuda(File.program()))
      Next.leave({Next.Range.getBegin(),
                  "this file can't call the GPU's runtime",
                  "move this code to a file that includes its headers, and "
                  "run rowmap again"});
    else if (renamesOtherRuntime(File.program().context()))
      Next.leave({Next.Range.getBegin(),
                  "macros rename this file's calls for another maker's GPU",
                  "run rowmap on the build that needs no such macros, and add "
                  "macros for the calls that its fix brings"});
  }
  return Found;
}

Finder::Finder(Unit &File)
    : File(File), Events(File.get<CudaEvents>()), Index(File.get<UseIndex>()),
      Context(File.program().context()) {}

Finding &Finder::add(const Expr &At, const Twine &Message) {
  return Findings.emplace_back(Finding{At.getSourceRange(), Message.str()});
}

void Finder::addUnfixed(const Expr &At, const Twine &Message,
                        const Memory &Block, const Twine &Subject,
                        const Twine &Reason, const Twine &Remedy) {
  Finding &Found = add(At, Message);
  noteOrigin(Found, Block, Subject);
  Found.leave({At.getBeginLoc(), Reason.str(), Remedy.str()});
}

void Finder::addArgument(Finding Found, const Handover &From,
                         const Expr &Given) {
  FaultyCall &Call = Calls[From.Call];
  if (!Call.Arguments.insert(From.Argument))
    return;
  if (From.Argument != &Given)
    Found.Notes.push_back({Given.getBeginLoc(), "it is passed on here"});
  Call.Places.push_back(Findings.size());
  Findings.push_back(std::move(Found));
}

void Finder::fixArguments(Planner Plan, bool NotesGoToEach) {
  for (const auto &[Node, Call] : Calls)
    for (const size_t I : Call.Places) {
      // Each finding has the whole fix; the merge drops the edits that repeat.
      Finding &Found = Findings[I];
      Found.resolve(Plan(*Node, Call.Arguments.getArrayRef(), File));
      if (Found.Fix && !NotesGoToEach && I != Call.Places.front())
        Found.Fix->Notes.clear();
    }
}

SmallVector<Fix *> Finder::fixes() {
  SmallVector<Fix *> All;
  for (Finding &Found : Findings)
    if (Found.Fix)
      All.push_back(&*Found.Fix);
  return All;
}

bool Finder::countsElementsOf(const Expr &Bytes, QualType Type) const {
  bool Found = false;
  walk(&Bytes, [&](const Stmt &Node, const Stmt *) {
    const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(&Node);
    Found |= Size && ASTContext::hasSameUnqualifiedType(
                         Size->getTypeOfArgument(), Type);
    const VarDecl *Variable = namedVariable(dyn_cast<DeclRefExpr>(&Node));
    if (Variable && Variable->isLocalVarDecl() && Variable->hasInit() &&
        Variable->getType()->isIntegerType() &&
        llvm::all_of(Index.uses(*Variable), [&](const Expr *Use) {
          return isRead(*Use, Index) &&
                 !Index.contains(*Variable->getInit(), *Use);
        }))
      Found |= countsElementsOf(*Variable->getInit(), Type);
  });
  return Found;
}

} // namespace rowmap::cuda
