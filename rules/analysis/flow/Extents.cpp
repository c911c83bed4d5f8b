//===- Extents.cpp - Sizes, in the names that are in scope at a point -----===//

#include "rules/analysis/flow/transfer/Evaluator.h"
#include "rules/model/SourceText.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace rowmap {

using namespace flow;

namespace {

/// \p Given; but unknown if it is a bare number and \p IsBarred.
Bound unlessNumber(const Bound &Given, bool IsBarred) {
  return IsBarred && !Given.dependsOnRow() &&
                 llvm::none_of(Given.text(), isLetter)
             ? Bound()
             : Given;
}

/// Writes terms in the names that hold their values at one point.
class Speller {
public:
  Speller(const Snapshot &At, const Expr &Table)
      : At(At), Heap(At.Heap), Eval(At),
        Here(Heap.In.sources().getExpansionLoc(At.Node.getBeginLoc())) {
    addFields(Table);
    addVariables();
  }

  /// Unknown if no names hold the parts of \p T.
  Bound spell(const Term *T);
  /// Whether no call in this file leads to the allocation of \p Made.
  bool isMadeElsewhere(const Memory &Made) const {
    return Made.Allocation && isElsewhere(Made.Allocation->getBeginLoc()) &&
           llvm::all_of(Heap.calls(Heap.block(Made.Blocks.front()).Context),
                        [&](const Stmt *Call) {
                          return isElsewhere(Call->getBeginLoc());
                        });
  }

private:
  struct Name {
    std::string Text;
    const ValueDecl *Declaration;
    Value Held;
  };

  void addFields(const Expr &Table);
  void addVariables();
  void addMembers(const std::string &Prefix, const Value &Object, QualType Type,
                  unsigned Depth);
  const ValueDecl &inThisFile(const ValueDecl &Named) const;
  bool isElsewhere(SourceLocation Where) const {
    return &Heap.Link.fileOf(Where) != &Heap.Link.fileOf(Here);
  }
  bool isVisible(const ValueDecl &Named);
  std::optional<Name> lookUp(const ValueDecl *Named);
  std::string holderOf(const Term *T);
  Bound withoutName(const Term &T);
  std::string macro(const Expr &Use);
  Bound element(const Term &T);

  const Snapshot &At;
  AbstractHeap &Heap;
  Evaluator Eval;
  SourceLocation Here;
  /// The fields beside the table, the parameters, and the nearest locals.
  std::vector<Name> Nearby;
  /// The fields of those.
  std::vector<Name> Members;
};

void Speller::addFields(const Expr &Table) {
  const auto *Member = dyn_cast<MemberExpr>(Table.IgnoreParenCasts());
  const auto *Own =
      Member ? dyn_cast<FieldDecl>(Member->getMemberDecl()) : nullptr;
  // The text of a member means nothing in another function.
  if (!Own ||
      !spanOf(*At.Function.getBody(), Heap.In.sources())
           .contains(Heap.In.sources().getExpansionLoc(Table.getBeginLoc())))
    return;
  const std::string Whole = readOperand(Member, Heap.AST).Text;
  StringRef Prefix = Whole;
  if (!Prefix.consume_back(Own->getName()))
    return;
  const Expr &Base = *Member->getBase();
  const Value Object =
      Member->isArrow()
          ? Eval.dereference(Eval.value(Base), Base.getType()->getPointeeType())
          : Eval.place(Base);
  for (const FieldDecl *Field : Own->getParent()->fields())
    if (Field->getIdentifier() && (Field->getAccess() == Own->getAccess() ||
                                   Field->getParent()->Encloses(&At.Function)))
      if (!Prefix.empty() ||
          !Heap.Scopes.of(At.Function).visible(Field->getName(), Here))
        Nearby.push_back(
            {(Prefix + Field->getName()).str(), Field,
             Eval.load(Heap.member(Object, *Field), Field->getType())});
}

void Speller::addVariables() {
  const auto [Slot, IsNew] = Heap.Locals.try_emplace(&At.Function);
  std::vector<const VarDecl *> &Locals = Slot->second;
  if (IsNew)
    walk(At.Function.getBody(), [&](const Stmt &Node, const Stmt *) {
      if (const auto *Declarations = dyn_cast<DeclStmt>(&Node))
        for (const Decl *D : Declarations->decls())
          if (const auto *Variable = dyn_cast<VarDecl>(D))
            Locals.push_back(Variable);
    });
  constexpr size_t Reach = 48;
  const ArrayRef<const VarDecl *> Earlier = ArrayRef(Locals).take_front(
      llvm::partition_point(Locals,
                            [&](const VarDecl *V) {
                              return isBefore(V->getLocation(), Here,
                                              Heap.In.sources());
                            }) -
      Locals.begin());
  const auto Add = [&](const VarDecl *Variable) {
    if (std::optional<Name> Found = lookUp(Variable))
      Nearby.push_back(std::move(*Found));
  };
  llvm::for_each(At.Function.parameters(), Add);
  llvm::for_each(Earlier.take_back(Reach), Add);

  constexpr unsigned Depth = 2;
  for (const Name &Next : Nearby) {
    const QualType Type = Next.Declaration->getType().getNonReferenceType();
    if (Type->isRecordType())
      addMembers(Next.Text + ".", Next.Held, Type, Depth);
    else if (Type->isPointerType())
      addMembers(Next.Text + "->", Eval.dereference(Next.Held, elementOf(Type)),
                 elementOf(Type), Depth);
  }
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&At.Function);
      Method && Method->isImplicitObjectMemberFunction() &&
      !Method->getParent()->isLambda())
    addMembers("this->", Eval.self(), Method->getFunctionObjectParameterType(),
               Depth);
}

