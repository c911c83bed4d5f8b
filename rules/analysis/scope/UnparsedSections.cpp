//===- UnparsedSections.cpp - Sections that aren't in the AST -------------===//

#include "rules/analysis/scope/UnparsedSections.h"
#include "rules/analysis/scope/Variables.h"
#include "rules/model/SourceText.h"
#include "clang/AST/DeclOpenACC.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/OpenMPClause.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace rowmap {
namespace {

bool isWord(const Token &T, StringRef Word) {
  return T.is(tok::raw_identifier) && T.getRawIdentifier() == Word;
}

/// `name[..][..:..][..]`: the tokens, and the brackets before the first
/// section.
struct Candidate {
  ArrayRef<Token> Tokens;
  unsigned Subscripts = 0, Dimensions = 0;
};

std::vector<Candidate> findCandidates(ArrayRef<Token> Tokens) {
  std::vector<Candidate> Found;
  for (size_t Name = 0; Name < Tokens.size(); ++Name) {
    if (Tokens[Name].isNot(tok::raw_identifier))
      continue;
    Candidate Next;
    size_t End = Name + 1;
    while (End < Tokens.size() && Tokens[End].is(tok::l_square)) {
      int Depth = 0, Colons = 0;
      do {
        const Token &T = Tokens[End++];
        Depth += T.is(tok::l_square) - T.is(tok::r_square);
        Colons += Depth == 1 ? T.is(tok::colon) - T.is(tok::question) : 0;
      } while (Depth > 0 && End < Tokens.size());
      ++(Colons > 0 || Next.Dimensions ? Next.Dimensions : Next.Subscripts);
    }
    Next.Tokens = Tokens.slice(Name, End - Name);
    if (Next.Dimensions > 1)
      Found.push_back(Next);
  }
  return Found;
}

class Finder {
public:
  Finder(Model Dialect, const Program &In)
      : Dialect(Dialect), Context(In.context()), Sources(In.sources()) {}

  void scan(const PreprocessorLine &Line, UnparsedSection::Cause Why,
            CharSourceRange Unseen = {});
  void scanLineAt(SourceLocation Hash, UnparsedSection::Cause Why);
  void scanForDropped(const Directive &D);
  void readDeclarations(const DeclContext &Scope);

  std::vector<UnparsedSection> Found;

private:
  void index(const DeclContext &Scope);
  const ValueDecl *declarationOf(const Token &Name);

