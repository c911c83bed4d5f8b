//===- FirstRelease.cpp - The loops that rowmap 0.1 wrote -----------------===//
//
// `rows` was that release's default, so many sources have them. They map the
// rows only with the first reference to the table, and copy the rows' device
// addresses into it with the runtime's routines.
//
//===----------------------------------------------------------------------===//

#include "rules/fix/directives/convert/RowsReader.h"
#include "rules/fix/directives/emit/Emit.h"

using namespace clang;

namespace rowmap {
namespace {

/// \p Pointer, with or without a cast to a pointer to void.
std::string address(const std::string &Pointer) {
  return "`(const void *)``(void *)``(`" + Pointer + "`)`";
}

/// \p Value as C or as C++ converts it to \p Type.
std::string converted(const std::string &Type, const std::string &Value) {
  return "`(" + Type + ")``static_cast<" + Type + ">(`" + Value + "`)`";
}

/// The levels of the section are numbered from 0, for the table, to the rows.
class Recogniser {
public:
  Recogniser(const CodeCursor &Start, const Plan &P, const TablePlan &Table,
             const FirstReleaseNames &Names)
      : At(Start), P(P), Table(Table), Names(Names),
        Levels(Table.Extents.dimensions()) {}

  void enter(size_t K);
  void exit(size_t K, const std::string &IsNamed);

  CodeCursor At;
  bool Matches = true;

private:
  void expect(const Twine &Pattern) { Matches = Matches && At.accept(Pattern); }
  void expectIf(const std::string &Condition) {
    expect(Condition.empty() ? "{" : "if (" + Condition + ") {");
  }
  void expectLoop(size_t K, const std::string &First, const std::string &End);

  bool isRow(size_t K) const { return K + 1 == Levels.size(); }
  const std::string &pointer(size_t K) const { return Table.Pointers[K].Name; }
  const std::string &lower(size_t K) const { return Levels[K]->Lower.text(); }
  std::string length(size_t K) const {
    return Levels[K]->Length.at(P.Indices[0]);
  }
  /// \p Pattern, unless the level starts at 0.
  std::string ifShifted(size_t K, const std::string &Pattern) const {
    return lower(K) == "0" ? "" : Pattern;
  }
  std::string end(size_t K) const {
    return ifShifted(K, lower(K) + " + ") + length(K);
  }
  std::string bounds(size_t K) const {
    return "[" + lower(K) + ":" + length(K) + "]";
  }
  std::string hasElements(size_t K) const {
    return Levels[K]->Length.isLiteral() ? "" : length(K) + " > 0";
  }
  std::string exists(size_t K) const {
    return both(pointer(K), hasElements(K));
  }
  std::string isPresent(size_t K, const std::string &Index) const;
  std::string directive(const std::string &Text,
                        const std::string &When = "") const;
  std::string map(bool Enters, StringRef Word, size_t K) const;
  void expectMap(bool Enters, StringRef Word, size_t K);

  void enterRow(size_t K);
  void fillOpenMP(size_t K);
  void fillOpenACC(size_t K);
  void exitRows(size_t K, std::string IsNamed, const std::string &Lowest,
                const std::string &Limit, bool CountsEachRow);
  void update(MapType Direction, size_t K);