void Speller::addMembers(const std::string &Prefix, const Value &Object,
                         QualType Type, unsigned Depth) {
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (!Depth || !Record || Record->isInStdNamespace() || !Object.only() ||
      Object.MayBeNull || Heap.status(At.Now, Object.only()->Block).IsFreed)
    return;
  for (const FieldDecl *Field : Record->fields()) {
    if (!Field->getIdentifier() ||
        (Field->getAccess() != AS_public && Field->getAccess() != AS_none &&
         !Record->Encloses(&At.Function)))
      continue;
    const std::string Text = Prefix + Field->getNameAsString();
    const Value Place = Heap.member(Object, *Field);
    Members.push_back({Text, Field, Eval.load(Place, Field->getType())});
    addMembers(Text + ".", Place, Field->getType(), Depth - 1);
  }
}

const ValueDecl &Speller::inThisFile(const ValueDecl &Named) const {
  ASTContext &Ours = At.Function.getASTContext();
  const SourceManager &Sources = Ours.getSourceManager();
  // Each file has a copy of its own of a header's constant.
  if (isa<VarDecl>(Named) && Named.getType().isConstQualified() &&
      Named.getIdentifier() && isElsewhere(Named.getLocation()))
    for (const DeclContext *Scope = At.Function.getParent(); Scope;
         Scope = Scope->getParent())
      if (Scope->isFileContext())
        for (const NamedDecl *Copy :
             Scope->lookup(&Ours.Idents.get(Named.getName())))
          if (isa<VarDecl>(Copy) &&
              Sources.getFileEntryForID(
                  Sources.getFileID(Copy->getLocation())) ==
                  Sources.getFileEntryForID(
                      Sources.getFileID(Named.getLocation())))
            return *cast<VarDecl>(Copy);
  return Heap.Link.declarationIn(Named, Ours);
}

bool Speller::isVisible(const ValueDecl &Named) {
  if (!Named.getIdentifier())
    return false;
  if (const NamedDecl *Local =
          Heap.Scopes.of(At.Function).visible(Named.getName(), Here))
    return Local == &Named;
  if (isa<NonTypeTemplateParmDecl>(Named)) {
    const FunctionDecl *Pattern = At.Function.getTemplateInstantiationPattern();
    return Pattern && Named.getDeclContext()->Encloses(Pattern);
  }
  const DeclContext *Home = Named.getDeclContext()->getRedeclContext();
  if (Home->isFunctionOrMethod() || !Home->Encloses(&At.Function) ||
      !isBefore(Named.getCanonicalDecl()->getLocation(), Here,
                Heap.In.sources()))
    return false;
  for (const DeclContext *Scope = At.Function.getParent(); !Scope->Equals(Home);
       Scope = Scope->getParent())
    if (!Scope->isFunctionOrMethod() && !Scope->isTransparentContext() &&
        !Scope->lookup(Named.getDeclName()).empty())
      return false;
  return true;
}

