//===- EmitRows.cpp - The `rows` strategy ---------------------------------===//
//
// Every map counts on the table and on each of its rows, so the runtime's own
// reference counts say when a row moves. Compilers differ on when they attach a
// pointer, so a kernel stores each row's device address in the device's table.
// On the host, or with shared memory, that kernel finds nothing to change.
//
//===----------------------------------------------------------------------===//

#include "rules/edit/Spelling.h"
#include "rules/fix/directives/emit/Emit.h"
#include "rules/model/RewrittenCode.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rowmap {
namespace {

/// Clang has the routine only in the library that it links to offload, and
/// Mach-O lets no weak symbol stay undefined.
constexpr StringRef OpenMPPresence =
    R"(#if defined(__clang__) && defined(__ELF__)
#pragma weak omp_target_is_present /* linked only if Clang offloads */
#define ROWMAP_IS_PRESENT_ON(p, d) (omp_target_is_present && omp_target_is_present((void *)(size_t)(p), d))
#elif defined(__clang__) && defined(__APPLE__)
#define ROWMAP_IS_PRESENT_ON(p, d) 0
#else
#define ROWMAP_IS_PRESENT_ON(p, d) omp_target_is_present((void *)(size_t)(p), d)
#endif
#define ROWMAP_IS_PRESENT(p) ROWMAP_IS_PRESENT_ON(p, omp_get_default_device()))";

std::string presenceMacro(const Plan &P) {
  return P.isOpenMP() ? "ROWMAP_IS_PRESENT" : "ROWMAP_ACC_IS_PRESENT";
}

std::string plus(const std::string &Left, const std::string &Right) {
  return Left == "0" ? Right : Right == "0" ? Left : Left + " + " + Right;
}

/// Writes the loops over one table.
class RowLoops {
public:
  RowLoops(Code &Out, const Plan &P, const TablePlan &Table)
      : Out(Out), P(P), Table(Table), Levels(Table.Extents.dimensions()) {}

  void enter();
  void exit();
  void update() { updateRows(0); }

private:
  bool isRow(size_t K) const { return K + 1 == Levels.size(); }
  const std::string &pointer(size_t K) const { return Table.Pointers[K].Name; }
  const std::string &lower(size_t K) const { return Levels[K]->Lower.text(); }
  std::string length(size_t K) const {
    return Levels[K]->Length.at(P.Indices[0]);
  }
  std::string end(size_t K) const { return plus(lower(K), length(K)); }
  std::string slot(size_t K) const {
    return pointer(K) + "[" + P.Indices[K] + "]";
  }
  /// The elements of level \p K. The table is named so that it gets attached.
  std::string section(size_t K) const {
    return (K ? pointer(K) : Table.Table) + "[" + lower(K) + ":" + length(K) +
           "]";
  }
  std::string isPresent(const std::string &Address) const;
  std::vector<std::string> rowModifiers(bool Copies) const;
  std::string exitPragma(size_t K, MapType Type, StringRef When) const;

  void forEachSlot(size_t K, function_ref<void()> Body);
  void stopIf(const std::string &Condition, StringRef Problem);
  void attach(size_t K, const std::string &Length);
  void enterRows(size_t K);
  void exitRows(size_t K);
  void updateRows(size_t K);