  const Model Dialect;
  const ASTContext &Context;
  const SourceManager &Sources;
  std::optional<llvm::StringMap<std::vector<const ValueDecl *>>> ByName;
};

void Finder::index(const DeclContext &Scope) {
  for (const Decl *D : Scope.decls()) {
    if (D->getLocation().isInvalid() ||
        Sources.isInSystemHeader(D->getLocation()))
      continue;
    if (const auto *Template = dyn_cast<TemplateDecl>(D))
      D = Template->getTemplatedDecl();
    if (isa_and_nonnull<VarDecl, FieldDecl>(D) &&
        cast<ValueDecl>(D)->getIdentifier())
      (*ByName)[cast<ValueDecl>(D)->getName()].push_back(cast<ValueDecl>(D));
    if (const auto *Inner = dyn_cast_or_null<DeclContext>(D))
      index(*Inner);
  }
}

/// The last local of that name before it in its function; or else a field or a
/// global.
const ValueDecl *Finder::declarationOf(const Token &Name) {
  if (!ByName) {
    ByName.emplace();
    index(*Context.getTranslationUnitDecl());
  }
  const ValueDecl *Local = nullptr, *Other = nullptr;
  const SourceLocation At = Name.getLocation();
  for (const ValueDecl *D : (*ByName)[Name.getRawIdentifier()]) {
    const auto *Function =
        dyn_cast_or_null<FunctionDecl>(D->getParentFunctionOrMethod());
    if (!Function)
      Other = !Other || isBefore(D->getLocation(), At, Sources) ? D : Other;
    else if (isBefore(D->getLocation(), At, Sources) &&
             isBefore(At, Function->getEndLoc(), Sources))
      Local = D;
  }
  return Local ? Local : Other;
}

/// Whether the last thing in \p Unseen before \p Name that looks like its
/// declaration has two stars; nothing if there is none.
std::optional<bool> looksLikeTable(const Token &Name, CharSourceRange Unseen,
                                   const ASTContext &Context) {
  if (Unseen.isInvalid())
    return std::nullopt;
  Unseen.setEnd(Name.getLocation());
  std::optional<bool> Result;
  unsigned Stars = 0;
  bool FollowsWord = false;
  for (const Token &Next : rawTokens(Unseen, Context)) {
    const bool IsWord = Next.is(tok::raw_identifier);
    if (IsWord &&
        (Next.getRawIdentifier().contains("restrict") || isWord(Next, "const")))
      continue;
    if (isWord(Next, Name.getRawIdentifier()) && (Stars > 1 || FollowsWord))
      Result = Stars > 1;
    Stars = Next.is(tok::star) ? Stars + 1 : 0;
    FollowsWord = IsWord && !isWord(Next, "return") && !isWord(Next, "else");
  }
  return Result;
}

/// Whether the brackets of \p Section on \p Type meet a class, or a second
/// pointer.
bool meets(const Candidate &Section, QualType Type, bool WantsClass) {
  Type = Type.getNonReferenceType();
  for (unsigned I = 0;
       !Type.isNull() && I < Section.Subscripts + Section.Dimensions;
       ++I, Type = elementOf(Type))
    if (WantsClass
            ? Type->isRecordType() || Type->getAs<TemplateSpecializationType>()
            : I > Section.Subscripts && Type->isPointerType())
      return true;
  return false;
}

void Finder::scan(const PreprocessorLine &Line, UnparsedSection::Cause Why,
                  CharSourceRange Unseen) {
  const ArrayRef<Token> Tokens = Line.Rest;
  if (Line.Name != "pragma" || Tokens.size() < 2 ||
      !(Dialect == Model::OpenACC
            ? isWord(Tokens[0], "acc") && !isWord(Tokens[1], "cache")
            : isWord(Tokens[0], "omp") && isWord(Tokens[1], "target")))
    return;
  for (const Candidate &Section : findCandidates(Tokens)) {
    const Token &Name = Section.Tokens.front();
    const std::optional<bool> Hidden = looksLikeTable(Name, Unseen, Context);
    const ValueDecl *Declaration = Hidden ? nullptr : declarationOf(Name);
    if (Declaration ? meets(Section, Declaration->getType(),
                            Why == UnparsedSection::Container)
                    : Hidden.value_or(false))
      Found.push_back(
          {Why,
           {Name.getLocation(), Section.Tokens.back().getLocation()},
           spell(Section.Tokens, Context),
           Name.getRawIdentifier().str(),
           Declaration});
  }
}

void Finder::scanLineAt(SourceLocation Hash, UnparsedSection::Cause Why) {
  if (Hash.isFileID())
    for (const PreprocessorLine &Line :
         preprocessorLines(preprocessorLineAt(Hash, Context), Context))
      scan(Line, Why);
}

void Finder::scanForDropped(const Directive &D) {
  const size_t Before = Found.size();
  scanLineAt(D.location(), UnparsedSection::Dropped);
  const auto IsParsed = [&](const UnparsedSection &Section) {
    const SourceLocation At = Section.Range.getBegin();
    return llvm::none_of(D.Clauses, [&](const Clause &C) {
      const auto Holds = [&](CharSourceRange Range) {
        return Span{Range.getBegin(), Range.getEnd()}.contains(At);
      };
      return (C.Kind == ClauseKind::Map || C.Kind == ClauseKind::Motion) &&
             Holds(C.Range) && llvm::none_of(C.Items, [&](const Item &I) {
               return I.Range.isInvalid() || Holds(I.Range);
             });
    });
  };
  Found.erase(std::remove_if(Found.begin() + Before, Found.end(), IsParsed),
              Found.end());
}

void Finder::readDeclarations(const DeclContext &Scope) {
  const auto Read = [&](auto &&List) {
    for (const Expr *E : List)
      if (const Item Section = E ? readItem(E, Context) : Item();
          Section.crossesTable())
        Found.push_back({UnparsedSection::Declared, E->getSourceRange(),
                         Section.Whole.Text, Section.Base.Text,
                         namedBy(Section.Base.Source)});
  };
  for (const Decl *D : Scope.decls()) {
    if (D->getLocation().isInvalid() ||
        Sources.isInSystemHeader(D->getLocation()))
      continue;
    if (const auto *Mapper = dyn_cast<OMPDeclareMapperDecl>(D)) {
      for (const OMPClause *C : Mapper->clauselists())
        if (Dialect == Model::OpenMP && isa<OMPMapClause>(C))
          Read(cast<OMPMapClause>(C)->varlist());
    } else if (const auto *Declare = dyn_cast<OpenACCDeclareDecl>(D)) {
      for (const OpenACCClause *C : Declare->clauses())
        if (Dialect == Model::OpenACC && isa<OpenACCClauseWithVarList>(C))
          Read(cast<OpenACCClauseWithVarList>(C)->getVarList());
    } else if (const auto *Inner = dyn_cast<DeclContext>(D)) {
      readDeclarations(*Inner);
    }
  }
}

size_t outerLengths(const Directive &D) {
  size_t Count = 0;
  for (const DataItem &Written : dataItems(D))
    Count += std::max<size_t>(Written.Entry->Dimensions.size(), 1) - 1;
  return Count;
}

} // namespace

