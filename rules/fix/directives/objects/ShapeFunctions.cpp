//===- ShapeFunctions.cpp - Where a type's shape is written ---------------===//

#include "rules/fix/directives/objects/ShapeFunctions.h"
#include "rules/edit/Spelling.h"
#include "rules/model/SourceText.h"
#include "clang/Basic/CharInfo.h"

using namespace clang;

namespace rowmap {

/// The name of \p Record or of its typedef; null if it has neither.
static const NamedDecl *namerOf(const RecordDecl &Record) {
  if (Record.getIdentifier())
    return &Record;
  return Record.getTypedefNameForAnonDecl();
}

/// The text of the file from \p At on.
static StringRef textFrom(SourceLocation At, const SourceManager &Sources) {
  const auto [File, Offset] = Sources.getDecomposedLoc(At);
  return Sources.getBufferData(File).drop_front(Offset);
}

/// The end of the line on which the declaration that defines \p Record ends;
/// invalid if more code follows there.
static SourceLocation endOfDefinition(const RecordDecl &Record,
                                      const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  std::optional<Token> Next;
  for (SourceLocation At = Record.getBraceRange().getEnd();
       (Next = Lexer::findNextToken(At, Sources, Context.getLangOpts())) &&
       !Next->isOneOf(tok::semi, tok::eof, tok::hash);)
    At = Next->getLocation();
  if (!Next || Next->isNot(tok::semi))
    return {};
  const std::optional<size_t> Rest =
      restOfLine(textFrom(Next->getEndLoc(), Sources));
  return Rest ? Next->getEndLoc().getLocWithOffset(int(*Rest))
              : SourceLocation();
}

/// The end of the last line of code before the first declaration of the file
/// of \p User that follows \p Record and has a directive, or else any code.
static SourceLocation beforeFirstUser(const RecordDecl &Record,
                                      const Directive &User,
                                      const Program &In) {
  const SourceManager &Sources = In.sources();
  const FileID File =
      Sources.getFileID(Sources.getExpansionLoc(User.location()));
  const auto First = llvm::find_if(In.directives(), [&](const Directive &D) {
    return Sources.getFileID(D.location()) == File &&
           isBefore(Record.getEndLoc(), D.location(), Sources);
  });
  const FunctionDecl *Function = User.Function;
  if (First != In.directives().end())
    Function = First->Function;
  else
    for (const FunctionDecl *Other : In.functions())
      if (Sources.getFileID(Other->getLocation()) == File &&
          isBefore(Record.getEndLoc(), Other->getLocation(), Sources) &&
          isBefore(Other->getLocation(), Function->getLocation(), Sources))
        Function = Other;
  const Decl *Outer = Function;
  if (const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern())
    Outer = Pattern;
  while (!Outer->getLexicalDeclContext()->isTranslationUnit())
    Outer = cast<Decl>(Outer->getLexicalDeclContext());
  if (const TemplateDecl *Template = Outer->getDescribedTemplate())
    Outer = Template;
  const auto [Home, Offset] =
      Sources.getDecomposedExpansionLoc(Outer->getBeginLoc());
  // A blank line sets the declaration off, with its comments and attributes.
  StringRef Above = Sources.getBufferData(Home).take_front(Offset);
  for (Above = Above.substr(0, Above.rfind('\n') + 1); !Above.empty();) {
    const StringRef Rest = Above.drop_back();
    const StringRef Line = Rest.substr(Rest.rfind('\n') + 1).trim();
    const bool IsInComment = Rest.rfind("/*") + 1 > Rest.rfind("*/") + 1;
    if (!IsInComment && !Line.starts_with("//") && !Line.ends_with("]]") &&
        !(Line.ends_with("*/") && !Line.contains(';')))
      break;
    Above = Rest.substr(0, Rest.rfind('\n') + 1);
  }
  return Home == File ? Sources.getComposedLoc(Home, Above.size())
                      : SourceLocation();
}

std::optional<ShapeSite> findShapeSite(const RecordDecl &Record,
                                       const Directive &User, bool NeedsAccess,
                                       Unit &File) {
  const Program &In = File.program();
  const SourceManager &Sources = In.sources();
  const NamedDecl *Named = namerOf(Record);
  const auto *Class = dyn_cast<CXXRecordDecl>(&Record);
  const RecordDecl *Pattern =
      Class ? Class->getTemplateInstantiationPattern() : nullptr;
  const RecordDecl &Written = Pattern ? *Pattern : Record;
  const SourceLocation Brace = Written.getBraceRange().getEnd();
  if (!Named || Record.getParentFunctionOrMethod() || Record.isInStdNamespace())
    return std::nullopt;
  const SourceLocation Use = Sources.getExpansionLoc(User.location());
  const bool IsHere =
      Brace.isFileID() && Sources.isWrittenInSameFile(Brace, Use);
  const bool IsInside = IsHere && Use < Brace;

  ShapeSite Site{&Record};
  if (Class &&
      (NeedsAccess || Pattern || IsInside || Record.getParent()->isRecord())) {
    // Another file is edited only where no code here could do the work.
    if (Brace.isMacroID() || Sources.isInSystemHeader(Brace) ||
        !Record.getIdentifier() ||
        (!IsHere && (!NeedsAccess || Record.Encloses(User.Function))))
      return std::nullopt;
    Site = {&Record, Brace, /*IsBefore=*/true, /*IsFriend=*/true,
            Record.getNameAsString()};
    return Site;
  }
  Site.At = IsHere ? endOfDefinition(Record, In.context())
                   : beforeFirstUser(Record, User, In);
  Site.IsBefore = !IsHere;
  if (Class && !IsHere) {
    llvm::raw_string_ostream Out(Site.Type);
    PrintingPolicy Policy = In.context().getPrintingPolicy();
    Policy.SuppressUnwrittenScope = true;
    Named->printQualifiedName(Out, Policy);
  } else {
    Site.Type = Named->getName();
  }
  if (Named == &Record && !languageAt(User).IsCxx)
    Site.Type.insert(0, "struct ");
  return Site.At.isValid() ? std::optional(Site) : std::nullopt;
}

std::string freeName(ArrayRef<std::string> Choices, const ShapeSite &Site) {
  const auto IsFree = [&](StringRef Name) {
    const IdentifierInfo &Word = Site.Record->getASTContext().Idents.get(Name);
    for (const DeclContext *Scope = Site.IsFriend ? Site.Record
                                                  : Site.Record->getParent();
         Scope; Scope = Scope->getParent())
      if (!Scope->isTransparentContext() && !Scope->lookup(&Word).empty())
        return false;
    return !Word.hadMacroDefinition();
  };
  const auto *Free = llvm::find_if(Choices, IsFree);
  return Free != Choices.end() ? *Free : Choices.back() + "_";
}

/// "grid_cell" for `GridCell` and `grid_cell_t`.
static std::string stemOfType(StringRef Name) {
  Name.consume_back("_t") || Name.consume_back("_s");
  return llvm::convertToSnakeFromCamelCase(Name.trim('_'));
}

static std::string withoutBlanks(StringRef Text) {
  std::string Result = Text.str();
  llvm::erase_if(Result, isWhitespace);
  return Result;
}

std::string ShapeFunctions::define(const ShapeSite &Site, StringRef Parameter,
                                   std::vector<Step> Steps, const Layout &Style,
                                   std::vector<Edit> &Definitions) {
  const SourceManager &Sources = In.sources();
  const LangOptions &Language = In.context().getLangOpts();
  const auto [File, Offset] = Sources.getDecomposedLoc(Site.At);
  const StringRef Text = Sources.getBufferData(File);
  const std::string Newline = newlineAt(Text, Offset).str();
  const StringRef Indent =
      Site.IsBefore && !Site.IsFriend
          ? ""
          : indentOfLine(Site.Record->getBeginLoc(), Sources);
  const auto Print = [&](const Code &Lines) {
    return Style.print(
        Lines, (Indent + (Site.IsFriend ? Style.indentStep() : "")).str(),
        Newline);
  };

  ShapeFunction Function{"",
                         Site.Type,
                         Parameter.str(),
                         std::move(Steps),
                         Site.IsFriend,
                         !Language.CPlusPlus && !Language.C99};
  const std::string Stem =
      stemOfType(namerOf(*Site.Record)->getName()) + "_shape";
  std::string Body;
  for (unsigned Number = 1;; ++Number) {
    Function.Name = Number > 1 ? Stem + std::to_string(Number) : Stem;
    Body = Print(emitShape(Function));
    if (const auto Earlier = Defined.find(Function.Name);
        Earlier != Defined.end()) {
      if (Earlier->second.first == Body)
        break;
    } else if (In.context().Idents.find(Function.Name) ==
               In.context().Idents.end()) {
      Defined.try_emplace(Function.Name, Body, Defined.size());
      break;
    } else if (StringRef(withoutBlanks(Text)).contains(withoutBlanks(Body))) {
      return Function.Name;
    }
  }

  Body =
      Print(Code("// What goes to the device with each " + Site.Type + ".")) +
      Newline + Body + Newline;
  SourceLocation At = Site.At;
  const StringRef Above = Text.take_front(Offset).rtrim(" \t");
  const bool StartsLine = Above.empty() || isVerticalWhitespace(Above.back());
  if (!Site.IsBefore)
    Body = Newline + Newline +
           (restOfLine(Text.substr(Offset + Newline.size())) == 0U
                ? StringRef(Body).rtrim().str()
                : Body);
  else if (Site.IsFriend)
    Body = Newline + Body + (StartsLine ? "" : Indent.str());
  else
    Body += Newline;
  if (Site.IsBefore && StartsLine)
    At = Sources.getComposedLoc(File, Above.size());
  // Those that others call are defined first, and after any new #include.
  Definitions.push_back({At, At, Body, 1 + Defined[Function.Name].second});
  return Function.Name;
}

} // namespace rowmap