  Code &Out;
  const Plan &P;
  const TablePlan &Table;
  const SmallVector<const Shape *, 3> Levels;
};

std::string RowLoops::isPresent(const std::string &Address) const {
  if (P.Device.empty())
    return presenceMacro(P) + "(" + Address + ")";
  return presenceMacro(P) + "_ON(" + Address + ", " + P.Device + ")";
}

std::vector<std::string> RowLoops::rowModifiers(bool Copies) const {
  std::vector<std::string> Result;
  for (const std::string &Modifier : Table.Modifiers)
    if (StringRef(Modifier).starts_with("mapper"))
      Result.push_back(Modifier);
  if (Table.Always && Copies)
    Result.emplace_back("always");
  return Result;
}

/// Runs \p Body for each slot of level \p K, with the next level's pointer set.
void RowLoops::forEachSlot(size_t K, function_ref<void()> Body) {
  const std::string &Index = P.Indices[K];
  if (P.Written.IsC89) {
    Out.open();
    Out.line("long " + Index + ";");
  }
  // A standalone exit or update may be given a null table.
  const bool IsUnguardedExit =
      P.Kind == DirectiveKind::ExitData && !Table.ChecksExit;
  const bool MayBeNull =
      K > 0 || IsUnguardedExit || P.Kind == DirectiveKind::Update;
  Out.open(Twine("for (") + (P.Written.IsC89 ? "" : "long ") + Index + " = " +
           lower(K) + "; " +
           both(MayBeNull ? pointer(K) : "", Index + " < " + end(K)) + "; " +
           Index + "++)");
  Out.line(declarePointer(Table.Pointers[K + 1].Type, pointer(K + 1),
                          pointer(K) + "[0]") +
           " = " + slot(K) + ";");
  Body();
  Out.close();
  if (P.Written.IsC89)
    Out.close();
}

void RowLoops::stopIf(const std::string &Condition, StringRef Problem) {
  Out.open("if (" + Condition + ")");
  Out.line("fprintf(stderr, \"%s:%d: rowmap: error: " + Problem +
           "; use the 'table' strategy\\n\", __FILE__, __LINE__);");
  Out.line("abort();");
  Out.close();
}

/// Points the device's slot of level \p K at its row, of which the kernel names
/// \p Length elements.
void RowLoops::attach(size_t K, const std::string &Length) {
  const std::string &Row = pointer(K + 1);
  const std::string Items = pointer(K) + "[" + P.Indices[K] + ":1], " + Row +
                            "[" + lower(K + 1) + ":" + Length + "]";
  Out.line(pragma(P, P.isOpenMP() ? "" : "serial",
                  mapClause(P, entryWord(P, MapType::Alloc), Items), Row));
  std::string Slot = slot(K);
  if (Table.Pointers[K].HasConstSlots)
    Slot = "*(__typeof__(" + Row + ") *)(__UINTPTR_TYPE__)&" + Slot;
  Out.line("if (" + slot(K) + " != " + Row + ") " + Slot + " = " + Row + ";");
}

void RowLoops::enterRows(size_t K) {
  forEachSlot(K, [&] {
    const std::string &Row = pointer(K + 1), &Index = P.Indices[K];
    const std::string Previous = pointer(K) + "[" + Index + " - 1]";
    if (isRow(K + 1) && Table.ChecksEntry)
      // Only a real device has the table, and yet lacks the row or a local. A
      // construct may count on a block that something else holds for longer.
      stopIf(
          Index + " > " + lower(K) + " && " + Previous + " && " + Row +
              " == " + Previous + " + " +
              Levels[K + 1]->Length.at("(" + Index + " - 1)") + " && " +
              isPresent("&" + slot(K)) + " && !" +
              isPresent(P.isStructured() ? plus(Row, lower(K + 1)) : "&" + Row),
          "the rows are one block, which they would not be on the device");
    const MapType Type = isRow(K + 1) ? Table.Type : MapType::To;
    Out.line(pragma(P, "enter data",
                    mapClause(P, entryWord(P, Type), section(K + 1),
                              isRow(K + 1) ? rowModifiers(copiesIn(Type))
                                           : std::vector<std::string>()),
                    Row));
    attach(K, length(K + 1));
    if (!isRow(K + 1))
      enterRows(K + 1);
  });
}

void RowLoops::enter() {
  std::vector<std::string> Modifiers;
  if (Table.Present && P.isOpenMP())
    Modifiers.emplace_back("present");
  Out.line(
      pragma(P, "enter data",
             mapClause(P, entryWord(P, MapType::To), section(0), Modifiers)));
  enterRows(0);
}

std::string RowLoops::exitPragma(size_t K, MapType Type, StringRef When) const {
  const std::string Clause = mapClause(
      P, exitWord(P, Type, Table.Deletes), section(K),
      isRow(K) ? rowModifiers(copiesOut(Type)) : std::vector<std::string>());
  return pragma(P, "exit data",
                Clause + (Table.Deletes && !P.isOpenMP() ? " finalize" : ""),
                When);
}

void RowLoops::exitRows(size_t K) {
  forEachSlot(K, [&] {
    const std::string &Row = pointer(K + 1);
    if (!isRow(K + 1))
      exitRows(K + 1);
    else if (Table.ChecksExit && copiesOut(Table.Type) && !Table.Deletes)
      Out.line(P.Differs + " |= " + Row + " && " + length(K + 1) + " > 0 && !" +
               isPresent(plus(Row, lower(K + 1))) + ";");
    MapType Type = isRow(K + 1) ? Table.Type : MapType::Release;
    if (copiesOut(Type) && Table.Deletes && P.isOpenMP()) {
      Out.line(pragma(P, "update", "from(" + section(K + 1) + ")", Row));
      Type = MapType::Release;
    }
    Out.line(exitPragma(K + 1, Type, Row));
  });
}

/// An exit must name the rows that were entered. If it names fewer, slots next
/// to its own leave with the table, or a row stays when the table has left.
void RowLoops::exit() {
  const std::string First = plus(pointer(0), lower(0));
  const std::string Neighbours =
      isPresent(First + " - 1") + " + " + isPresent(plus(pointer(0), end(0)));
  if (Table.ChecksExit) {
    Out.open("if (" + pointer(0) + " && " + length(0) + " > 0)");
    Out.line("const int " + P.WasPresent + " = " + isPresent(First) + ";");
    Out.line("const int " + P.Neighbours + " = " + Neighbours + ";");
    Out.line("int " + P.Differs + " = 0;");
  }
  exitRows(0);
  Out.line(exitPragma(0, MapType::Release, ""));
  if (!Table.ChecksExit)
    return;
  Out.open("if (!" + isPresent(First) + ")");
  Out.line(P.Differs + " |= " + P.Neighbours + " != " + Neighbours + ";");
  std::function<void(size_t)> FindStaying = [&](size_t K) {
    forEachSlot(K, [&] {
      Out.line(P.Differs + " |= " + pointer(K + 1) + " && " +
               isPresent(plus(pointer(K + 1), lower(K + 1))) + ";");
      if (!isRow(K + 1))
        FindStaying(K + 1);
    });
  };
  FindStaying(0);
  Out.close();
  stopIf(
      P.WasPresent + " && " + P.Differs,
      "this exit names other rows than were entered, or rows that are shared");
  Out.close();
}

void RowLoops::updateRows(size_t K) {
  forEachSlot(K, [&] {
    if (isRow(K + 1)) {
      std::vector<std::string> Prefix = rowModifiers(false);
      if (Table.Present)
        Prefix.emplace_back("present");
      Out.line(pragma(P, "update",
                      (updateWord(P, Table.Type) + "(" + join(Prefix, ", ") +
                       (Prefix.empty() ? "" : ": ") + section(K + 1) + ")" +
                       (P.isOpenMP() ? "" : " if_present"))
                          .str(),
                      pointer(K + 1)));
    } else {
      updateRows(K + 1);
    }
    // The host may have swapped rows. Naming no element maps none.
    if (Table.Type == MapType::To)
      attach(K, "0");
  });
}

Code loops(const Plan &P, bool AtExit) {
  Code Out;
  if (!P.Condition.empty())
    Out.open("if (" + P.Condition + ")");
  if (AtExit) {
    for (const TablePlan *Table : exitOrder(P))
      Out.append(emitRowLoops(P, *Table, /*AtExit=*/true));
    exitContainers(Out, P, "");
  } else if (P.Kind == DirectiveKind::Update) {
    for (const TablePlan &Table : P.Tables)
      Out.append(emitRowLoops(P, Table, /*AtExit=*/false));
  } else {
    enterContainers(Out, P, "");
    for (const TablePlan *Table : entryOrder(P))
      Out.append(emitRowLoops(P, *Table, /*AtExit=*/false));
  }
  if (!P.Condition.empty())
    Out.close();
  return Out;
}

/// The comment, the variables and the waits.
Code preamble(const Plan &P) {
  Code Out;
  Out.line("// " + blockComment(P.Kind) + P.Subject + ".");
  for (const Saved &Variable : P.Variables)
    Out.line(Variable.Type + Variable.Name + " = " + Variable.Value + ";");
  for (const std::string &Name : P.OtherwiseUnused)
    Out.line("(void)" + Name + ";");
  for (const std::string &Wait : P.Waits)
    Out.line(Wait);
  return Out;
}

} // namespace

