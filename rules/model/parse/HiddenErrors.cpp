//===- HiddenErrors.cpp - Errors that hiding a length costs ---------------===//

#include "rules/model/parse/HiddenErrors.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace rowmap {

/// Repeats the tests of Sema that needed a hidden length, innermost first.
static void check(const Item &Section, ClauseKind Kind,
                  const ASTContext &Context) {
  DiagnosticsEngine &Engine = Context.getDiagnostics();
  const bool IsBlock = !Section.crossesTable();
  bool InnerIsPartial = false;
  for (const Dimension &Level : llvm::reverse(Section.Dimensions)) {
    if (Level.Indexed.isNull())
      return;
    const bool WasHidden = &Level != &Section.Dimensions.back();
    const auto *Array = Context.getAsConstantArrayType(Level.Indexed);
    const std::optional<int64_t> Lower =
        Level.Lower.isOmitted() ? 0 : Level.Lower.value(Context);
    std::optional<int64_t> Length = Level.Length.value(Context);
    if (WasHidden && Length && *Length < 0) {
      Engine.Report(Level.Length.Source->getExprLoc(),
                    diag::err_omp_section_length_negative)
          << *Length;
      return;
    }
    if (WasHidden && IsBlock && Level.Length.isOmitted() &&
        Level.followsPointer()) {
      Engine.Report(Section.Whole.Source->getExprLoc(),
                    diag::err_omp_section_length_undefined)
          << 0;
      return;
    }
    if (Level.Length.isOmitted() && Array && Lower)
      Length = Array->getSExtSize() - *Lower;
    if (InnerIsPartial && IsBlock && Kind == ClauseKind::Map && Length &&
        *Length != 1) {
      Engine.Report(Section.Whole.Source->getExprLoc(),
                    diag::err_array_section_does_not_specify_contiguous_storage)
          << Section.Whole.Source->getSourceRange();
      return;
    }
    InnerIsPartial |= (Lower && *Lower != 0) ||
                      (Array && Length && *Length != Array->getSExtSize());
  }
}

void reportHiddenErrors(const Program &In) {
  llvm::DenseSet<SourceLocation> Seen;
  for (const Directive &D : In.directives())
    if (D.Model == Model::OpenMP && !D.Function->isDependentContext() &&
        Seen.insert(D.location()).second)
      for (const DataItem &Written : dataItems(D))
        check(*Written.Entry, Written.List->Kind, In.context());
}

} // namespace rowmap
