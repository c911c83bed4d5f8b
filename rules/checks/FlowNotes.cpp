//===- FlowNotes.cpp - Notes that show the path to a fault ----------------===//

#include "rules/checks/FlowNotes.h"

using namespace clang;

namespace rowmap {

void noteOrigin(Finding &Found, const Memory &Block, const Twine &Subject,
                StringRef Rest) {
  if (Block.origin().isValid())
    Found.Notes.push_back(
        {Block.origin(),
         (Subject + (Block.Allocation ? " allocated here" : " declared here") +
          Rest)
             .str()});
}

void noteCallers(Finding &Found, const ProgramPoint &When) {
  constexpr size_t Most = 4;
  const SmallVector<const Stmt *> Calls = When.callers();
  for (const Stmt *Call : ArrayRef(Calls).take_front(Most))
    Found.Notes.push_back({Call->getBeginLoc(), "reached through this call"});
}

} // namespace rowmap
