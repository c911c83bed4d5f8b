//===- IdleDirectives.cpp - Directives that a fix would pass over ---------===//

#include "rules/core/Paths.h"
#include "rules/fortran/Amendment.h"
#include "rules/fortran/Layout.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

/// A parsed entry, exit or update of \p Object that is not among \p Reached.
static std::optional<Message>
findUnreached(const Symbol *Object, const std::set<const Node *> &Reached,
              Sources &Read) {
  for (const Node *Tree : directivesIn(Read.Program)) {
    Directive D = readDirective(*Tree);
    if (!Reached.contains(Tree) &&
        is_contained({Directive::Enter, Directive::Exit, Directive::Update},
                     D.Is) &&
        any_of(D.Items, [&](const ListItem &Item) {
          return lastEntity(*Item.Object) == Object;
        }))
      return startOf(*Tree, Read);
  }
  return std::nullopt;
}

/// The same for one that the preprocessor has left out of the file of \p At.
static std::optional<Message> findInactive(const Event &At, Sources &Read) {
  Message Found = startOf(*At.Directive, Read);
  StringRef Text = Read.text(Found.File);
  if (!Text.contains('#'))
    return std::nullopt;
  std::set<const char *> Parsed;
  for (const Node *Tree : directivesIn(Read.Program))
    if (Message Start = startOf(*Tree, Read); Start.File == Found.File)
      Parsed.insert(Read.lineBefore(Start).data());
  std::string Sentinel = std::string("^[ \t]*[!c*]\\$") +
                         (isOpenACC(*At.Directive) ? "acc" : "omp");
  Regex Starts(Sentinel + "[ \t]+(target *)?(enter|exit|update)",
               Regex::IgnoreCase),
      Continues(Sentinel + "([^ \t0]|[ \t]*&)", Regex::IgnoreCase),
      Names("[(,:& ]" + Regex::escape(lastEntity(*At.Item)->Name) + " *[,)(&]",
            Regex::IgnoreCase);
  bool IsInactive = false, IsContinued = false;
  for (StringRef Line : split(Text, '\n')) {
    if (!IsContinued && !Continues.match(Line)) {
      IsInactive = Starts.match(Line) && !Parsed.contains(Line.data());
      Found.Offset = Line.data() - Text.data();
    }
    if (IsInactive && Names.match(Line))
      return Found;
    IsContinued = Line.rtrim().ends_with("&");
  }
  return std::nullopt;
}

std::optional<Refusal>
checkIdleDirectives(const Plan &Whole, ArrayRef<History> Runs, Sources &Read) {
  std::set<const Node *> Reached;
  for (const History &Run : Runs)
    for (const Event &E : Run.Events)
      Reached.insert(E.Directive);
  for (const Amendment &A : Whole) {
    if (A.Does != Amendment::Follow || A.At->Is == Event::Free ||
        A.At->isInKernel())
      continue;
    std::optional<Message> Idle = findUnreached(A.Object.Entity, Reached, Read);
    if (!Idle)
      Idle = findInactive(*A.At, Read);
    if (Idle)
      return Refusal{"the directive at " + displayPath(Idle->File) + ":" +
                         utostr(Read.textBefore(*Idle).count('\n') + 1) +
                         " names the object too, but a flag or an '#if' keeps "
                         "it from running",
                     "turn that on, and run rowmap again"};
  }
  return std::nullopt;
}

} // namespace rowmap::fortran
