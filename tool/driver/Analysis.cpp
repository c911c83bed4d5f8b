//===- Analysis.cpp - How one file is analysed ----------------------------===//

#include "tool/driver/Analysis.h"
#include "rules/core/Paths.h"
#include "tool/project/Project.h"
#include "clang/Basic/Stack.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace rowmap::cli {

Analysis analyze(const Job &J, const Settings &S, const Overlay &Files,
                 Workspace &In) {
  clang::noteBottomOfStack();
  std::string Name = "'" + displayPath(J.File) + "'";
  sys::fs::file_status Status;
  if (std::error_code EC = sys::fs::status(J.File, Status))
    return Analysis::failure("can't read " + Name + ": " + EC.message());
  if (sys::fs::is_directory(Status))
    return Analysis::failure(Name + " is a directory; name its files, or use "
                                    "-p BUILD_DIR for a project");
  if (!sys::fs::is_regular_file(Status))
    return Analysis::failure(Name + " is not a regular file");

  switch (languageOf(J)) {
  case Language::CFamily:
    return analyzeWithClang(J, S, Files, In);
  case Language::Fortran:
    return analyzeWithFlang(J, S, Files);
  case Language::Other:
    break;
  }
  return Analysis::failure("can't tell the language of " + Name +
                           "; add '-- -x c' or '-- -x c++'");
}

} // namespace rowmap::cli
