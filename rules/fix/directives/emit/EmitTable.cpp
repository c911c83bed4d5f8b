//===- EmitTable.cpp - The `table` strategy -------------------------------===//
//
// One macro of rowmap.h for each table at each end. The macros are empty in a
// build without directives, so nothing here needs an `#ifdef`.
//
//===----------------------------------------------------------------------===//

#include "rules/fix/directives/emit/Emit.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rowmap {
namespace {

std::string macro(const Plan &P, StringRef Name) {
  return ((P.isOpenMP() ? "ROWMAP_" : "ROWMAP_ACC_") + Name).str();
}

/// The start of a call that takes a device, up to its next argument.
std::string opening(const Plan &P, StringRef Name) {
  if (P.Condition.empty() && P.Device.empty())
    return macro(P, Name) + "(";
  std::string On =
      P.Device.empty() ? "ROWMAP_DEFAULT_DEVICE" : macroArgument(P.Device);
  if (!P.Condition.empty())
    On = "ROWMAP_IF(" + macroArgument(P.Condition) + ", " + On + ")";
  return macro(P, Name) + "_ON(" + On + ", ";
}

std::string section(const Plan &P, const TablePlan &Table) {
  SmallVector<std::string> Parts = {macroArgument(Table.Table)};
  for (const Shape *Next : Table.Extents.dimensions()) {
    if (!Next->Length.isKnown()) {
      Parts.push_back("ROWMAP_WHOLE");
      continue;
    }
    Parts.push_back(macroArgument(Next->Lower.text()));
    const std::string Length = macroArgument(Next->Length.at(P.Indices[0]));
    Parts.push_back(Next->Length.dependsOnRow()
                        ? "ROWMAP_JAGGED(" + P.Indices[0] + ", " + Parts[1] +
                              ", " + Parts[2] + ", " + Length + ")"
                        : Length);
  }
  return join(Parts, ", ");
}

/// Adds the call that begins with \p Start, and ends with the section of \p
/// Table.
void addCall(Code &Out, const std::string &Start, const Plan &P,
             const TablePlan &Table) {
  if (!Table.Deep)
    return Out.line(Start + section(P, Table) + ");");
  const Walk &Deep = *Table.Deep;
  std::string Head =
      Start + (Deep.Object.empty()
                   ? "ROWMAP_OBJECTS(" + section(P, Table)
                   : "ROWMAP_OBJECT(" + macroArgument(Deep.Object));
  if (Deep.Steps.empty())
    return Out.line(Head + "));");
  Head += Deep.Object.empty() ? ", " + Deep.Index + ", " : ", ";
  if (const std::string Only = emitOnOneLine(Deep.Steps, P.Written.IsC89);
      !Only.empty())
    return Out.line(Head + Only + "));");
  Out.line(Head + "{");
  Out.append(emitSteps(Deep.Steps, P.Written.IsC89), 1);
  Out.line("}));");
}

/// \p Word, with those of \p Flags that are set.
std::string typeWith(StringRef Word,
                     std::initializer_list<std::pair<StringRef, bool>> Flags) {
  std::string Text = Word.str();
  for (const auto &[Flag, IsSet] : Flags)
    if (IsSet)
      Text += " | ROWMAP_" + Flag.str();
  return Text;
}

void enterTables(Code &Out, const Plan &P) {
  const std::vector<const TablePlan *> Order = entryOrder(P);
  for (const TablePlan *Table : Order) {
    const std::string Type =
        typeWith(entryWord(P, Table->Type),
                 {{"ALWAYS", Table->Always && copiesIn(Table->Type)},
                  {"PRESENT", Table->Present},
                  {"ZERO", is_contained(Table->Modifiers, "zero")},
                  {"UNNAMED", !Table->RowsMayBeNamed},
                  {"NOWAIT", P.StaysDeferred},
                  {"MORE", P.TablesMayOverlap && Table != Order.back()}});
    addCall(Out,
            (P.isStructured() ? opening(P, "ENTER") + Table->Name + ", "
                              : opening(P, "ENTER_DATA")) +
                Type + ", ",
            P, *Table);
  }
}

void exitTables(Code &Out, const Plan &P) {
  const std::vector<const TablePlan *> Order = exitOrder(P);
  for (const TablePlan *Table : Order) {
    const bool Copies = copiesOut(Table->Type);
    const std::string Type =
        typeWith(exitWord(P, Table->Type, Table->Deletes),
                 {{"ALWAYS", Table->Always && Copies},
                  {P.isOpenMP() ? "DELETE" : "FINALIZE",
                   Table->Deletes && (Copies || !P.isOpenMP())},
                  {"PRESENT", Table->Present && !P.isStructured()},
                  {"MORE", P.TablesMayOverlap && Table != Order.back()}});
    if (P.isStructured())
      Out.line(macro(P, "EXIT") + "(" + Table->Name + ", " + Type + ");");
    else
      addCall(Out, opening(P, "EXIT_DATA") + Type + ", ", P, *Table);
  }
}

void updateTables(Code &Out, const Plan &P) {
  for (const TablePlan &Table : P.Tables)
    addCall(
        Out,
        opening(P, "UPDATE") +
            typeWith(updateWord(P, Table.Type), {{"PRESENT", Table.Present}}) +
            ", ",
        P, Table);
}

} // namespace

Surround emitTable(const Plan &P) {
  Surround Made;
  for (const Saved &Variable : P.Variables)
    Made.Before.line(macro(P, "LET") + "(" + Variable.Name + ", " +
                     Variable.Value + ");");
  for (const std::string &Name : P.OtherwiseUnused)
    Made.Before.line("(void)" + Name + ";");
  for (const std::string &Wait : P.Waits)
    Made.Before.line(Wait);
  enterContainers(Made.Before, P, P.Condition);

  // A standalone directive's other items may hold the tables, so they enter
  // first and leave last.
  if (P.Kind == DirectiveKind::ExitData) {
    exitTables(Made.Before, P);
  } else if (P.Kind == DirectiveKind::EnterData) {
    enterTables(Made.After, P);
  } else if (P.Kind == DirectiveKind::Update) {
    updateTables(Made.After, P);
  } else {
    const bool NeedsInnerBlock =
        P.Written.IsC89 && Made.Before.lines().size() > P.Variables.size();
    if (NeedsInnerBlock)
      Made.Before.line("{");
    enterTables(Made.Before, P);
    exitTables(Made.After, P);
    if (NeedsInnerBlock)
      Made.After.line("}");
    exitContainers(Made.After, P, P.Condition);
  }
  return Made;
}

} // namespace rowmap