std::vector<UnparsedSection> findUnparsedSections(Model Dialect,
                                                  PragmaRecorder &Recorder,
                                                  const Program &In) {
  const ASTContext &Context = In.context();
  Finder Sections(Dialect, In);
  for (const SourceRange Skipped : Recorder.skippedRanges()) {
    const CharSourceRange Text = CharSourceRange::getCharRange(Skipped);
    if (Lexer::getSourceText(Text, In.sources(), Context.getLangOpts())
            .contains("pragma"))
      for (const PreprocessorLine &Line : preprocessorLines(Text, Context))
        Sections.scan(Line, UnparsedSection::Inactive, Text);
  }
  const LangOptions &Language = Context.getLangOpts();
  if (Dialect == Model::OpenMP ? !Language.OpenMP || Language.OpenMPSimd
                               : !Language.OpenACC)
    for (const SourceLocation Hash : Recorder.pragmas())
      Sections.scanLineAt(Hash, UnparsedSection::Disabled);

  if (!Recorder.pragmas().empty())
    Sections.readDeclarations(*Context.getTranslationUnitDecl());
  llvm::DenseSet<SourceLocation> HasError;
  for (const HeldError &Error : Recorder.heldErrors())
    HasError.insert(Error.Pragma);
  for (const Directive &D : In.directives())
    if (D.Model == Dialect && !HasError.contains(D.location()) &&
        outerLengths(D) < Recorder.hiddenLengths(D.location()))
      Sections.scanForDropped(D);

  llvm::DenseMap<SourceLocation, bool> HasContainer;
  for (const HeldError &Error : Recorder.heldErrors())
    if (!HasContainer.contains(Error.Pragma) &&
        Error.Messages.front().getID() ==
            (Dialect == Model::OpenMP
                 ? diag::err_omp_typecheck_section_value
                 : diag::err_acc_typecheck_subarray_value)) {
      const size_t Before = Sections.Found.size();
      Sections.scanLineAt(Error.Pragma, UnparsedSection::Container);
      HasContainer[Error.Pragma] = Sections.Found.size() > Before;
    }
  for (HeldError &Error : Recorder.heldErrors())
    Error.IsExplained |=
        HasContainer.lookup(Error.Pragma) &&
        llvm::is_contained<std::initializer_list<unsigned>>(
            {diag::err_omp_typecheck_section_value,
             diag::err_acc_typecheck_subarray_value,
             diag::err_acc_construct_one_clause_of,
             diag::err_omp_no_clause_for_directive,
             diag::err_omp_at_least_one_motion_clause_required},
            Error.Messages.front().getID());
  return std::move(Sections.Found);
}

} // namespace rowmap
