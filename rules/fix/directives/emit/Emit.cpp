//===- Emit.cpp - What both strategies write ------------------------------===//

#include "rules/fix/directives/emit/Emit.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rowmap {

StringRef entryWord(const Plan &P, MapType Type) {
  if (copiesIn(Type))
    return P.isOpenMP() ? "to" : "copyin";
  return P.isOpenMP() ? "alloc" : "create";
}

StringRef exitWord(const Plan &P, MapType Type, bool Deletes) {
  if (copiesOut(Type))
    return P.isOpenMP() ? "from" : "copyout";
  return P.isOpenMP() && !Deletes ? "release" : "delete";
}

StringRef updateWord(const Plan &P, MapType Type) {
  if (P.isOpenMP())
    return spelling(Type);
  return Type == MapType::To ? "device" : "self";
}

std::string macroArgument(StringRef Text) {
  int Depth = 0;
  for (const char C : Text) {
    Depth += (C == '(') - (C == ')');
    if (C == ',' && Depth == 0)
      return ("(" + Text + ")").str();
  }
  return Text.str();
}

std::string both(const std::string &A, const std::string &B) {
  return A.empty() || B.empty() ? A + B : A + " && " + B;
}

std::string mapClause(const Plan &P, StringRef Word, StringRef Items,
                      ArrayRef<std::string> Modifiers) {
  SmallVector<StringRef> Prefix(Modifiers.begin(), Modifiers.end());
  if (P.isOpenMP())
    Prefix.push_back(std::exchange(Word, "map"));
  return (Word + "(" + join(Prefix, ", ") + (Prefix.empty() ? "" : ": ") +
          Items + ")")
      .str();
}

std::string pragma(const Plan &P, StringRef Name, StringRef Clauses,
                   StringRef When) {
  std::string Text = P.isOpenMP() ? "#pragma omp target" : "#pragma acc";
  for (const StringRef Part : {Name, Clauses})
    if (!Part.empty())
      Text += " " + Part.str();
  if (!P.Device.empty())
    Text += " device(" + P.Device + ")";
  if (!When.empty())
    Text += (" if(" + When + ")").str();
  return Text;
}

void enterContainers(Code &Out, const Plan &P, StringRef When) {
  for (const Container &Next : P.Containers)
    Out.line(pragma(P, "enter data",
                    mapClause(P, entryWord(P, Next.Type), Next.Item), When));
}

void exitContainers(Code &Out, const Plan &P, StringRef When) {
  for (const Container &Next : reverse(P.Containers))
    Out.line(pragma(P, "exit data",
                    mapClause(P, exitWord(P, Next.Type), Next.Item), When));
}

static std::vector<const TablePlan *> ordered(const Plan &P,
                                              int (*Rank)(const TablePlan &)) {
  std::vector<const TablePlan *> Result;
  append_range(Result, make_pointer_range(P.Tables));
  stable_sort(Result, [&](const TablePlan *A, const TablePlan *B) {
    return Rank(*A) < Rank(*B);
  });
  return Result;
}

std::vector<const TablePlan *> entryOrder(const Plan &P) {
  return ordered(P, [](const TablePlan &T) { return int(!copiesIn(T.Type)); });
}

std::vector<const TablePlan *> exitOrder(const Plan &P) {
  // A deletion that copies nothing would take the rows from one that does.
  return ordered(P, [](const TablePlan &T) {
    return copiesOut(T.Type) ? 1 : T.Deletes ? 2 : 0;
  });
}

std::vector<Edit> emit(const Plan &P, const Layout &Place) {
  Surround Made;
  if (!P.Tables.empty())
    Made = P.Chosen == Strategy::Rows ? emitRows(P) : emitTable(P);
  else
    for (const std::string &Wait : P.Waits)
      Made.Before.line(Wait);

  if (!P.NewClauses.empty())
    Made.Before.line(pragma(P, "data", P.NewClauses));
  Code Before, After;
  for (const std::string &Comment : P.Comments)
    Before.line(Comment);
  if (P.NeedsBlock)
    Before.line("{");
  // A statement that stays where it is keeps its indentation too.
  const unsigned Deeper = P.NeedsBlock && P.RemovesDirective;
  Before.append(Made.Before, Deeper);
  if (!P.Conditional.empty())
    After.line(P.Conditional);
  After.append(Made.After, Deeper);
  if (P.NeedsBlock)
    After.line("}");
  if (!P.Conditional.empty())
    After.line("#endif");

  std::vector<Edit> Edits = P.ClauseEdits;
  if (P.RemovesDirective) {
    Before.append(After);
    Edits.push_back(Place.replace(Before));
    return Edits;
  }
  if (!Before.empty())
    Edits.push_back(Place.before(Before));
  if (!After.empty())
    Edits.push_back(Place.after(After));
  return Edits;
}

} // namespace rowmap
