//===- Runner.cpp - The 'run' command of a bundle -------------------------===//
//
// The running half of 'rowmap verify', linked so that it needs only the C
// library. It finds the programs beside itself.
//
//===----------------------------------------------------------------------===//

#include "tool/support/Files.h"
#include "tool/verify/run/Verdict.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace rowmap;
using namespace rowmap::verify;

static Expected<Trial> runEntry(StringRef Bundle, StringRef Name) {
  std::string Entry = joinPath(joinPath(Bundle, EntriesFolder), Name);
  if (!sys::fs::is_directory(Entry))
    return createStringError("this bundle has no entry '" + Name + "'");
  Expected<Plan> P = loadPacked<Plan>(joinPath(Entry, PlanFile));
  if (!P)
    return P.takeError();
  Scratch Results;
  if (Error E = Results.create())
    return E;
  std::string Libraries = joinPath(Bundle, LibraryFolder);
  return runTrial(
      *P, {Entry, Libraries, joinPath(Libraries, P->Runtime), Results.path()},
      [&] { return sys::fs::is_directory(joinPath(Entry, SerialName)); });
}

static Strings allEntries(StringRef Bundle) {
  Strings Names;
  std::error_code EC;
  for (sys::fs::directory_iterator I(joinPath(Bundle, EntriesFolder), EC), End;
       !EC && I != End; I.increment(EC))
    Names.push_back(sys::path::filename(I->path()).str());
  sort(Names);
  return Names;
}

int main(int Argc, const char **Argv) {
  cl::OptionCategory Own("options");
  cl::list<std::string> Chosen(cl::Positional, cl::desc("[ENTRY...]"),
                               cl::cat(Own));
  cl::opt<Format> As(
      "format", cl::desc("The form of the report"),
      cl::values(clEnumValN(Format::Text, "text", "a table"),
                 clEnumValN(Format::Json, "json", "a line each")),
      cl::cat(Own));
  cl::HideUnrelatedOptions(Own);
  if (!cl::ParseCommandLineOptions(
          Argc, Argv, "runs the programs that 'rowmap verify' packed\n",
          &errs()))
    return static_cast<int>(Verdict::CouldNotTell);
  catchInterrupts();

  StringRef Bundle = sys::path::parent_path(ownExecutable());
  Strings Names = Chosen.empty() ? allEntries(Bundle)
                                 : Strings(Chosen.begin(), Chosen.end());
  if (Names.empty())
    return static_cast<int>(
        giveUp(createStringError("'" + Bundle + "' is not a bundle")));
  Verdict Overall = Verdict::Verified;
  for (const std::string &Name : Names) {
    if (Names.size() > 1 && As == Format::Text)
      outs() << (Name == Names.front() ? "" : "\n") << "== " << Name << "\n";
    Expected<Trial> T = runEntry(Bundle, Name);
    if (!T)
      return static_cast<int>(giveUp(T.takeError()));
    Overall = worse(Overall, conclude(*T, As));
  }
  return static_cast<int>(Overall);
}