Code emitRowLoops(const Plan &P, const TablePlan &Table, bool AtExit) {
  Code Out;
  RowLoops Loops(Out, P, Table);
  if (P.Kind == DirectiveKind::Update)
    Loops.update();
  else if (AtExit)
    Loops.exit();
  else
    Loops.enter();
  return Out;
}

// All is under `#ifdef`, so a build without directives is the program it was.
Surround emitRows(const Plan &P) {
  const std::string Guard = std::string("#ifdef ") + P.guard();
  Surround Made;
  Made.Before.line(Guard);
  if (P.isStructured()) {
    Made.Before.append(preamble(P));
    Made.Before.append(loops(P, /*AtExit=*/false));
    Made.Before.line("#endif");
    Made.After.line(Guard);
    Made.After.line("// " + blockComment(DirectiveKind::ExitData) + P.Subject +
                    ".");
    Made.After.append(loops(P, /*AtExit=*/true));
  } else {
    // The directive's other items may hold the tables, so they enter first and
    // leave last.
    const bool IsExit = P.Kind == DirectiveKind::ExitData;
    Made.Before.line("{");
    Made.Before.append(preamble(P), /*Deeper=*/1);
    (IsExit ? Made.Before : Made.After).append(loops(P, IsExit), /*Deeper=*/1);
    Made.After.line("}");
  }
  Made.After.line("#endif");
  return Made;
}

std::vector<Include> includesOfRows(const Plan &P, clang::SourceLocation User) {
  const bool Checks = any_of(P.Tables, [](const TablePlan &Table) {
    return Table.ChecksEntry || Table.ChecksExit;
  });
  std::vector<Include> Needed;
  if (Checks)
    Needed = {{User, "<stdio.h>"}, {User, "<stdlib.h>"}};
  if (!P.isOpenMP()) {
    if (Checks)
      Needed.push_back({User,
                        "<openacc.h>",
                        P.guard(),
                        presenceMacro(P),
                        {"#define ROWMAP_ACC_IS_PRESENT(p) "
                         "acc_is_present((void *)(size_t)(p), 1)"}});
  } else if (Checks) {
    Needed.push_back({User, "<omp.h>", P.guard(), presenceMacro(P), {}});
    for (const StringRef Line : split(OpenMPPresence, '\n'))
      Needed.back().Definition.push_back(Line.str());
  }
  return Needed;
}

} // namespace rowmap
