//===- ClangAnalysis.cpp - Analyses a C, C++ or CUDA file -----------------===//
//
// One parse with both models on serves nearly every file. More are needed only
// after an error: no OpenMP version takes both the old and the new spellings,
// Clang rejects directives that other compilers take, and it rejects a loop
// that has a directive of each model.
//
//===----------------------------------------------------------------------===//

#include "rules/core/Paths.h"
#include "tool/driver/Analysis.h"
#include "tool/driver/RunChecks.h"
#include "tool/project/Cuda.h"
#include "tool/project/FileScan.h"
#include "tool/project/Invocation.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rowmap::cli {
namespace {

struct Parser {
  const Job &J;
  const ClangSetup &Setup;
  const Overlay &Files;
  Workspace &In;

  /// Parses with the first of \p Choices of flags that will do. If none does,
  /// tries them again with the directives trimmed that have errors.
  Parse parse(ArrayRef<std::vector<std::string>> Choices) const {
    SmallVector<std::pair<const std::vector<std::string> *, Parse>, 0> Failed;
    for (const std::vector<std::string> &Args : Choices) {
      Parse Next = In.runChecks(J, Args, Setup, {});
      if (!Next.Result.failed())
        return Next;
      // The choices differ only in the version of OpenMP.
      bool IsLast = !Next.HasErrorInOpenMPDirective && Failed.empty();
      Failed.emplace_back(&Args, std::move(Next));
      if (IsLast)
        break;
    }
    sort(Failed, [](const auto &A, const auto &B) {
      return std::tie(A.second.ErrorCount, A.first) <
             std::tie(B.second.ErrorCount, B.first);
    });
    Parse Best = Failed.front().second;
    for (auto &[Args, First] : Failed)
      if (Best.Result.failed())
        trimUntilCured(*Args, std::move(First), Best);
    return Best;
  }

  /// Goes on from the parse \p Last, and keeps the one with the fewest errors.
  void trimUntilCured(const std::vector<std::string> &Args, Parse Last,
                      Parse &Best) const {
    Trims Trimmed;
    std::map<std::string, std::string> PassedOver;
    while (!Last.Cures.empty()) {
      for (auto [Pragma, How] : Last.Cures)
        Trimmed[Pragma] = How;
      PassedOver.merge(Last.CuredErrors);
      Last = In.runChecks(J, Args, Setup, Trimmed);
      if (Last.ErrorCount < Best.ErrorCount)
        Best = Last;
    }
    if (!Best.Result.failed())
      Best.Result.Remarks += join(make_second_range(PassedOver), "");
  }

  /// Parses with OpenMP and \p Args, under the first version that will do.
  Parse parseOpenMP(std::vector<std::string> Args) const {
    Args.emplace_back("-fopenmp");
    // Like -U_OPENACC below: take the `#if` branches that the build takes.
    if (Setup.Flags.OpenACC && !Setup.Flags.OpenMP)
      Args.insert(Args.end(), {"-U_OPENMP", "-DROWMAP_BOTH_MODELS"});
    SmallVector<unsigned> Versions = {51, 52, 60};
    if (Setup.Flags.OpenMPVersion)
      Versions = {Setup.Flags.OpenMPVersion};
    std::vector<std::vector<std::string>> Choices;
    for (unsigned Version : Versions)
      Choices.emplace_back(Args).push_back("-fopenmp-version=" +
                                           utostr(Version));
    return parse(Choices);
  }

