//===- Verify.cpp - The 'rowmap verify' command ---------------------------===//

#include "tool/verify/Verify.h"
#include "tool/support/Files.h"
#include "tool/verify/Bundle.h"
#include "tool/verify/build/Build.h"
#include "tool/verify/build/OffloadFlags.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::verify {
namespace {

Expected<std::string> makeWorkFolder(const Options &O, Scratch &Temporary) {
  if (O.Keep.empty()) {
    if (Error E = Temporary.create())
      return E;
    return Temporary.path();
  }
  if (Error E = makeDirectory(O.Keep))
    return E;
  std::error_code EC;
  if (sys::fs::directory_iterator(O.Keep, EC) != sys::fs::directory_iterator())
    return createStringError("--keep needs a new or empty folder, and '" +
                             O.Keep + "' is neither");
  if (EC)
    return createFileError(O.Keep, EC);
  return cli::realPath(O.Keep);
}

/// Reads \p From once, since it may be a pipe.
Error keepInput(StringRef From, StringRef To) {
  if (From.empty())
    return Error::success();
  auto Text = MemoryBuffer::getFileOrSTDIN(From);
  if (!Text)
    return createFileError(From, Text.getError());
  return writeText(To, (*Text)->getBuffer());
}

Expected<Verdict> bundle(const Options &O, const Sources &S,
                         BundleEntry Entry) {
  if (Entry.Name.empty())
    Entry.Name = sys::path::stem(S.Root.empty() ? S.Units.front() : S.Root);
  const Plan &P = Entry.Contents;
  Expected<std::string> HowToRun = writeBundle(Entry, O.Bundle);
  if (!HowToRun)
    return HowToRun.takeError();
  // The original alone may be refused by the compiler: that is the bug.
  Verdict Result = Verdict::Verified;
  for (const Program &Built : P.Programs) {
    if (Built.Built)
      continue;
    errs() << Built.Name << ": not built: " << Built.BuildError << "\n";
    if (Built.Name != ReferenceName &&
        (Built.Name != OriginalName || &Built == &P.Programs.back()))
      Result = Verdict::NotVerified;
  }
  if (P.Target != Device::Gpu)
    for (const std::string &Note : P.Notes)
      errs() << Note << "\n";
  StringRef Target = P.Target == Device::Gpu       ? "a GPU"
                     : P.Target == Device::Guarded ? "the guarded CPU device"
                                                   : "no device";
  errs() << "packed for " << Target << " by " << P.Compiler
         << "; to verify: " << *HowToRun << "\n";
  return Result;
}

/// Each file that the command names, or that belongs to one.
Strings inputsOf(const Options &O, const Sources &S) {
  Strings Inputs = {O.Input, O.ExpectedOutput, O.Compiler};
  append_range(Inputs, S.Loose);
  append_range(Inputs, concat<const std::string>(S.Units, O.LinkFlags, O.Flags,
                                                 O.Run.Args));
  erase_if(Inputs, [](StringRef File) { return !sys::fs::exists(File); });
  return Inputs;
}

Expected<Verdict> verify(const Options &O) {
  Expected<Sources> S = findSources(O);
  if (!S)
    return S.takeError();
  if (!O.Bundle.empty())
    if (Error E = checkDestination(O.Bundle, inputsOf(O, *S)))
      return E;
  Scratch Temporary;
  Expected<std::string> Folder = makeWorkFolder(O, Temporary);
  if (!Folder)
    return Folder.takeError();
  if (Error E = keepInput(O.Input, joinPath(*Folder, InputFile)))
    return E;
  if (Error E =
          keepInput(O.ExpectedOutput, joinPath(*Folder, ExpectedOutputFile)))
    return E;
  catchInterrupts();
  const BuildSetup W{O, *Folder};
  if (Error E = keepToCompiledFiles(W, *S))
    return E;
  std::string Trials = joinPath(*Folder, "compiler");
  Expected<Toolchain> T = chooseToolchain(O, *S, Trials);
  if (!T)
    return T.takeError();
  Expected<Plan> P = buildPlan(W, *S, *T);
  if (!P)
    return P.takeError();
  if (!P->Programs.back().Built)
    if (Error E = T->checkDevice(Trials))
      return E;

  auto SupplySerial = [&]() -> Expected<bool> {
    if (P->Programs.front().Name != ReferenceName)
      return false;
    Expected<Program> Serial = buildSerial(W, *S, *T);
    if (!Serial)
      return Serial.takeError();
    return Serial->Built;
  };
  if (!O.Bundle.empty()) {
    BundleEntry Entry{O.EntryName, *P, *Folder, T->Compiler};
    if (Error E = SupplySerial().moveInto(Entry.HasSerial))
      return E;
    return bundle(O, *S, std::move(Entry));
  }
  Expected<Trial> Done =
      runTrial(*P, {*Folder, installedPath("lib"), "", *Folder}, SupplySerial);
  if (!Done)
    return Done.takeError();
  return conclude(*Done, O.As);
}

} // namespace

int run(ArrayRef<const char *> Args) {
  if (!Args.empty() && StringRef(Args.front()) == ChangeFlagsOption) {
    Error E = printChangedFlags(Args.drop_front());
    return E ? static_cast<int>(giveUp(std::move(E))) : 0;
  }
  Expected<Options> O = parseOptions(Args);
  Expected<Verdict> V = O ? verify(*O) : O.takeError();
  return static_cast<int>(V ? *V : giveUp(V.takeError()));
}

} // namespace rowmap::verify
