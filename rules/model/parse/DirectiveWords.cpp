//===- DirectiveWords.cpp - What in a directive bears on data -------------===//

#include "rules/model/parse/DirectiveWords.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace clang;

namespace rowmap {
namespace {

/// Longer words that start with one of these, as `copyin` does, count too.
constexpr StringRef DataWords[] = {
    "async",
    "attach",
    "copy",
    "create",
    "data",
    "defaultmap",
    "delete",
    "depend",
    "detach",
    "device",
    "enter",
    "exit",
    "finalize",
    "from",
    "has_device_addr",
    "host",
    "if_present",
    "is_device_ptr",
    "kernels",
    "link",
    "map",
    "no_create",
    "pcopy",
    "pcreate",
    "present",
    "self",
    "serial",
    "target",
    "taskwait",
    "to",
    "unified_shared_memory",
    "update",
    "use_device",
    "wait",
};
constexpr StringRef OpenACCDataWords[] = {"declare", "default", "parallel"};

constexpr StringRef Qualifiers[] = {"declare",   "firstprivate", "if",
                                    "nowait",    "parallel",     "private",
                                    "reduction", "teams"};

constexpr StringRef LoopWords[] = {"distribute", "for", "loop", "simd",
                                   "taskloop"};

/// Clauses and directives that look like data, but move none.
constexpr StringRef Lookalikes[] = {"affinity",    "atomic",  "cache",
                                    "device_type", "ordered", "routine"};

/// Whether \p Name is one of \p Known, or looks like a misspelling of it.
bool resembles(StringRef Name, ArrayRef<StringRef> Known) {
  return any_of(Known, [&](StringRef Word) {
    return Name.edit_distance_insensitive(Word) <= 1 ||
           std::ranges::is_permutation(Name, Word) ||
           (Word.size() > 2 && Name.starts_with(Word));
  });
}

/// Whether \p Arguments hold an array section, a kernel or a data clause, as
/// those of a metadirective or of an unclosed parenthesis may.
bool holdsData(ArrayRef<Token> Arguments) {
  int OpenBrackets = 0;
  for (auto [Index, Next] : enumerate(Arguments)) {
    OpenBrackets += Next.is(tok::l_square) - Next.is(tok::r_square);
    bool HasArguments =
        Index + 1 < Arguments.size() && Arguments[Index + 1].is(tok::l_paren);
    if ((OpenBrackets && Next.is(tok::colon)) || nameOf(Next) == "target" ||
        (HasArguments && resembles(nameOf(Next), DataWords)))
      return true;
  }
  return false;
}

} // namespace

DirectiveWords::Role DirectiveWords::roleOf(ArrayRef<Token> Word,
                                            bool IsOpenMP) {
  StringRef Name = nameOf(Word.front());
  if (is_contained(Lookalikes, Name))
    return Role::Tuning;
  if (is_contained(LoopWords, Name))
    return Role::Loop;
  if (!IsOpenMP && resembles(Name, OpenACCDataWords))
    return Role::Data;
  // `if(parallel: ...)` doesn't decide whether to offload.
  if (Name == "if" && Word.size() > 3 && Word[3].is(tok::colon) &&
      nameOf(Word[2]) != "target")
    return Role::Tuning;
  if (is_contained(Qualifiers, Name))
    return Role::Qualifier;
  if (resembles(Name, DataWords) || resembles(Name, Qualifiers) ||
      holdsData(Word.drop_front()))
    return Role::Data;
  return Role::Tuning;
}

DirectiveWords::DirectiveWords(ArrayRef<Token> Tokens, bool IsOpenMP) {
  for (ArrayRef<Token> Next : splitWords(Tokens))
    Words.push_back({Next, roleOf(Next, IsOpenMP)});
  // On `kernels`, `private` and `reduction` are for its loops alone.
  if (!Words.empty() && nameOf(Words.front().Tokens.front()) == "kernels")
    for (Word &Next : Words)
      if (Next.Is == Role::Qualifier && nameOf(Next.Tokens.front()) != "if" &&
          !holdsData(Next.Tokens))
        Next.Is = Role::Loop;
}

bool DirectiveWords::mayGovernDirective() const {
  return !Words.empty() && !demandsLoop() &&
         !is_contained({"cache", "declare", "requires", "routine"},
                       nameOf(Words.front().Tokens.front()));
}

bool DirectiveWords::bearsOnData() const {
  return any_of(Words, [](const Word &W) { return W.Is == Role::Data; }) &&
         !is_contained(Lookalikes, nameOf(Words.front().Tokens.front()));
}

bool DirectiveWords::demandsLoop() const {
  return any_of(Words, [](const Word &W) { return W.Is == Role::Loop; });
}

std::vector<ArrayRef<Token>> DirectiveWords::trimmed(Trim How) const {
  std::vector<ArrayRef<Token>> Kept;
  if (How == Trim::Directive && !bearsOnData())
    return Kept;
  bool CutsLoop = How >= Trim::Loops && bearsOnData(), FollowsLoop = false;
  for (const Word &Next : Words) {
    FollowsLoop |= Next.Is == Role::Loop;
    // The `parallel` of `distribute parallel for` belongs to the loop.
    bool IsOfLoop = Next.Is == Role::Loop ||
                    (FollowsLoop && nameOf(Next.Tokens.front()) == "parallel");
    bool IsCut = (How >= Trim::Tuning && Next.Is == Role::Tuning) ||
                 (CutsLoop && IsOfLoop);
    if (Kept.empty() || !IsCut)
      Kept.push_back(Next.Tokens);
  }
  return Kept;
}

} // namespace rowmap
