//===- Main.cpp - The process in which rowmap reads a Fortran file --------===//
//
// usage: rowmap-fortran SCRATCH_DIRECTORY. See rules/core/FortranRequest.h.
//
//===----------------------------------------------------------------------===//

#include "rules/core/Paths.h"
#include "rules/fortran/Findings.h"
#include "tool/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace rowmap;

static Error serve(const std::string &Scratch) {
  std::string Message = cli::joinPath(Scratch, cli::FortranMessage);
  cli::FortranRequest Asked;
  if (Error E = loadPacked<cli::FortranRequest>(Message).moveInto(Asked))
    return E;
  std::string Self = sys::fs::getMainExecutable(nullptr, nullptr);
  cli::Analysis Result;
  fortran::Sources Read(Asked,
                        cli::joinPath(sys::path::parent_path(Self), "modules"),
                        Scratch, Result);
  if (Read.load()) {
    fortran::Runs Found = fortran::interpret(Read.Program, Read.OwnUnits);
    addLosses(Found, Read, Result);
    addShallowMaps(Found.Histories, Read, Result);
    addDataFaults(Found, Read, Result);
  }
  return savePacked(Message, Result);
}

int main(int Argc, char **Argv) {
  Error E = Argc == 2 ? serve(Argv[1])
                      : createStringError("this program is run by rowmap");
  if (!E)
    return 0;
  errs() << toString(std::move(E)) << "\n";
  return 2;
}
