//===- Speller.cpp - Writes terms as code ---------------------------------===//

#include "rules/analysis/flow/Speller.h"
#include "rules/model/SourceText.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace rowmap::flow {

Bound unlessNumber(const Bound &Given, bool IsBarred) {
  return IsBarred && !Given.dependsOnRow() &&
                 llvm::none_of(Given.text(), isLetter)
             ? Bound()
             : Given;
}

Speller::Speller(const Snapshot &At, ArrayRef<Name> Given, bool WithLocals,
                 unsigned Newest)
    : At(At), Heap(At.Heap), Eval(At),
      Here(Heap.In.sources().getExpansionLoc(At.Node.getBeginLoc())),
      Given(Given), WithLocals(WithLocals), Newest(Newest) {
  if (WithLocals)
    addVariables();
}

Speller::Speller(const Snapshot &At, const Expr &Table)
    : Speller(At, {}, /*WithLocals=*/false) {
  WithLocals = true;
  Widens = false;
  addFields(Table);
  addVariables();
}

bool Speller::isMadeElsewhere(const Memory &Made) const {
  return Made.Allocation && isElsewhere(Made.Allocation->getBeginLoc()) &&
         llvm::all_of(Heap.calls(Heap.block(Made.Blocks.front()).Context),
                      [&](const Stmt *Call) {
                        return isElsewhere(Call->getBeginLoc());
                      });
}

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
    return WithLocals && Local == &Named;
  if (isa<NonTypeTemplateParmDecl>(Named)) {
    const FunctionDecl *Pattern = At.Function.getTemplateInstantiationPattern();
    return WithLocals && Pattern && Named.getDeclContext()->Encloses(Pattern);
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

void Speller::useGlobal(SourceLocation Declared) {
  if (Latest.isInvalid() || isBefore(Latest, Declared, Heap.In.sources()))
    Latest = Declared;
}

const std::string &Speller::use(const Name &Chosen) {
  const ValueDecl &Named = *Chosen.Declaration;
  const QualType Type = Named.getType()
                            .getNonReferenceType()
                            ->getPointeeOrArrayElementType()
                            ->getCanonicalTypeInternal();
  if (Type->isIntegerType() && !isa<EnumConstantDecl>(Named))
    ++(Heap.AST.getIntWidth(Type) > 32 ? WideNames : NarrowNames);
  if (&Chosen >= Given.begin() && &Chosen < Given.end())
    UsedGiven.push_back(&Chosen);
  else if (isa<VarDecl, EnumConstantDecl>(Named) &&
           Named.getDeclContext()->getRedeclContext()->isTranslationUnit())
    useGlobal(Named.getCanonicalDecl()->getLocation());
  else
    UsedLocals = true;
  return Chosen.Text;
}

/// Whether \p Holder was given \p T itself, not just an equal constant.
static bool holds(const Speller::Name &Holder, const Term *T) {
  const bool IsLocal =
      isa<VarDecl>(Holder.Declaration) && !isa<ParmVarDecl>(Holder.Declaration);
  if (T->Kind == TermKind::Number && (IsLocal || T->Datum < 2))
    return false;
  for (const Term *Held = Holder.Held.Number; Held;
       Held = Held->isName() ? Held->Left : nullptr)
    if (Held == T || (!T->Constant && !T->isName() && same(Held, T)))
      return true;
  return false;
}

std::string Speller::holderOf(const Term *T) {
  const bool IsSteady = T->Constant || T->Plain->Id <= Newest;
  for (const Name &Next : Given)
    if ((IsSteady || Next.IsVouched) && holds(Next, T))
      return use(Next);
  if (!IsSteady)
    return "";
  if (T->Kind == TermKind::Named) {
    const auto *Own = static_cast<const ValueDecl *>(T->Key);
    const ValueDecl &Ours = inThisFile(*Own);
    const auto *Constant = dyn_cast<EnumConstantDecl>(&Ours);
    if ((Constant ? Constant->getInitVal().tryExtValue() == T->Constant
                  : isa<NonTypeTemplateParmDecl>(Own)) &&
        isVisible(Ours))
      return use({Own->getNameAsString(), &Ours});
    if (const std::optional<Name> Found = lookUp(Own))
      if (same(Found->Held.Number, T))
        return use(*Found);
  }
  for (const Name &Next : llvm::concat<const Name>(Nearby, Members))
    if (holds(Next, T))
      return use(Next);
  return "";
}

/// Spells \p T, whose variable is out of scope or has changed, as the value
/// that the variable was given. A bare number won't do if it is one caller's
/// argument, a variable's first value or another file's constant: an edit of
/// that would leave the fix behind.
Bound Speller::withoutName(const Term &T) {
  const auto *Own = static_cast<const ValueDecl *>(T.Key);
  const bool IsParameter = isa<ParmVarDecl>(Own);
  // A parameter, or a local that is in scope, is a better name than its value.
  if (Own->getDeclContext() == &At.Function &&
      (IsParameter || (!WithLocals && T.Constant)))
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
  std::string Text = rowmap::spell(Range, Heap.AST);
  if (!isValidAsciiIdentifier(Text))
    return "";
  if (!isSameMacro(Text, Range.getBegin(), Here, Heap.Link))
    return "";
  Preprocessor &PP = Heap.Link.fileOf(Here).preprocessor();
  useGlobal(PP.getMacroDefinitionAtLoc(PP.getIdentifierInfo(Text), Here)
                .getMacroInfo()
                ->getDefinitionLoc());
  return Text;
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
  for (const Name &Next : Given)
    if (Holds(Next))
      return Bound::element(use(Next), Index);
  if (const auto Own = lookUp(static_cast<const ValueDecl *>(T.Key)))
    if (Holds(*Own))
      return Bound::element(use(*Own), Index);
  for (const Name &Next : llvm::concat<const Name>(Nearby, Members))
    if (Holds(Next))
      return Bound::element(use(Next), Index);
  return {};
}

Bound Speller::binary(const Term &T) {
  const unsigned Wide = WideNames, Narrow = NarrowNames;
  Bound Left = spell(T.Left);
  const Bound Right = spell(T.Right);
  if (Widens && T.isOperator(BO_Add) && Right == Bound("0"))
    return Left;
  if (Widens && T.isWide() && WideNames == Wide && NarrowNames > Narrow) {
    Left = Left.castTo("long");
    ++WideNames;
  }
  const StringRef Operator =
      BinaryOperator::getOpcodeStr(BinaryOperatorKind(T.Datum));
  return Bound::binary(Left, Operator, Right);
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
  case TermKind::Saved:
    return spell(T->Left);
  case TermKind::Row:
    return Bound::rowIndex();
  case TermKind::DeviceNumber:
    return Bound(same(T, Eval.defaultDevice()) ? "omp_get_default_device()"
                                               : "");
  case TermKind::Element:
    return element(*T);
  case TermKind::Binary:
    return binary(*T);
  default:
    return {};
  }
}

} // namespace rowmap::flow
