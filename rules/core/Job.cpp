//===- Job.cpp - A file to analyse, and what comes of it ------------------===//

#include "rules/core/Job.h"

using namespace llvm;

namespace rowmap::cli {

StringRef Gap::reason() const {
  switch (Why) {
  case Kind::Hip:
    return "rowmap has no checks for HIP";
  case Kind::FortranOpenACC:
    return "rowmap has no checks for OpenACC in Fortran";
  case Kind::ModelLeftOff:
    return "the command leaves these directives off";
  case Kind::GaveUp:
    return "the analysis gave up";
  }
  llvm_unreachable("unknown kind of gap");
}

Analysis Analysis::failure(const Twine &Reason) {
  Analysis Result;
  Result.FirstError.Text = Reason.str();
  Result.Errors = "rowmap: error: " + Result.FirstError.Text + "\n";
  return Result;
}

} // namespace rowmap::cli