  std::vector<std::string> openACCArgs() const {
    if (Setup.Flags.OpenMP && !Setup.Flags.OpenACC)
      return {"-fopenacc", "-U_OPENACC", "-DROWMAP_BOTH_MODELS"};
    return {"-fopenacc"};
  }
};

Analysis analyzeEachModel(const Parser &P) {
  Parse Both = P.parseOpenMP(P.openACCArgs());
  if (!Both.Result.failed() || !Both.MentionsOpenACC)
    return std::move(Both.Result);

  Parse WithOpenMP = P.parseOpenMP({}), WithOpenACC = P.parse(P.openACCArgs());
  Analysis &OpenMP = WithOpenMP.Result, &OpenACC = WithOpenACC.Result;
  if (!OpenMP.failed() && !OpenACC.failed()) {
    combine(OpenMP, std::move(OpenACC));
    return std::move(OpenMP);
  }
  const ClangFlags &Flags = P.Setup.Flags;
  if (!OpenMP.failed() && Flags.OpenMP && !Flags.OpenACC)
    return withoutModel(std::move(OpenMP), "OpenACC", OpenACC, P.J);
  if (!OpenACC.failed() && Flags.OpenACC && !Flags.OpenMP)
    return withoutModel(std::move(OpenACC), "OpenMP", OpenMP, P.J);
  // Code of the model that is off may add errors, which would hide the real
  // one.
  if (OpenMP.failed() && OpenACC.failed())
    return WithOpenACC.ErrorCount < WithOpenMP.ErrorCount ? OpenACC : OpenMP;
  return OpenMP.failed() ? OpenMP : OpenACC;
}

/// Parses again if the launches of a CUDA file that \p Failed have blanks in
/// their chevrons. If it still fails, says when a toolkit may be what it lacks.
Analysis retryCuda(const Parser &P, Analysis Failed) {
  Overlay Joined = P.Files;
  FileTexts AsWritten;
  for (const std::string &Path : Failed.Files) {
    std::string Text;
    if (auto Edited = P.Files.Edited.find(Path); Edited != P.Files.Edited.end())
      Text = Edited->second;
    else if (auto Read = MemoryBuffer::getFile(Path))
      Text = (*Read)->getBuffer();
    if (std::string ForClang = withJoinedChevrons(Text); ForClang != Text) {
      Joined.Edited[Path] = std::move(ForClang);
      AsWritten[Path] = std::move(Text);
    }
  }
  // A workspace has one text for each file, so this one isn't linked.
  Workspace Apart(P.J, Joined);
  Analysis Result = AsWritten.empty()
                        ? std::move(Failed)
                        : analyzeEachModel({P.J, P.Setup, Joined, Apart});
  for (const auto &[Path, Text] : AsWritten)
    if (Result.Texts.contains(Path))
      Result.Texts[Path] = Text;
  if (Result.failed())
    Result.Errors += toolkitAdvice(P.J, P.Setup.Flags.Args);
  return Result;
}

/// Whether a file that \p Read has read includes HIP's runtime.
bool includesHip(const Analysis &Read) {
  return any_of(Read.Files, [](StringRef Path) {
    return any_of(
        scanText(textOrEmpty(Path)).Includes,
        [](const FileScan::Include &Header) {
          return StringRef(Header.Name).starts_with("hip/hip_runtime");
        });
  });
}

} // namespace

Analysis analyzeWithClang(const Job &J, const Settings &S, const Overlay &Files,
                          Workspace &In) {
  Expected<ClangSetup> Setup = prepareClang(J, S);
  if (!Setup)
    return Analysis::failure(toString(Setup.takeError()));
  Analysis Result = analyzeEachModel({J, *Setup, Files, In});
  // The name of a file doesn't tell HIP from C++ or CUDA.
  if (Result.failed() && languageFlag(Setup->Flags.Args).empty() &&
      includesHip(Result)) {
    ClangSetup AsHip = *Setup;
    append_values(AsHip.Flags.Args, "-D__HIP_PLATFORM_AMD__", "-x",
                  J.File.ends_with(".c") ? "c" : "hip");
    if (Analysis Again = analyzeEachModel({J, AsHip, Files, In});
        !Again.failed())
      return Again;
  }
  if (Result.failed() && isCuda(J, Setup->Flags.Args))
    return retryCuda({J, *Setup, Files, In}, std::move(Result));
  if (!Result.failed() || !J.File.ends_with(".h"))
    return Result;
  // The name of a header doesn't tell C from C++.
  Setup->Flags.Args.insert(Setup->Flags.Args.begin(), "-xc++-header");
  Analysis AsCxx = analyzeEachModel({J, *Setup, Files, In});
  return AsCxx.failed() ? Result : AsCxx;
}

} // namespace rowmap::cli
