//===- EmitWalk.cpp - Prints what a deep copy follows ---------------------===//

#include "rules/fix/directives/emit/Emit.h"
#include "rules/fix/directives/emit/Walk.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rowmap {

/// The statement of \p S, or the head of that if it has inner steps.
static std::string headOf(const Step &S) {
  const std::string Subject = macroArgument(S.Subject);
  const std::string Section = Subject + ", " + macroArgument(S.Lower) + ", " +
                              macroArgument(S.Length) + ")";
  switch (S.What) {
  case Step::Follow:
    return S.Inner.empty() ? "ROWMAP_FOLLOW(" + Section
                           : "ROWMAP_EACH(" + S.Index + ", " + Section;
  case Step::String:
    return "ROWMAP_FOLLOW_STRING(" + Subject + ")";
  case Step::All:
    return "ROWMAP_FOLLOW_ALL(" + Subject + ")";
  case Step::For:
    return "ROWMAP_FOR(" + S.Index + ", " + macroArgument(S.Length) + ")";
  case Step::If:
    return "if (" + S.Subject + ")";
  case Step::Call:
    return S.Subject;
  }
  llvm_unreachable("all kinds are handled");
}

static Code linesOf(ArrayRef<Step> Steps) {
  Code Out;
  for (const Step &Next : Steps) {
    if (Next.Inner.size() > 1) {
      Out.open(headOf(Next));
      Out.append(linesOf(Next.Inner));
      Out.close();
      continue;
    }
    Out.line(headOf(Next) + (Next.Inner.empty() ? ";" : ""));
    Out.append(linesOf(Next.Inner), 1);
  }
  return Out;
}

static void addIndices(ArrayRef<Step> Steps,
                       SmallSetVector<StringRef, 4> &Indices) {
  for (const Step &Next : Steps) {
    if (!Next.Index.empty())
      Indices.insert(Next.Index);
    addIndices(Next.Inner, Indices);
  }
}

Code emitSteps(ArrayRef<Step> Steps, bool IsC89) {
  Code Out;
  SmallSetVector<StringRef, 4> Indices;
  addIndices(Steps, Indices);
  if (IsC89 && !Indices.empty())
    Out.line("ROWMAP_INDICES(" + join(Indices, ", ") + ");");
  Out.append(linesOf(Steps));
  return Out;
}

std::string emitOnOneLine(ArrayRef<Step> Steps, bool IsC89) {
  if (Steps.size() != 1 || (IsC89 && !Steps.front().Index.empty()))
    return "";
  if (Steps.front().Inner.empty())
    return headOf(Steps.front());
  const std::string Inner = emitOnOneLine(Steps.front().Inner, IsC89);
  return Inner.empty() ? "" : headOf(Steps.front()) + " " + Inner;
}

Code emitShape(const ShapeFunction &Function) {
  const StringRef Specifiers = Function.IsFriend ? "friend"
                               : Function.IsC89  ? "static ROWMAP_INLINE"
                                                 : "static inline";
  Code Out;
  Out.open(Specifiers + " void " + Function.Name + "(const " + Function.Type +
           " *" + Function.Parameter + ")");
  Out.append(emitSteps(Function.Steps, Function.IsC89));
  Out.close();
  return Out;
}

} // namespace rowmap
