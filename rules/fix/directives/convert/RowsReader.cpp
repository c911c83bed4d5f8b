//===- RowsReader.cpp - Reads the loops of `rows` back into a plan --------===//

#include "rules/fix/directives/convert/RowsReader.h"
#include "rules/analysis/tables/FileFacts.h"
#include "rules/fix/directives/Planner.h"
#include "rules/fix/directives/emit/Emit.h"
#include "rules/model/SourceText.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace rowmap {
namespace {

/// A variable in which the block keeps an operand of the original directive.
struct Variable {
  std::string Name, Value;
  /// The two parts of a value that is `Guard ? Guarded : 0`.
  std::string Guard, Guarded;
  bool IsTable = false, IsUsed = false;
};

/// The tables and the other objects that one block enters or exits.
struct Half {
  std::vector<TablePlan> Tables;
  std::vector<Container> Containers;
  std::string Condition;
};

/// \p Text as a bound, in which the word \p Index is the index of the row.
Bound boundOf(StringRef Text, StringRef Index) {
  if (!mentions(Text, Index))
    return Bound(Text.str());
  std::string Rest;
  SmallVector<size_t> IndexAt;
  while (!Text.empty()) {
    StringRef Word =
        Text.take_while([](char C) { return isAsciiIdentifierContinue(C); });
    Word = Word.empty() ? Text.take_front() : Word;
    Text = Text.drop_front(Word.size());
    if (Word == Index && !Rest.ends_with('.') && !Rest.ends_with("->"))
      IndexAt.push_back(Rest.size());
    else
      Rest += Word;
  }
  return Bound(Rest, IndexAt);
}

class Reader {
public:
  Reader(const RewrittenUse &Use, Unit &File)
      : Use(Use), Context(File.program().context()),
        Locals(File.get<FileFacts>().Vars.of(*Use.Inside->Function)) {
    P.Chosen = Strategy::Table;
    P.Dialect = Use.Model;
    P.Kind = Use.Kind;
    P.Written = languageAt(*Use.Inside);
    P.WasPresent = "@was_present";
    P.Neighbours = "@neighbours";
    P.Differs = "@differs";
  }

  std::optional<RowsBlock> read() &&;

private:
  Variable *variable(StringRef Name);
  void readVariables(CodeCursor &At);
  void readUnusedAndWaits(CodeCursor &At);
  std::optional<TablePlan> lookAtTable(CodeCursor At);
  bool readTable(CodeCursor &At, bool AtExit, Half &Out);
  bool readSharedLoop(CodeCursor &At, bool AtExit, Half &Out);
  bool readContainer(CodeCursor &At, bool AtExit, Half &Out);
  std::optional<Half> readHalf(CodeCursor &At, bool AtExit);
  bool readDirective(CodeCursor &At);
  bool hasOnlyOwnComments(CharSourceRange Block, SourceLocation Code) const;
  std::optional<Half> readBlock(CharSourceRange Range, bool AtExit);
  bool readEndOfRegion(Half &Entry);
  bool isUsedOutside(StringRef Name) const;
  std::string valueOf(const std::string &Word, bool KeepsVariables);
  bool resolveVariables();