  const Plan &P;
  const TablePlan &Table;
  const FirstReleaseNames &Names;
  const SmallVector<const Shape *, 3> Levels;
};

std::string Recogniser::isPresent(size_t K, const std::string &Index) const {
  const std::string Slot =
      address(pointer(K) + (Index == "0" ? "" : " + " + Index));
  return P.isOpenMP()
             ? "omp_target_is_present(" + Slot + ", " + Names.Device + ")"
             : "acc_is_present(" + Slot + ", sizeof *" + pointer(K) + ")";
}

std::string Recogniser::directive(const std::string &Text,
                                  const std::string &When) const {
  // The end of a region names the device even where the user didn't.
  const std::string Device = "device(" + Names.Device + ")";
  return (P.isOpenMP() ? "#pragma omp target " + Text +
                             (P.Device.empty() ? "`" + Device + "`" : Device)
                       : "#pragma acc " + Text) +
         (When.empty() ? "" : " if(" + When + ")");
}

/// The start of a directive on level \p K, up to its item.
std::string Recogniser::map(bool Enters, StringRef Word, size_t K) const {
  const std::string Name = Enters ? "enter data " : "exit data ";
  if (!P.isOpenMP())
    return Name + Word.str() + "(";
  const bool Copies = Word == "to" || Word == "from";
  return Name + "map(" + (K == 0 && Table.Present ? "present, " : "") +
         "`close,`" + (Copies && Table.Always ? "always, " : "") + Word.str() +
         ":";
}

void Recogniser::expectMap(bool Enters, StringRef Word, size_t K) {
  const std::string Start = map(Enters, Word, K);
  if (K > 0)
    return expect(directive(Start + pointer(K) + bounds(K) + ")") + "\n");
  // A construct took another reference to attach a member or a global.
  for (const std::string &Flag : Names.Attached)
    while (At.accept(
        directive(Start + "@@_" + bounds(0) + ")",
                  Flag + "`&& (const void *)@@_ = " + pointer(0) + "`") +
        "\n")) {
    }
  const std::string End = Table.Deletes && !P.isOpenMP() ? " finalize\n" : "\n";
  if (!At.accept(directive(Start + pointer(0) + bounds(0) + ")") + End))
    expect(directive(Start + Table.Table + bounds(0) + ")") + End);
}

void Recogniser::expectLoop(size_t K, const std::string &First,
                            const std::string &End) {
  const std::string &I = P.Indices[K];
  expect("for (`long` " + I + " = " + First + "; " + I + " < " + End + "; " +
         I + "++) { @@_ " + pointer(K + 1) + " = " + pointer(K) + "[" + I +
         "];");
}

void Recogniser::enterRow(size_t K) {
  expectIf(exists(K));
  if (isRow(K))
    expectMap(/*Enters=*/true, entryWord(P, Table.Type), K);
  else
    enter(K);
}

void Recogniser::fillOpenMP(size_t K) {
  const std::string &Row = pointer(K + 1),
                    Size = length(K) + " * sizeof(void *)";
  const auto UseDevicePointer = [&](const std::string &Name) {
    return directive("data use_device_ptr(" + Name + ")") + "\n";
  };
  expect("const void **@addresses = " +
         converted("const void **",
                   "omp_target_alloc(" + Size + ", " + Names.Host + ")") +
         ";");
  const std::string Addresses = At["addresses"];
  std::string First = pointer(K);
  if (K == 0 && lower(0) != "0") {
    expect("@@_ @first = " + pointer(0) + " + " + lower(0) + ";");
    First = At["first"];
  }
  At.accept("long " + P.Indices[K] + ";");
  expectLoop(K, lower(K), end(K));
  const std::string Store =
      Addresses + "[" + P.Indices[K] + ifShifted(K, " - " + lower(K)) + "] = ";
  expect(Store + address(Row) + ";");
  enterRow(K + 1);
  expect(ifShifted(K + 1, Row + " += " + lower(K + 1) + ";") +
         UseDevicePointer(Row) + Store +
         address(Row + ifShifted(K + 1, " - " + lower(K + 1))) + "; } }");
  const auto Shift = [&](const char *Operator) {
    return K == 0 ? "" : ifShifted(K, First + Operator + lower(K) + ";");
  };
  expect(Shift("+=") + UseDevicePointer(First) + "omp_target_memcpy(" +
         address(First) + ", " + Addresses + ", " + Size + ", 0, 0, " +
         Names.Device + ", " + Names.Host + ");" + Shift("-=") +
         "omp_target_free(" + Addresses + ", " + Names.Host + ");");
}

void Recogniser::fillOpenACC(size_t K) {
  const std::string &Row = pointer(K + 1);
  At.accept("long " + P.Indices[K] + ";");
  expectLoop(K, lower(K), end(K));
  enterRow(K + 1);
  expect(Row + " = " +
         converted("@@_",
                   "acc_deviceptr(" +
                       address(Row + ifShifted(K + 1, " + " + lower(K + 1))) +
                       ")") +
         ifShifted(K + 1, " - " + lower(K + 1)) + "; }");
  expect("acc_memcpy_to_device(acc_deviceptr(" +
         address(pointer(K) + " + " + P.Indices[K]) + "), &" + Row +
         ", sizeof " + Row + "); }");
}

void Recogniser::enter(size_t K) {
  // Where the table may have been mapped alone, every entry maps the rows.
  std::string Walks = K == 0 ? hasElements(K) : "";
  const bool MapsOnce = At.accept(
      "const int @is_new = " + both(Walks, "!" + isPresent(K, lower(K))) + ";");
  if (MapsOnce)
    Walks = At["is_new"];
  expectMap(/*Enters=*/true, entryWord(P, MapType::Alloc), K);
  expectIf(Walks);
  P.isOpenMP() ? fillOpenMP(K) : fillOpenACC(K);
  if (Table.Always && copiesIn(Table.Type) && MapsOnce) {
    expect("} else {");
    update(MapType::To, K);
  }
  expect("}");
}

/// \p IsNamed is the condition that the exit names the slot of each outer
/// level.
/// \p Lowest and \p Limit bound the search for the table's ends, if there is
/// one.
void Recogniser::exitRows(size_t K, std::string IsNamed,
                          const std::string &Lowest, const std::string &Limit,
                          bool CountsEachRow) {
  const std::string &I = P.Indices[K], &Row = pointer(K + 1);
  std::string First = lower(K), End = end(K);
  At.accept("long " + I + ";");
  // The loop may be widened to all the slots that have just left the device.
  if (At.accept("long " + ifShifted(K, "@first = " + First + ",") +
                "@end = " + End + ";")) {
    First = lower(K) == "0" ? First : At["first"];
    End = At["end"];
    while (At.accept("if (@_ && @own @_ @@bound && !" + isPresent(K, "@@_") +
                     ") @own = @@bound;")) {
    }
    if (!Limit.empty())
      expect(ifShifted(K, "while (" + First + " > " + Lowest + " && !" +
                              isPresent(K, First + " - 1") + ")" + First +
                              "--;") +
             "while (" + End + " < " + Limit + " && !" + isPresent(K, End) +
             ")" + End + "++;");
    IsNamed = both(
        IsNamed, both(ifShifted(K, I + " >= " + lower(K)), I + " < " + end(K)));
  }
  expectLoop(K, First, End);
  if (isRow(K + 1)) {
    const auto ExpectExit = [&](MapType Type, const std::string &When) {
      const bool Finalizes = Table.Deletes && !P.isOpenMP() &&
                             (CountsEachRow || !copiesOut(Table.Type));
      expect(directive(map(/*Enters=*/false, exitWord(P, Type, Table.Deletes),
                           K + 1) +
                           Row + bounds(K + 1) + ")",
                       both(exists(K + 1), When)) +
             (Finalizes ? " finalize\n" : "\n"));
    };
    const bool CopiesPart = copiesOut(Table.Type) && !IsNamed.empty();
    ExpectExit(Table.Type, CopiesPart ? IsNamed : "");
    if (CopiesPart)
      ExpectExit(MapType::Release, "!(" + IsNamed + ")");
  } else {
    expectIf(exists(K + 1));
    exit(K + 1, IsNamed);
    expect("}");
  }
  if (CountsEachRow)
    expect(directive("update " + updateWord(P, MapType::To).str() + "(" +
                         pointer(K) + "[" + I + ":1])",
                     both(Row, "!" + isPresent(K + 1, lower(K + 1)))) +
           "`if_present`\n");
  expect("}");
}

void Recogniser::exit(size_t K, const std::string &IsNamed) {
  std::string WasPresent, Lowest, Limit;
  if (K == 0 && (P.isOpenMP() || !P.isStructured())) {
    expect("const int @was = " + both(hasElements(K), isPresent(K, lower(K))) +
           ";");
    WasPresent = At["was"];
  }
  while (At.accept("const int @_ = " + isPresent(K, "@@_") + ";") ||
         At.accept("const int @_ = " + isPresent(K, "0") + ";")) {
  }
  if (At.accept("long " + ifShifted(K, "@lowest = " + lower(K) + ",") +
                "@limit = " + end(K) + ";")) {
    Lowest = At["lowest"];
    Limit = At["limit"];
    expect(ifShifted(K, "while (" + Lowest + " > 0 && " +
                            isPresent(K, Lowest + " - 1") + ")" + Lowest +
                            "--;") +
           "while (" + both(WasPresent, isPresent(K, Limit)) +
           " && (const void *)&" + pointer(K) + "[" + Limit + "] != " +
           address(pointer(K) + "[" + (Lowest.empty() ? "0" : Lowest) + "]") +
           ")" + Limit + "++;");
  }
  expectMap(/*Enters=*/false, exitWord(P, MapType::Release, Table.Deletes), K);
  const bool MapsOnce = At.accept(
      "if (" + both(WasPresent, "!" + isPresent(K, lower(K))) + ") {");
  if (!MapsOnce)
    expectIf(WasPresent);
  exitRows(K, IsNamed, Lowest, Limit, /*CountsEachRow=*/!MapsOnce);
  if (Table.Always && copiesOut(Table.Type) && MapsOnce) {
    expect("} else");
    expectIf(IsNamed);
    update(MapType::From, K);
  }
  expect("}");
}

/// The copies that `always` makes when the table was there before, or stays.
void Recogniser::update(MapType Direction, size_t K) {
  const bool HasBlock = At.accept("{ long " + P.Indices[K] + ";");
  expectLoop(K, lower(K), end(K));
  if (isRow(K + 1)) {
    expect(directive("update " + updateWord(P, Direction).str() + "(" +
                         pointer(K + 1) + bounds(K + 1) + ")",
                     exists(K + 1)) +
           "`if_present`\n");
  } else {
    expectIf(pointer(K + 1));
    update(Direction, K + 1);
    expect("}");
  }
  expect(HasBlock ? "} }" : "}");
}

} // namespace

bool acceptFirstReleaseLoops(CodeCursor &At, const Plan &P,
                             const TablePlan &Table, bool AtExit,
                             const FirstReleaseNames &Names) {
  Recogniser Loops(At, P, Table, Names);
  AtExit ? Loops.exit(0, "") : Loops.enter(0);
  if (Loops.Matches)
    At = Loops.At;
  return Loops.Matches;
}

} // namespace rowmap