std::optional<Speller::Name> Speller::lookUp(const ValueDecl *Named) {
  const auto *Variable =
      dyn_cast_or_null<VarDecl>(Named ? &inThisFile(*Named) : nullptr);
  if (!Variable || !isVisible(*Variable))
    return std::nullopt;
  return Name{Variable->getNameAsString(), Variable,
              Eval.load(Eval.place(*Variable),
                        Variable->getType().getNonReferenceType())};
}

/// A name that was given \p T itself, not just an equal constant.
std::string Speller::holderOf(const Term *T) {
  if (T->Kind == TermKind::Named) {
    const auto *Own = static_cast<const ValueDecl *>(T->Key);
    const ValueDecl &Ours = inThisFile(*Own);
    const auto *Constant = dyn_cast<EnumConstantDecl>(&Ours);
    if ((Constant ? Constant->getInitVal().tryExtValue() == T->Constant
                  : isa<NonTypeTemplateParmDecl>(Own)) &&
        isVisible(Ours))
      return Own->getNameAsString();
    if (const std::optional<Name> Found = lookUp(Own))
      if (same(Found->Held.Number, T))
        return Found->Text;
  }
  for (const Name &Next : llvm::concat<const Name>(Nearby, Members)) {
    const bool IsLocal =
        isa<VarDecl>(Next.Declaration) && !isa<ParmVarDecl>(Next.Declaration);
    if (T->Kind == TermKind::Number && (IsLocal || T->Datum < 2))
      continue;
    for (const Term *Held = Next.Held.Number; Held;
         Held = Held->isName() ? Held->Left : nullptr)
      if (Held == T || (!T->Constant && !T->isName() && same(Held, T)))
        return Next.Text;
  }
  return "";
}

/// Spells \p T, whose variable is out of scope or has changed, as the value
/// that the variable was given. A bare number won't do if it is one caller's
/// argument, a variable's first value or another file's constant: an edit of
/// that would leave the fix behind.
Bound Speller::withoutName(const Term &T) {
  const auto *Own = static_cast<const ValueDecl *>(T.Key);
  const bool IsParameter = isa<ParmVarDecl>(Own);
  if (IsParameter && Own->getDeclContext() == &At.Function)
    return {};
  bool IsCallers = false;
  for (ContextId Next = At.Context; Next; Next = Heap.callerOf(Next))
    IsCallers |= Own->getDeclContext() == &Heap.functionOf(Next);
  const bool IsVariable = isa<VarDecl, FieldDecl>(Own) && !IsParameter &&
                          !Own->getType().isConstQualified();
  const Bound Given = spell(T.Left);
  return unlessNumber(Given,
                      IsCallers || IsVariable ||
                          (!IsParameter && isElsewhere(Own->getLocation())));
}

/// Whether \p Name is a macro that means the same at \p There and at \p Here.
bool isSameMacro(StringRef Name, SourceLocation There, SourceLocation Here,
                 const Linkage &Link, unsigned Depth = 8) {
  Preprocessor &Theirs = Link.fileOf(There).preprocessor();
  Preprocessor &Ours = Link.fileOf(Here).preprocessor();
  const MacroInfo *Then =
      Theirs.getMacroDefinitionAtLoc(Theirs.getIdentifierInfo(Name), There)
          .getMacroInfo();
  const MacroInfo *Now =
      Ours.getMacroDefinitionAtLoc(Ours.getIdentifierInfo(Name), Here)
          .getMacroInfo();
  if (!Then || !Now || !Depth || &Theirs == &Ours)
    return Then && Then == Now;
  // Each file has read the header for itself, and under its own flags.
  return Then->isObjectLike() && Now->isObjectLike() &&
         llvm::equal(Then->tokens(), Now->tokens(),
                     [&](const Token &A, const Token &B) {
                       const std::string Text = Theirs.getSpelling(A);
                       return Text == Ours.getSpelling(B) &&
                              (A.isNot(tok::identifier) ||
                               isSameMacro(Text, There, Here, Link, Depth - 1));
                     });
}

