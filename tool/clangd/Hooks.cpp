//===- Hooks.cpp - Turns the checks on inside clangd ----------------------===//
//
// clangd has no interface for defaults. The linker's --wrap sends three of its
// calls here instead, so that the checks work with no configuration.
//
//===----------------------------------------------------------------------===//

#include "tool/clangd/Workspace.h"
#include "tool/project/Cuda.h"
#include "tool/project/Flags.h"
#include "tool/project/TidyOptions.h"
#include "tool/support/Files.h"
#include "tool/support/LlvmPaths.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using clang::tidy::ClangTidyOptions;

namespace rowmap::clangd {

using IsFastCheck = std::optional<bool>(StringRef);
using OptionsProvider = function_ref<void(ClangTidyOptions &, StringRef)>;
using TidyOptions = ClangTidyOptions(OptionsProvider, StringRef);
using CreateInvocation = decltype(clang::createInvocation);

IsFastCheck realIsFastCheck asm("__real_" ROWMAP_IS_FAST_CHECK);
IsFastCheck isFastCheck asm("__wrap_" ROWMAP_IS_FAST_CHECK);
TidyOptions realTidyOptions asm("__real_" ROWMAP_TIDY_OPTIONS);
TidyOptions tidyOptions asm("__wrap_" ROWMAP_TIDY_OPTIONS);
CreateInvocation realCreateInvocation asm("__real_" ROWMAP_CREATE_INVOCATION);
CreateInvocation createInvocation asm("__wrap_" ROWMAP_CREATE_INVOCATION);

/// clangd runs only the checks that it knows to be fast.
std::optional<bool> isFastCheck(StringRef Check) {
  return Check.starts_with("rowmap-") ? true : realIsFastCheck(Check);
}

ClangTidyOptions tidyOptions(OptionsProvider Provider, StringRef File) {
  ClangTidyOptions Options = realTidyOptions(Provider, File);
  std::string Configured = Options.Checks.value_or("");
  Options.Checks =
      Configured + "," + join(cli::selectChecks(Configured, ""), ",");
  Options.CheckOptions["rowmap.SuppliesHeader"] = "true";
  std::string &Header = Options.CheckOptions["rowmap.HeaderPath"].Value;
  Header = placeHeader(File, Header);
  return Options;
}

/// Whether to keep a flag that translation drops: the editor shows warnings,
/// which the command doesn't.
static bool isForEditor(StringRef Flag) {
  return Flag.starts_with("-resource-dir=") || Flag.starts_with("-pedantic") ||
         Flag == "-w" || (Flag.starts_with("-W") && !Flag.contains(','));
}

/// Whether the saved text of \p File has a spelling that is new in OpenMP 5.2.
/// That version can't be the default, since it rejects older ones.
static bool needsOpenMP52(StringRef File) {
  static const Regex NewSpelling(
      "map *\\([^()]*iterator *\\(|target +enter *\\(");
  std::string Text = textOrEmpty(File);
  return StringRef(Text).contains("omp") && NewSpelling.match(Text);
}

/// The compiler and the flags for \p J. The command of an offload project is
/// translated; any other stays as it is, and gains both models.
static std::vector<std::string> editorCommand(const cli::Job &J) {
  std::optional<cli::ClangFlags> Flags =
      expectedToOptional(cli::translateCommand(J));
  std::vector<std::string> Command = J.Command;
  if (!Flags)
    return Command;
  std::string Fallback = installedPath(ROWMAP_FALLBACK_DIR);
  bool NamesModel = Flags->OpenMP || Flags->OpenACC;
  if (NamesModel || Flags->IsForeign || cli::isCuda(J, Flags->Args)) {
    Command.resize(1);
    append_range(Command, cli::withCudaFlags(J, Flags->Args, Fallback));
    copy_if(J.Command, std::back_inserter(Command), isForEditor);
    Command.insert(Command.end(),
                   {"-Wno-unknown-warning-option", "-Wno-unknown-cuda-version",
                    "-Wno-unused-command-line-argument"});
  }
  if (Flags->OpenMP || !NamesModel)
    Command.emplace_back("-fopenmp");
  if (Flags->OpenMPVersion)
    Command.push_back("-fopenmp-version=" + utostr(Flags->OpenMPVersion));
  else if (needsOpenMP52(J.File))
    Command.emplace_back("-fopenmp-version=52");
  if (Flags->OpenACC || !NamesModel)
    Command.emplace_back("-fopenacc");
  for (const std::string &Folder : unsearchedSystemHeaders())
    Command.push_back("-idirafter" + Folder);
  Command.push_back("-idirafter" + Fallback);
  return Command;
}

std::unique_ptr<clang::CompilerInvocation>
createInvocation(ArrayRef<const char *> Args,
                 clang::CreateInvocationOptions Options) {
  // clangd ends each command with `-- FILE`.
  if (Args.size() < 3 || StringRef(Args[Args.size() - 2]) != "--" ||
      !Options.VFS)
    return realCreateInvocation(Args, std::move(Options));
  ErrorOr<std::string> Directory = Options.VFS->getCurrentWorkingDirectory();
  cli::Job J{Args.back(), Directory ? *Directory : "", {}};
  J.Command.assign(Args.begin(), Args.end() - 2);
  noteCommand(J);

  std::vector<std::string> Command = editorCommand(J);
  SmallVector<const char *> NewArgs = cli::cStrings(Command);
  append_range(NewArgs, Args.take_back(2));
  return realCreateInvocation(NewArgs, std::move(Options));
}

} // namespace rowmap::clangd
