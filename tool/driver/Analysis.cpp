//===- Analysis.cpp - How one file is analysed ----------------------------===//

#include "tool/driver/Analysis.h"
#include "rules/core/Paths.h"
#include "tool/project/Project.h"
#include "clang/Basic/Stack.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace rowmap::cli {

void combine(Analysis &Into, Analysis From) {
  std::map<std::tuple<std::string, unsigned, std::string>, size_t> Known;
  auto KeyOf = [](const Diagnostic &F) {
    return std::tuple(F.Warning.File, F.Warning.Offset, F.Check);
  };
  for (auto [Index, F] : enumerate(Into.Findings))
    Known[KeyOf(F)] = Index;
  for (Diagnostic &F : From.Findings) {
    auto Same = Known.find(KeyOf(F));
    if (Same == Known.end())
      Into.Findings.push_back(std::move(F));
    else if (!Into.Findings[Same->second].hasFix() && !F.wasNotParsed())
      Into.Findings[Same->second] = std::move(F);
  }
  append_range(Into.Facts, From.Facts);
  Into.Texts.merge(From.Texts);
  Into.Files.merge(From.Files);
  Into.Gaps.merge(From.Gaps);
  Into.Remarks += From.Remarks;
  for (auto &[File, Spans] : From.Directives)
    Into.Directives[File].merge(Spans);
}

Analysis withoutModel(Analysis Built, StringRef Model, const Analysis &Failed,
                      const Job &J) {
  Built.Remarks += "rowmap: note: the " + Model.str() + " code of '" +
                   displayPath(J.File) + "', which its command leaves off, " +
                   "was not checked: " + Failed.FirstError.Text + "\n";
  Built.Gaps.insert({Gap::Kind::ModelLeftOff, realPath(J.File)});
  return Built;
}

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