std::string Speller::macro(const Expr &Use) {
  const CharSourceRange Range = fileRange(Use.getSourceRange(), Heap.AST);
  const std::string Text = rowmap::spell(Range, Heap.AST);
  if (!isValidAsciiIdentifier(Text))
    return "";
  return isSameMacro(Text, Range.getBegin(), Here, Heap.Link) ? Text : "";
}

Bound Speller::element(const Term &T) {
  const Bound Index = spell(T.Right);
  const auto Holds = [&](const Name &Array) {
    const Target *First = Array.Held.only();
    Value Place = Array.Held;
    Place.IsElement = true;
    Place.Subscript = T.Right;
    return First && isZero(First->Offset) &&
           same(Heap.loadNumber(At.Now, Place), &T);
  };
  if (!Index.isKnown())
    return {};
  if (const auto Own = lookUp(static_cast<const ValueDecl *>(T.Key)))
    if (Holds(*Own))
      return Bound::element(Own->Text, Index);
  for (const Name &Next : llvm::concat<const Name>(Nearby, Members))
    if (Holds(Next))
      return Bound::element(Next.Text, Index);
  return {};
}

Bound Speller::spell(const Term *T) {
  if (!T)
    return {};
  if (T->Kind == TermKind::Macro)
    if (Bound Macro(macro(*static_cast<const Expr *>(T->Key))); Macro.isKnown())
      return Macro;
  if (!T->HasRow && T->Kind != TermKind::Size)
    if (Bound Holder(holderOf(T)); Holder.isKnown())
      return Holder;
  switch (T->Kind) {
  case TermKind::Number:
  case TermKind::Size:
    return Bound(T->Datum < 0 ? "" : std::to_string(T->Datum));
  case TermKind::Macro:
    return unlessNumber(
        spell(T->Left),
        isElsewhere(static_cast<const Expr *>(T->Key)->getBeginLoc()));
  case TermKind::Named:
    return withoutName(*T);
  case TermKind::Row:
    return Bound::rowIndex();
  case TermKind::DeviceNumber:
    return Bound(same(T, Eval.defaultDevice()) ? "omp_get_default_device()"
                                               : "");
  case TermKind::Element:
    return element(*T);
  case TermKind::Binary:
    return Bound::binary(
        spell(T->Left),
        BinaryOperator::getOpcodeStr(BinaryOperatorKind(T->Datum)),
        spell(T->Right));
  default:
    return {};
  }
}

} // namespace

Shape ProgramPoint::shape(const Expr &Pointer, const ProgramPoint *SpelledAt,
                          const Expr *Beside) const {
  Speller Names(SpelledAt ? *SpelledAt->Taken : *Taken,
                Beside ? *Beside : Pointer);
  Shape Result = shapeOf(Pointer.IgnoreParenCasts()->getType());
  unsigned Depth = 0;
  for (const auto [Level, Count] :
       llvm::zip(Result.levels(), countsOf(*Taken, Pointer))) {
    // A loop's counter has moved on since the row was allocated, and only a
    // row has an index.
    const bool IsRow = Level != &Result;
    if (Count && !(IsRow ? Count->HasCounter : Count->HasRow))
      Level->Length = unlessNumber(Names.spell(Count),
                                   Names.isMadeElsewhere(rows(Pointer, Depth)));
    ++Depth;
  }
  return Result;
}

std::string ProgramPoint::spell(const Expr &Integer,
                                const ProgramPoint &SpelledAt) const {
  const Term *Value =
      Evaluator(Taken->Heap, Taken->Now, Taken->Function).number(Integer);
  return Value && !Value->HasRow
             ? Speller(*SpelledAt.Taken, Integer).spell(Value).text()
             : "";
}

} // namespace rowmap