  const RewrittenUse &Use;
  const ASTContext &Context;
  const FunctionVariables &Locals;
  RowsBlock Result;
  Plan &P = Result.AsTable;
  std::vector<Variable> Variables;
  FirstReleaseNames Old;
  /// The variables that only the loops have a use for.
  std::vector<std::string> Dropped;
  size_t CommentsInDirective = 0;
};

Variable *Reader::variable(StringRef Name) {
  const auto Found = llvm::find_if(
      Variables, [&](const Variable &V) { return V.Name == Name; });
  return Found == Variables.end() ? nullptr : &*Found;
}

void Reader::readVariables(CodeCursor &At) {
  for (CodeCursor Next = At; Next.accept("@@type @name = @@value;");
       At = Next) {
    Variable Own{Next["name"], Next["value"]};
    const StringRef Name = Own.Name;
    const std::string Type = Next["type"];
    CodeCursor Parts = At;
    if (Type == "const int" && Name.starts_with("device"))
      Old.Device = Name;
    if (Parts.accept("const int @_ = omp_get_initial_device();")) {
      Dropped.push_back(Old.Host = Name);
    } else if (Parts.accept("const int @_ = `@_ &&` omp_get_num_devices() > 0 "
                            "&& omp_target_is_present(@@_);")) {
      Old.Attached.push_back(Dropped.emplace_back(Name));
    } else if (Name == Old.Device &&
               Parts.accept("const int @_ = omp_get_default_device();")) {
      Dropped.push_back(Own.Name);
    } else {
      Own.IsTable = Type != "const int" && Type != "const long";
      // Any other declaration is the first line of a table's loops.
      if (Own.IsTable ? !Name.contains("_table")
                      : Type == "const int" && Name != Old.Device &&
                            !Name.starts_with("offload"))
        return;
      if (Parts.accept("@@_ @_ = @guard ? @@guarded : 0;") ||
          Parts.accept("const int @_ = (@@guard) ? @guarded : 0;")) {
        Own.Guard = Parts["guard"];
        Own.Guarded = Parts["guarded"];
      }
      Variables.push_back(std::move(Own));
    }
  }
}

void Reader::readUnusedAndWaits(CodeCursor &At) {
  while (At.accept("(void)@name;"))
    P.OtherwiseUnused.push_back(At["name"]);
  const std::string Start =
      P.isOpenMP() ? "#pragma omp taskwait " : "#pragma acc wait";
  while (At.accept(Start + " `@@clauses`\n"))
    P.Waits.push_back(Start + At["clauses"]);
}

/// The names and the bounds that the next table's loops seem to have.
std::optional<TablePlan> Reader::lookAtTable(CodeCursor At) {
  TablePlan Table;
  if (!At.find("@_ = @table[@_];"))
    return std::nullopt;
  Table.Pointers.push_back({At["table"]});
  P.Indices.clear();
  while (Table.Pointers.size() <= MaxDimensions &&
         At.find("@next = " + Table.Pointers.back().Name + "[@index];")) {
    P.Indices.push_back(At["index"]);
    Table.Pointers.push_back({At["next"], "@@_ "});
    Table.Pointers.end()[-2].HasConstSlots =
        At.find("*(__typeof__(" + At["next"] + ") *)(__UINTPTR_TYPE__)&" +
                Table.Pointers.end()[-2].Name + "[");
  }
  const auto FindSection = [&](const std::string &Base) {
    // An update names only the rows, and the other bounds are in its loops.
    if (P.Kind == DirectiveKind::Update)
      return At.find("update @_(`@@_:`" + Base + "[@lower:@@length])") ||
             At.find("for (`long` @i = @lower; " + Base +
                     " && @i < `@lower +` @length;");
    return At.find("data @_(`@@_:`" + Base + "[@lower:@@length])");
  };
  // A table whose pointer may be on the device too is mapped by its own name.
  Table.Table = Table.Pointers.front().Name;
  if (const Variable *Saved = variable(Table.Table))
    if (const std::string Own =
            asOperand(Saved->Guard.empty() ? Saved->Value : Saved->Guarded);
        FindSection(Own))
      Table.Table = Own;
  Shape *Level = &Table.Extents;
  for (const LoopPointer &Pointer : Table.Pointers) {
    if (!FindSection(Level == &Table.Extents ? Table.Table : Pointer.Name))
      return std::nullopt;
    *Level = {Shape::Pointer, Bound(At["lower"]),
              boundOf(At["length"], P.Indices[0])};
    Level = &Level->Parts.emplace_back();
  }
  if (Table.Extents.Length.dependsOnRow() ||
      (Table.Extents.isJagged() && Table.Pointers.size() != 2))
    return std::nullopt;
  return Table;
}

/// Tries each map type and each modifier, the plainest first.
bool Reader::readTable(CodeCursor &At, bool AtExit, Half &Out) {
  std::optional<TablePlan> Table = lookAtTable(At);
  constexpr unsigned Variants = 1 << 5;
  for (unsigned Bits = 0; Table && Bits < Variants; ++Bits) {
    const MapType Copying = AtExit ? MapType::From : MapType::To;
    Table->Type = Bits & 1 ? MapType::Alloc : Copying;
    Table->ChecksEntry = Table->ChecksExit = Bits & 2;
    Table->Deletes = Bits & 4;
    Table->Always = Bits & 8;
    Table->Present = Bits & 16;
    std::string Pattern;
    const Code Loops = emitRowLoops(P, *Table, AtExit);
    for (const Code::Line &Next : Loops.lines())
      Pattern += Next.Text + (Next.Text.starts_with('#') ? "\n" : " ");
    if (At.accept(Pattern) ||
        acceptFirstReleaseLoops(At, P, *Table, AtExit, Old)) {
      Out.Tables.push_back(std::move(*Table));
      return true;
    }
  }
  return false;
}

/// The first release had one loop for tables of one type and shape.
bool Reader::readSharedLoop(CodeCursor &At, bool AtExit, Half &Out) {
  CodeCursor Next = At;
  if (!Next.accept("@@_ const @list[] = {"))
    return false;
  const std::string List = Next["list"];
  std::vector<std::string> Names;
  while (Next.accept("@name `,`"))
    Names.push_back(Next["name"]);
  if (!Next.accept("}; for (long @t = 0; @t < " + Twine(Names.size()) +
                   "; @t++) { @@_ @table = " + List + "[@t];"))
    return false;
  const std::string Each = Next["table"];
  Half Shared;
  if (!readTable(Next, AtExit, Shared) || Shared.Tables[0].Table != Each ||
      !Next.accept("}"))
    return false;
  for (const std::string &Name : Names)
    Out.Tables.emplace_back(Shared.Tables[0]).Pointers[0].Name = Name;
  At = Next;
  return true;
}

bool Reader::readContainer(CodeCursor &At, bool AtExit, Half &Out) {
  for (const MapType Type :
       {AtExit ? MapType::From : MapType::To, MapType::Alloc}) {
    const std::string Line =
        pragma(P, AtExit ? "exit data" : "enter data",
               mapClause(P, AtExit ? exitWord(P, Type) : entryWord(P, Type),
                         "@@item"));
    if (P.isStructured() &&
        At.accept(Line + "`device(" + Old.Device + ")`\n")) {
      Out.Containers.push_back({At["item"], Type});
      return true;
    }
  }
  return false;
}

/// Reads the tables, with the condition and any plain blocks around them.
std::optional<Half> Reader::readHalf(CodeCursor &At, bool AtExit) {
  Half Out;
  CodeCursor Next = At;
  const bool IsConditional =
      Next.accept("#pragma omp critical(rowmap)\n if (`@condition &&` "
                  "omp_get_num_devices() > 0) {") ||
      Next.accept("if (@condition) {");
  if (IsConditional)
    Out.Condition = Next["condition"];
  for (unsigned Depth = IsConditional; Depth || !IsConditional;) {
    if (readSharedLoop(Next, AtExit, Out) || readTable(Next, AtExit, Out) ||
        readContainer(Next, AtExit, Out))
      continue;
    if (Next.accept("{"))
      ++Depth;
    else if (Depth && Next.accept("}"))
      --Depth;
    else if (Depth)
      return std::nullopt;
    else
      break;
  }
  if (Out.Tables.empty())
    return std::nullopt;
  At = Next;
  return Out;
}

/// Reads what the fix left of a standalone directive, as it is written.
bool Reader::readDirective(CodeCursor &At) {
  if (At.atEnd())
    return false;
  const SourceLocation Begin = At.location();
  const char *Name = P.Kind == DirectiveKind::Update     ? " update"
                     : P.Kind == DirectiveKind::ExitData ? " exit data"
                                                         : " enter data";
  if (P.isStructured() ||
      !At.accept(Twine(P.isOpenMP() ? "#pragma omp target" : "#pragma acc") +
                 Name + " @@_\n"))
    return false;
  if (At.atEnd())
    return false;
  const auto Line = CharSourceRange::getCharRange(Begin, At.location());
  Result.Directive = Lexer::getSourceText(Line, Context.getSourceManager(),
                                          Context.getLangOpts())
                         .rtrim();
  CommentsInDirective = commentsIn(Line, Context).size();
  return true;
}

/// Whether \p Block has only its opening sentence, on any number of lines,
/// before
/// \p Code, and no comment of the user's that would be lost.
bool Reader::hasOnlyOwnComments(CharSourceRange Block,
                                SourceLocation Code) const {
  const std::vector<std::string> Opening = commentsIn(
      CharSourceRange::getCharRange(Block.getBegin(), Code), Context);
  const auto Ends = [](StringRef Line) {
    return Line.rtrim(" \r*/").ends_with(".");
  };
  return !Opening.empty() &&
         llvm::find_if(Opening, Ends) == Opening.end() - 1 &&
         commentsIn(Block, Context).size() ==
             Opening.size() + CommentsInDirective;
}

std::optional<Half> Reader::readBlock(CharSourceRange Range, bool AtExit) {
  CodeCursor At(Range, Context);
  if (!At.accept(Twine("#ifdef ") + P.guard() +
                 (P.isStructured() ? "\n" : "\n{")) ||
      At.atEnd())
    return std::nullopt;
  const SourceLocation Code = At.location();
  if (!AtExit || !P.isStructured()) {
    readVariables(At);
    readUnusedAndWaits(At);
    if (variable(Old.Device))
      P.Device = Old.Device;
    else if (Old.Device.empty() && At.find("]) device(@device) if("))
      P.Device = At["device"];
  }
  std::optional<Half> Read = readHalf(At, AtExit);
  if (!Read && !AtExit && readDirective(At))
    Read = readHalf(At, AtExit);
  while (At.accept("(void)@name;"))
    P.OtherwiseUnused.push_back(At["name"]);
  if (AtExit)
    readDirective(At);
  if (!At.accept(P.isStructured() ? "#endif\n" : "} #endif\n") || !At.atEnd() ||
      !hasOnlyOwnComments(Range, Code))
    return std::nullopt;
  return Read;
}

/// Reads the block after a region's statement, and adds its map types to
/// those of \p Entry.
bool Reader::readEndOfRegion(Half &Entry) {
  const SourceManager &Sources = Context.getSourceManager();
  const SourceLocation Last = spanOf(*Use.Construct->Node, Sources).End;
  const auto [File, Offset] = Sources.getDecomposedLoc(Last);
  const size_t EndOffset =
      endOfConditional(Sources.getBufferData(File), Offset);
  if (EndOffset == StringRef::npos)
    return false;
  const SourceLocation End = Sources.getComposedLoc(File, EndOffset);
  CodeCursor After(
      CharSourceRange::getCharRange(
          Lexer::getLocForEndOfToken(Last, 0, Sources, Context.getLangOpts()),
          End),
      Context);
  After.accept(";");
  if (After.atEnd())
    return false;
  Result.ExitRange = CharSourceRange::getCharRange(After.location(), End);
  std::optional<Half> Exit = readBlock(Result.ExitRange, /*AtExit=*/true);
  if (!Exit || Exit->Condition != Entry.Condition ||
      Exit->Tables.size() != Entry.Tables.size() ||
      Exit->Containers.size() != Entry.Containers.size())
    return false;
  for (TablePlan &Own : Entry.Tables) {
    const auto Other = llvm::find_if(Exit->Tables, [&](const TablePlan &T) {
      return T.Pointers[0].Name == Own.Pointers[0].Name &&
             T.Extents == Own.Extents && !T.Deletes;
    });
    if (Other == Exit->Tables.end())
      return false;
    Own.Type = combine(Own.Type, Other->Type);
    Own.Always |= Other->Always;
    Exit->Tables.erase(Other);
  }
  for (auto [Own, Other] :
       llvm::zip(Entry.Containers, llvm::reverse(Exit->Containers))) {
    if (Own.Item != Other.Item)
      return false;
    Own.Type = combine(Own.Type, Other.Type);
  }
  return true;
}

/// Whether code that stays uses the block's variable \p Name.
bool Reader::isUsedOutside(StringRef Name) const {
  if (!P.isStructured())
    return mentions(Result.Directive, Name);
  const auto *Declared = dyn_cast_or_null<ValueDecl>(
      Locals.visible(Name, Use.Construct->location()));
  const Span Function =
      spanOf(*Use.Inside->Function->getBody(), Context.getSourceManager());
  return !Declared || mentions(spell(Use.Construct->Range, Context), Name) ||
         Locals
             .firstUse(*Declared,
                       {Use.Block.getEnd(), Result.ExitRange.getBegin()})
             .isValid() ||
         Locals.firstUse(*Declared, {Result.ExitRange.getEnd(), Function.End})
             .isValid();
}

/// What to give a macro for \p Word. The macros evaluate their operands once,
/// convert them, and skip them where the condition is false.
std::string Reader::valueOf(const std::string &Word, bool KeepsVariables) {
  Variable *Own = variable(Word);
  if (!Own)
    return Word;
  Own->IsUsed = true;
  if (KeepsVariables && !Own->IsTable)
    return Word;
  StringRef Value = Own->Value;
  if (Word == P.Condition && Own->Guarded == "1")
    Value = Own->Guard;
  else if (!Own->Guard.empty() && Own->Guard == P.Condition)
    Value = Own->Guarded;
  StringRef Bare = Value;
  if ((Bare.consume_front("(long)") || Bare.consume_front("(int)")) &&
      asOperand(Bare) == Bare)
    Value = Bare;
  return Value.str();
}

/// Puts the values of the block's variables in their place. The integers stay
/// variables if one has a side effect, or is needed more than once.
bool Reader::resolveVariables() {
  bool Keeps = !P.Containers.empty() && !(P.Condition + P.Device).empty();
  for (const Variable &Own : Variables) {
    const auto *Declared = dyn_cast_or_null<VarDecl>(
        Locals.visible(Own.Name, Use.Inside->location()));
    const bool MustStay = !Declared || !isPure({Declared->getInit()}) ||
                          isUsedOutside(Own.Name) ||
                          llvm::is_contained(P.OtherwiseUnused, Own.Name);
    if (MustStay && Own.IsTable)
      return false;
    Keeps |= MustStay;
  }
  for (TablePlan &Table : P.Tables) {
    Table.Table = valueOf(Table.Pointers[0].Name, Keeps);
    for (Shape *Level : Table.Extents.levels())
      for (Bound *Own : {&Level->Lower, &Level->Length})
        if (!Own->dependsOnRow())
          *Own = Bound(valueOf(Own->text(), Keeps));
  }
  P.Device = valueOf(P.Device, Keeps);
  P.Condition = valueOf(P.Condition, Keeps);
  for (const Variable &Own : Variables) {
    const bool IsNeeded =
        Own.IsUsed || llvm::is_contained(P.OtherwiseUnused, Own.Name);
    // The first release's exits also saved the bounds of the entries.
    if (!IsNeeded && !StringRef(Own.Name).contains("_entered"))
      return false;
    if (IsNeeded && Keeps && !Own.IsTable)
      P.Variables.push_back({"", Own.Name, Own.Value});
  }
  return llvm::none_of(Dropped,
                       [&](StringRef Name) { return isUsedOutside(Name); });
}

std::optional<RowsBlock> Reader::read() && {
  std::optional<Half> Read =
      readBlock(Use.Block, P.Kind == DirectiveKind::ExitData);
  if (!Read ||
      (P.isStructured() && (!Use.Construct || !readEndOfRegion(*Read))))
    return std::nullopt;
  P.Tables = std::move(Read->Tables);
  P.Containers = std::move(Read->Containers);
  P.Condition = Read->Condition;
  if (!resolveVariables())
    return std::nullopt;
  return std::move(Result);
}

} // namespace

std::optional<RowsBlock> readRowsBlock(const RewrittenUse &Use, Unit &File) {
  assert(Use.With == Strategy::Rows && "only `rows` writes loops");
  return Reader(Use, File).read();
}

} // namespace rowmap
