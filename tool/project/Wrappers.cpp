//===- Wrappers.cpp - What a compiler wrapper hides -----------------------===//

#include "tool/project/Wrappers.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"
#include <mutex>

using namespace llvm;

namespace rowmap::cli {

/// The flag that makes the wrapper \p Name print its flags, or else nothing.
static StringRef queryFlag(StringRef Name) {
  static const Regex Mpi("^mpi(i?cc|i?cx|CC|c\\+\\+|cxx|icp[cx]|g(cc|xx)|f77|"
                         "f90|f08|i?fort|ifx)([._-]|$)");
  if (Mpi.match(Name))
    return "-show";
  if (is_contained({"cc", "CC", "ftn"}, Name) &&
      sys::Process::GetEnv("CRAYPE_VERSION"))
    return "--cray-print-opts=cflags";
  return "";
}

namespace {
enum class Stream { Output, Errors };
} // namespace

/// What \p Command prints on \p From, or nothing if it fails.
static std::string printedBy(ArrayRef<StringRef> Command, Stream From) {
  SmallString<128> File;
  if (sys::fs::createTemporaryFile("rowmap-wrapper", "txt", File))
    return "";
  FileRemover Remover(File);
  auto Target = [&](Stream S) { return S == From ? File.str() : StringRef(); };
  if (sys::ExecuteAndWait(
          Command.front(), Command, std::nullopt,
          {StringRef(), Target(Stream::Output), Target(Stream::Errors)},
          /*SecondsToWait=*/20) != 0)
    return "";
  return textOrEmpty(File);
}

static std::vector<std::string> ask(StringRef Program, StringRef Flag) {
  BumpPtrAllocator Arena;
  StringSaver Saver(Arena);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(printedBy({Program, Flag}, Stream::Output), Saver,
                             Words);
  // MPI's headers are not the project's to edit.
  std::vector<std::string> Flags;
  for (StringRef Word : Words)
    Flags.push_back(Word.consume_front("-I") ? "-isystem" + Word.str()
                                             : Word.str());
  return Flags;
}

std::vector<std::string> wrapperFlags(StringRef Compiler, StringRef Directory) {
  StringRef Name = sys::path::filename(Compiler);
  StringRef Flag = queryFlag(Name);
  if (Flag.empty())
    return {};
  // A database comes with a checkout, so the path in it is never run. Only a
  // wrapper on the user's PATH is.
  ErrorOr<std::string> Program = sys::findProgramByName(Name);
  if (Compiler != Name) {
    std::string Named = absolutePath(Compiler, Directory);
    std::string Headers = realPath("../include", sys::path::parent_path(Named));
    if (!(Program && sys::fs::equivalent(Named, *Program)) &&
        sys::fs::exists(joinPath(Headers, "mpi.h")))
      return {"-isystem" + Headers};
  }
  if (!Program)
    return {};

  static std::mutex Lock;
  static StringMap<std::vector<std::string>> Answers;
  std::scoped_lock Guard(Lock);
  auto [Answer, IsNew] = Answers.try_emplace(*Program);
  if (IsNew)
    Answer->second = ask(*Program, Flag);
  return Answer->second;
}

std::string toolkitAround(StringRef Nvcc) {
  return sys::path::parent_path(sys::path::parent_path(realPath(Nvcc))).str();
}

std::string toolkitOf(StringRef Nvcc) {
  std::string Around = toolkitAround(Nvcc);
  if (sys::fs::exists(joinPath(Around, "include/cuda_runtime.h")))
    return Around;
  std::string Steps = printedBy(
      {Nvcc, "--dryrun", "-E", "-x", "cu", "/dev/null"}, Stream::Errors);
  StringRef Bin = StringRef(Steps).split("#$ _HERE_=").second.split('\n').first;
  return Bin.empty() ? Around : toolkitAround(joinPath(Bin, "nvcc"));
}

} // namespace rowmap::cli
