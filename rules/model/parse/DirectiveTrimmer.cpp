//===- DirectiveTrimmer.cpp - Gets past errors in directives --------------===//

#include "rules/model/parse/DirectiveTrimmer.h"
#include "rules/model/parse/HiddenLengths.h"

using namespace llvm;
using namespace clang;

namespace rowmap {

/// Whether \p Word is `device(N)`. Clang rejects a negative constant there,
/// though OpenMP's number for the host is one.
static bool choosesDevice(ArrayRef<Token> Word) {
  return nameOf(Word.front()) == "device" && Word.size() > 3 &&
         Word[2].isNot(tok::r_paren) && Word[3].isNot(tok::colon);
}

void DirectiveTrimmer::PragmaDirective(SourceLocation Loc,
                                       PragmaIntroducerKind) {
  if (auto How = Wanted.find(++PragmaCount); How != Wanted.end())
    trim(Loc, How->second);
}

/// Reads the pragma before its handler can, and puts back what remains of it.
void DirectiveTrimmer::trim(SourceLocation Loc, Trim How) {
  Token Model;
  PP.LexUnexpandedToken(Model);
  const std::vector<Token> Line = takeLine(PP);

  bool IsOpenMP = nameOf(Model) == "omp";
  std::vector<Token> Kept = {Model};
  for (ArrayRef<Token> Word :
       DirectiveWords(ArrayRef(Line).drop_back(), IsOpenMP).trimmed(How)) {
    if (!IsOpenMP || !choosesDevice(Word)) {
      append_range(Kept, Word);
      continue;
    }
    append_range(Kept, Word.take_front(2));
    appendHidden(Kept, Word.drop_front(2).drop_back(), Word[2].getLocation(),
                 PP);
    Kept.push_back(Word.back());
  }
  if (Kept.size() == 1) {
    Kept.clear();
    Directives.push_back(
        {PragmaCount, Loc, Line.back().getLocation(), IsOpenMP});
  }
  Kept.push_back(Line.back());
  putBack(PP, Kept, /*ExpandsMacros=*/false);
}

void DirectiveTrimmer::watch(const Token &Next) {
  if (Next.isOneOf(tok::annot_pragma_openmp, tok::annot_pragma_openacc)) {
    Directives.push_back({.Number = PragmaCount,
                          .Begin = Next.getLocation(),
                          .End = Next.getLocation(),
                          .IsOpenMP = Next.is(tok::annot_pragma_openmp),
                          .IsStacked = Position == AfterDirective});
    Position = InDirective;
  } else if (Position != InDirective) {
    Position = InCode;
  } else if (Next.isOneOf(tok::annot_pragma_openmp_end,
                          tok::annot_pragma_openacc_end)) {
    Directives.back().End = Next.getLocation();
    Position = AfterDirective;
  } else {
    Directives.back().Tokens.push_back(Next);
  }
}

const DirectiveTrimmer::Seen *
DirectiveTrimmer::lastBefore(SourceLocation Loc) const {
  if (Loc.isInvalid())
    return nullptr;
  auto After = partition_point(Directives, [&](const Seen &D) {
    return !PP.getSourceManager().isBeforeInTranslationUnit(Loc, D.Begin);
  });
  return After == Directives.begin() ? nullptr : &*std::prev(After);
}

const DirectiveTrimmer::Seen *
DirectiveTrimmer::around(SourceLocation Loc) const {
  const Seen *D = lastBefore(Loc);
  return D && !PP.getSourceManager().isBeforeInTranslationUnit(D->End, Loc)
             ? D
             : nullptr;
}

const DirectiveTrimmer::Seen *
DirectiveTrimmer::stackedOn(const Seen &Upper) const {
  const Seen *Lower = &Upper + 1;
  return &Upper != &Directives.back() && Lower->IsStacked ? Lower : nullptr;
}

bool DirectiveTrimmer::isInOpenMPDirective(SourceLocation Loc) const {
  const Seen *D = around(Loc);
  return D && D->IsOpenMP;
}

bool DirectiveTrimmer::isAtSharedLoop(SourceLocation Loc) const {
  const Seen *D = lastBefore(Loc);
  if (!D)
    return false;
  const Seen *Upper = D->IsStacked ? D - 1 : D;
  const Seen *Lower = stackedOn(*Upper);
  return Lower && Lower->IsOpenMP != Upper->IsOpenMP &&
         Upper->words().demandsLoop();
}

std::optional<Trim> DirectiveTrimmer::nextTrim(const Seen &Directive) const {
  DirectiveWords Words = Directive.words();
  auto Current = Wanted.find(Directive.Number);
  // Any trim also hides the number of the device.
  if (Current == Wanted.end() &&
      any_of(Words.trimmed(Trim::Nothing), choosesDevice))
    return Trim::Tuning;
  // A fix must know whether the directive it rewrites is another's statement.
  const Seen *Lower = stackedOn(Directive);
  bool MustStay =
      Lower && Lower->words().bearsOnData() && Words.mayGovernDirective();
  for (Trim How : {Trim::Tuning, Trim::Loops, Trim::Directive})
    if ((Current == Wanted.end() || Current->second < How) &&
        (How != Trim::Directive || !MustStay) &&
        Words.trimmed(How).size() < Words.trimmed(Trim::Nothing).size())
      return How;
  return std::nullopt;
}

std::optional<Trims::value_type>
DirectiveTrimmer::cure(ArrayRef<SourceLocation> Places) const {
  SmallVector<const Seen *> Suspects;
  for (SourceLocation Place : Places)
    Suspects.push_back(around(Place));
  // Errors in the form of a loop or an atomic statement don't name a directive.
  Suspects.push_back(lastBefore(Places.front()));
  for (const Seen *D : Suspects)
    if (std::optional<Trim> How = D ? nextTrim(*D) : std::nullopt)
      return Trims::value_type(D->Number, *How);
  return std::nullopt;
}

} // namespace rowmap
