//===- Layout.cpp - How a file spells and lays out its code ---------------===//

#include "rules/fortran/Layout.h"
#include "rules/fortran/Directive.h"
#include "rules/fortran/Libraries.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

bool isLiteral(const char &Character, Sources &Read) {
  Message At = Read.locate(&Character);
  return Read.text(At.File).substr(At.Offset).starts_with_insensitive(
      {&Character, 1});
}

std::string spelling(StringRef Cooked, Sources &Read) {
  Cooked = Cooked.trim();
  if (Cooked.empty())
    return {};
  Message First = Read.locate(Cooked.begin()),
          Last = Read.locate(Cooked.end() - 1);
  StringRef Raw = Read.text(First.File).slice(First.Offset, Last.Offset + 1);
  if (First.File == Last.File && !Raw.contains('\n') &&
      isLiteral(*Cooked.begin(), Read) && isLiteral(*(Cooked.end() - 1), Read))
    return Raw.str();
  std::string Joined;
  for (const char &Character : Cooked) {
    if (Character != ' ' && !isLiteral(Character, Read))
      return {};
    Message At = Read.locate(&Character);
    Joined += Character == ' ' ? ' ' : Read.text(At.File)[At.Offset];
  }
  return Joined;
}

std::string repeatable(const Node &N, Sources &Read) {
  for (const Node *Callee : N.findAll(Kind::ProcedureDesignator)) {
    const Node *Name = Callee->child(Kind::Name);
    if (!Name || !Name->Entity ||
        !(Name->Entity->IsIntrinsic || Name->Entity->IsPure))
      return {};
  }
  return spelling(N.fullText(), Read);
}

std::string shown(StringRef Cooked, Sources &Read) {
  std::string Text = spelling(Cooked, Read);
  return Text.empty() ? Cooked.trim().str() : Text;
}

bool isUnderOwnIf(const Message &Inner, const Message &Outer, Sources &Read) {
  auto BranchesAt = [&](const Message &At) {
    std::vector<const char *> Open;
    for (StringRef Line : split(Read.textBefore(At), '\n')) {
      if (Line = Line.ltrim(); !Line.consume_front("#"))
        continue;
      Line = Line.ltrim();
      if (!Open.empty() &&
          (Line.starts_with("el") || Line.starts_with("endif")))
        Open.pop_back();
      if (Line.starts_with("if") || Line.starts_with("el"))
        Open.push_back(Line.data());
    }
    return Open;
  };
  // Two `#if` lines with the same text have the same outcome.
  auto AreAlike = [](StringRef A, StringRef B) {
    return A.data() == B.data() ||
           (A.starts_with("if") && A.split('\n').first == B.split('\n').first);
  };
  std::vector<const char *> Shared = BranchesAt(Outer);
  return any_of(BranchesAt(Inner), [&](const char *Branch) {
    return none_of(Shared, [&](const char *S) { return AreAlike(Branch, S); });
  });
}

Message startOf(const Node &N, Sources &Read) {
  const Node *Name = N.directiveName();
  return Read.locate((Name ? Name->Text : N.Text.ltrim()).begin());
}

bool startsItsLine(const Node &N, Sources &Read) {
  StringRef Before = Read.lineBefore(startOf(N, Read)).trim();
  if (N.is(Kind::Statement))
    return Before.empty() && !N.Value && N.child(Kind::ActionStmt) &&
           N.find(Kind::CallStmt);
  if (Before.empty()) // A macro makes the directive.
    return N.directiveName();
  if (N.is(Kind::OmpEndDirective, Kind::AccEndBlockDirective) &&
      Before.ends_with_insensitive("end"))
    Before = Before.drop_back(3).rtrim();
  Before.consume_back("0");
  return N.directiveName() &&
         Before.substr(1).equals_insensitive(isOpenACC(N) ? "$acc" : "$omp");
}

Layout::Layout(const Message &Beside, const Message &Like, bool IsOpenACC,
               Sources &Read) {
  const Options &How = *Read.optionsOf(Beside.File);
  StringRef Lead = Read.lineBefore(Beside);
  StringRef Rest =
      Read.text(Beside.File).substr(Beside.Offset).split('\n').first;
  IsFixedForm = How.IsFixedForm;
  // A macro's name says nothing of the file's habits.
  IsUpper =
      startsWithAny(Read.text(Like.File).substr(Like.Offset),
                    {"CALL", "DATA", "DEALLOCATE", "ENTER", "EXIT", "IF",
                     "KERNELS", "PARALLEL", "SERIAL", "TARGET", "UPDATE"});
  Newline = Rest.ends_with("\r") ? "\r\n" : "\n";
  if (size_t Dollar = Lead.find('$');
      Dollar != StringRef::npos && isAlpha(Lead.substr(Dollar + 1).str()[0]))
    Sentinel = Lead.take_front(Dollar + 4).str();
  else
    Sentinel = (IsFixedForm ? "" : Lead.take_while(isSpace).str()) +
               cased(IsOpenACC ? "!$acc" : "!$omp");
  constexpr size_t LeastRoom = 40;
  Width = std::min<size_t>(IsFixedForm ? 72 : std::min(How.Columns, 132),
                           std::max({size_t{80}, Lead.size() + Rest.size(),
                                     Sentinel.size() + LeastRoom}));
}

/// \p Text after \p Start, on as many lines as it takes. Those after the first
/// start with \p Stem and an ampersand.
std::string Layout::wrap(std::string Start, const std::string &Stem,
                         StringRef Text) const {
  std::string Lines;
  while (Start.size() + Text.size() > Width && Start.size() + 4 < Width) {
    StringRef Fits = Text.take_front(Width - Start.size() - 2);
    // Best at a blank; a line that has none goes on in the middle of a word.
    bool IsInWord = !Fits.contains(' ');
    if (!IsInWord)
      Fits = Fits.take_front(Fits.rfind(' ') + 1);
    Lines += Start + (IsFixedForm ? Fits.rtrim().str() : Fits.str() + "&");
    Lines += Newline;
    Text = Text.drop_front(Fits.size());
    Start = Stem + (IsInWord ? "&" : "& ");
  }
  return Lines + Start + Text.str() + Newline.str();
}

std::string Layout::continuation(StringRef Text) const {
  return wrap(Sentinel + "& ", Sentinel, Text);
}

std::string Layout::print(ArrayRef<Line> Lines) const {
  std::string Result;
  for (const Line &L : Lines) {
    std::string Indent(size_t(2) * L.Depth, ' '), Stem = Sentinel;
    if (L.Is != Line::Directive)
      Stem.resize(Stem.size() - (L.Is == Line::Statement ? 5 : 3));
    if (IsFixedForm) {
      Stem.resize(5, ' ');
      Result += wrap((llvm::Twine(Stem) + " " + Indent).str(), Stem, L.Text);
    } else {
      Stem.insert(Sentinel.size() - 5, Indent);
      Result += wrap(Stem + (L.Is == Line::Statement ? "" : " "), Stem, L.Text);
    }
  }
  return Result;
}

} // namespace rowmap::fortran
