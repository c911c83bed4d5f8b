//===- Includes.cpp - Adds the headers that a fix needs -------------------===//

#include "rules/edit/Includes.h"
#include "rules/edit/Layout.h"
#include "rules/model/SourceText.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace rowmap {

/// Whether the first two lines and the last are an include guard.
static bool hasIncludeGuard(ArrayRef<PreprocessorLine> Lines) {
  if (Lines.size() < 3 || !Lines[0].opensConditional() ||
      Lines[1].Name != "define" || Lines[1].FollowsCode ||
      !Lines.back().FollowsCode)
    return false;
  int Depth = 0;
  for (const PreprocessorLine &Line : Lines.drop_back()) {
    Depth += Line.opensConditional() - Line.closesConditional();
    if (Depth == 0 || (Depth == 1 && Line.switchesBranch()))
      return false;
  }
  return true;
}

/// The start of the line after \p Line and the comments on it.
static unsigned lineAfter(const PreprocessorLine &Line,
                          const SourceManager &Sources) {
  const auto [File, Offset] = Sources.getDecomposedLoc(
      Line.Rest.empty() ? Line.Begin : Line.Rest.back().getEndLoc());
  const StringRef Text = Sources.getBufferData(File);
  size_t At = Offset;
  while (!restOfLine(Text.substr(At)))
    ++At;
  At += *restOfLine(Text.substr(At));
  return std::min(At + newlineAt(Text, At).size(), Text.size());
}

/// The start of the line of the first token, or of the comment just above it if
/// that isn't the one that opens the file.
static unsigned firstLineOfCode(FileID File, const ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  const StringRef Text = Sources.getBufferData(File);
  Lexer Raw(Sources.getLocForStartOfFile(File), Context.getLangOpts(),
            Text.begin(), Text.begin(), Text.end());
  Raw.SetCommentRetentionState(true);
  const unsigned Start = Text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  unsigned Paragraph = 0, LastLine = Start, PreviousEnd = Start;
  for (Token Next;;) {
    Raw.LexFromRawLexer(Next);
    const unsigned Offset = Sources.getFileOffset(Next.getLocation());
    const StringRef Gap = Text.slice(PreviousEnd, Offset);
    if (const size_t Break = Gap.find_last_of("\r\n"); Break != StringRef::npos)
      LastLine = PreviousEnd + Break + 1;
    if (Gap.count('\n') > 1)
      Paragraph = LastLine;
    if (Next.isNot(tok::comment))
      return Paragraph ? Paragraph : LastLine;
    PreviousEnd = Offset + Next.getLength();
  }
}

IncludePlacer::Preamble IncludePlacer::scan(FileID File) const {
  const ASTContext &Context = In.context();
  const std::vector<PreprocessorLine> All = preprocessorLines(File, Context);
  ArrayRef<PreprocessorLine> Lines = All;
  Preamble Result{File, firstLineOfCode(File, Context)};
  if (hasIncludeGuard(Lines)) {
    Result.Offset = lineAfter(Lines[1], In.sources());
    Lines = Lines.drop_front(2);
  }

  // After the first run of system headers, where the user's macros can't reach
  // it. With none, after the last include, feature macro or `#pragma once`.
  std::vector<std::string> Conditions;
  bool MustFollow = false, HasSystemHeader = false, IsSettled = false;
  for (const PreprocessorLine &Line : Lines) {
    const std::string Rest = spell(Line.Rest, Context);
    if (Line.FollowsCode || (Line.Name == "pragma" && Rest.starts_with("omp")))
      break;
    if (Line.opensConditional())
      Conditions.push_back(Line.Name + " " + Rest);
    else if (Line.switchesBranch() && !Conditions.empty())
      Conditions.back() = "else";
    else if (Line.closesConditional() && !Conditions.empty())
      Conditions.pop_back();
    else if (Line.Name == "include")
      Result.Headers.emplace_back(Rest, llvm::join(Conditions, "\n"));
    else if (Line.Name == "define" && !Line.Rest.empty())
      Result.Macros.push_back(spell(Line.Rest.front(), Context));
    const bool IsSystemHeader = Line.Name == "include" && Rest.starts_with("<");
    const bool IsSetting =
        Rest == "once" || (Line.Name == "define" && Rest.starts_with("_"));
    IsSettled |= HasSystemHeader && !IsSystemHeader && !IsSetting &&
                 (Line.Name == "include" || Line.Name == "define");
    HasSystemHeader |= IsSystemHeader;
    MustFollow |= !IsSettled && (Line.Name == "include" || IsSetting);
    if (MustFollow && Conditions.empty()) {
      Result.Offset = lineAfter(Line, In.sources());
      MustFollow = false;
    }
  }
  return Result;
}

/// Whether \p File is included from within a function, a class or a namespace.
static bool isIncludedInsideCode(FileID File, const Program &In) {
  const SourceManager &Sources = In.sources();
  return Sources.getIncludeLoc(File).isValid() &&
         llvm::any_of(In.directives(), [&](const Directive &D) {
           if (Sources.getFileID(D.location()) != File)
             return false;
           const Decl *Outer = D.Function;
           for (const DeclContext *Scope = D.Function; Scope;
                Scope = Scope->getLexicalParent())
             if (!isa<TranslationUnitDecl, LinkageSpecDecl>(Scope))
               Outer = cast<Decl>(Scope);
           return Sources.getFileID(
                      Sources.getExpansionLoc(Outer->getBeginLoc())) != File;
         });
}

std::optional<Edit> IncludePlacer::place(const Include &Needed) {
  const SourceManager &Sources = In.sources();
  const FileID File = Sources.getFileID(Sources.getExpansionLoc(Needed.User));
  // A fragment can't include anything; the file that includes it can.
  if (!Preambles.contains(File))
    Preambles[File] = scan(isIncludedInsideCode(File, In)
                               ? Sources.getFileID(Sources.getIncludeLoc(File))
                               : File);
  const Preamble &Top = Preambles[File];

  const std::string &Guard = Needed.Guard;
  // The definition needs the declarations, wherever the user includes them.
  const bool NeedsMacro =
      !Needed.Macro.empty() && !llvm::is_contained(Top.Macros, Needed.Macro);
  for (const auto &[Header, Condition] : Top.Headers)
    if (Header == Needed.Header && !NeedsMacro &&
        (Condition.empty() ||
         (!Guard.empty() && (Condition == "ifdef " + Guard ||
                             Condition == "if defined(" + Guard + ")"))))
      return std::nullopt;

  const LangOptions &Language = In.context().getLangOpts();
  std::vector<std::string> Lines = {"#include " + Needed.Header};
  if (Needed.Header == "<omp.h>" && !Language.C99 && !Language.CPlusPlus &&
      !Language.GNUKeywords)
    Lines = {"#define inline __inline__ /* for Clang's omp.h */", Lines[0],
             "#undef inline"};
  if (NeedsMacro)
    llvm::append_range(Lines, Needed.Definition);
  if (!Guard.empty()) {
    Lines.insert(Lines.begin(), "#ifdef " + Guard);
    Lines.emplace_back("#endif");
  }
  const StringRef Newline =
      newlineAt(Sources.getBufferData(Top.File), Top.Offset);
  const std::string Text = llvm::join(Lines, Newline) + Newline.str();
  const SourceLocation At = Sources.getComposedLoc(Top.File, Top.Offset);
  return Edit{At, At, Text, INT_MIN};
}

} // namespace rowmap
