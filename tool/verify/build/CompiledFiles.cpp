//===- CompiledFiles.cpp - Finds the files that a build compiles ----------===//

#include "tool/verify/build/CompiledFiles.h"
#include "tool/support/Files.h"
#include "tool/verify/run/OpenedFiles.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace rowmap::verify {

Error keepToCompiledFiles(const BuildSetup &W, Sources &S) {
  if (!S.IsMixed)
    return Error::success();
  Options OnCpu = W.Given;
  OnCpu.Wanted = DeviceChoice::Cpu;
  BuildSetup Trial{OnCpu, W.Rowmap, W.Support, joinPath(W.Folder, "survey")};
  std::string Log = joinPath(Trial.Folder, "read.log");
  std::string Copy =
      joinPath(joinPath(Trial.Folder, ReferenceName), CopyFolder);

  // The build's own flags may suit only Clang, or only GCC. OpenACC and
  // Fortran choose the second.
  for (Features Guess :
       {Features{.OpenMP = true}, Features{.OpenMP = true, .OpenACC = true}}) {
    Sources Assumed = S;
    Assumed.Uses = Guess;
    if (!Guess.OpenACC && S.hasC())
      erase_if(Assumed.Units, [](StringRef Unit) {
        return languageOf(Unit) == Language::Fortran;
      });
    std::optional<Toolchain> T =
        expectedToOptional(chooseToolchain(OnCpu, Assumed, Trial.Folder));
    if (!T || T->ForReference.empty())
      continue;
    Command Watch;
    if (Error E = logOpenedFiles(Watch, Access::Read, W.Support, Log))
      return E;
    Trial.Environment = Watch.Environment;
    Expected<Program> P = buildReference(Trial, S, *T);
    if (!P)
      return P.takeError();
    if (!P->Built)
      continue;
    std::set<std::string> Read;
    for (const std::string &File : readOpenedFiles(Log))
      Read.insert(cli::isWithin(File, Copy) ? File.substr(Copy.size()) : File);
    keepToFiles(W.Given, Read, S);
    break;
  }
  std::ignore = sys::fs::remove_directories(Trial.Folder);
  return Error::success();
}

} // namespace rowmap::verify
