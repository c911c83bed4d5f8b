//===- Invocation.cpp - Sets Clang up for one file ------------------------===//

#include "tool/project/Invocation.h"
#include "rules/core/Paths.h"
#include "tool/project/Cuda.h"
#include "tool/project/TidyOptions.h"
#include "tool/support/LlvmPaths.h"
#include "clang/Basic/DiagnosticDriver.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace clang;

namespace rowmap::cli {
namespace {

/// Searched last, so that a real header of the same name wins.
constexpr char FallbackDir[] = "/rowmap-fallback";

constexpr std::pair<StringRef, StringRef> FallbackHeaders[] = {
#include "tool/project/FallbackHeaders.inc"
};

/// Keeps the driver's complaints about flags that can't be passed over.
struct DriverErrors : DiagnosticConsumer {
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error)
      return;
    SmallString<128> Text;
    Info.FormatDiagnostic(Text);
    Last = Text.str();
    if (Text.str().contains("'-std=") ||
        Info.getID() == diag::err_drv_unknown_language)
      Fatal = Last;
  }

  std::string Last, Fatal;
};

class EditedFile : public vfs::File {
public:
  EditedFile(vfs::Status Status, StringRef Text)
      : Status(std::move(Status)), Text(Text) {}

  ErrorOr<vfs::Status> status() override { return Status; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &Name, int64_t,
                                                   bool, bool) override {
    return MemoryBuffer::getMemBufferCopy(Text, Name);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status Status;
  StringRef Text;
};

/// The disk, with other text in some files under whichever name they are
/// opened. Clang's own remapping would give a file its real name, and so
/// search for its headers beside the target of a link.
class EditedDisk : public vfs::ProxyFileSystem {
public:
  explicit EditedDisk(const FileTexts &Edited)
      : ProxyFileSystem(vfs::createPhysicalFileSystem()) {
    for (const auto &[Path, Text] : Edited)
      if (sys::fs::UniqueID ID; !sys::fs::getUniqueID(Path, ID))
        Texts[ID] = Text;
  }

  ErrorOr<vfs::Status> status(const Twine &Path) override {
    ErrorOr<vfs::Status> Real = ProxyFileSystem::status(Path);
    if (!Real || !Texts.contains(Real->getUniqueID()))
      return Real;
    return vfs::Status::copyWithNewSize(*Real,
                                        Texts[Real->getUniqueID()].size());
  }

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    if (!Texts.empty())
      if (ErrorOr<vfs::Status> S = status(Path);
          S && Texts.contains(S->getUniqueID()))
        return std::make_unique<EditedFile>(*S, Texts[S->getUniqueID()]);
    return ProxyFileSystem::openFileForRead(Path);
  }

private:
  std::map<sys::fs::UniqueID, StringRef> Texts;
};

/// Falls back on the default processor if Clang doesn't know the one named.
void forgetUnknownProcessor(clang::TargetOptions &Target,
                            DiagnosticsEngine &Diags) {
  clang::TargetOptions Trial = Target;
  if (IntrusiveRefCntPtr<TargetInfo>(
          TargetInfo::CreateTargetInfo(Diags, Trial)))
    return;
  clang::TargetOptions Plain;
  Plain.Triple = Target.Triple;
  Target = Plain;
}

} // namespace

Expected<ClangSetup> prepareClang(const Job &J, const Settings &S) {
  Expected<tidy::ClangTidyOptions> Options = tidyOptions(J.File, S);
  if (!Options)
    return Options.takeError();
  Job Extended = J;
  if (Options->RemovedArgs)
    erase_if(Extended.Command, [&](const std::string &Arg) {
      return is_contained(*Options->RemovedArgs, Arg);
    });
  if (Options->ExtraArgsBefore)
    Extended.Command.insert(
        find_if(Extended.Command,
                [](StringRef Arg) { return Arg.starts_with("-"); }),
        Options->ExtraArgsBefore->begin(), Options->ExtraArgsBefore->end());
  if (Options->ExtraArgs)
    append_range(Extended.Command, *Options->ExtraArgs);
  Expected<ClangFlags> Flags = translateCommand(Extended);
  if (!Flags)
    return Flags.takeError();
  if (Flags->IsNvhpc) {
    Options->CheckOptions.try_emplace("rowmap.Compiler", "nvc");
    // OpenACC allows these sections, and nvc maps their rows.
    if (!namesCheck(J.File, S, "rowmap-acc-pointer-section"))
      *Options->Checks += ",-rowmap-acc-pointer-section";
  }
  return ClangSetup{std::move(*Options), std::move(*Flags)};
}

IntrusiveRefCntPtr<vfs::FileSystem> makeFileSystem(const Job &J,
                                                   const Overlay &Files) {
  auto Memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (const auto &[Name, Text] : FallbackHeaders)
    Memory->addFile(joinPath(FallbackDir, Name), 0,
                    MemoryBuffer::getMemBuffer(Text));
  for (const auto &[Path, Text] : Files.Created)
    Memory->addFile(Path, 0, MemoryBuffer::getMemBuffer(Text));
  auto FS = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      makeIntrusiveRefCnt<EditedDisk>(Files.Edited));
  FS->pushOverlay(Memory);
  // A build directory may be gone. Then only relative paths fail, by name.
  std::ignore = FS->setCurrentWorkingDirectory(J.Directory);
  return FS;
}

Expected<std::unique_ptr<CompilerInvocation>>
makeInvocation(const Job &J, ArrayRef<std::string> Args,
               IntrusiveRefCntPtr<vfs::FileSystem> FS) {
  std::string Clang = llvmTool("clang"), Resources = clangResourceDir();
  std::vector<const char *> Command = {Clang.c_str()};
  std::vector<std::string> All = withCudaFlags(J, Args, FallbackDir);
  for (const std::string &Folder : unsearchedSystemHeaders())
    All.push_back("-idirafter" + Folder);
  for (const std::string &Arg : All)
    Command.push_back(Arg.c_str());
  // -Wno-everything also lifts the errors that other compilers only warn of.
  Command.insert(Command.end(),
                 {"-fsyntax-only", "-Wno-everything", "-ferror-limit=0",
                  "-resource-dir", Resources.c_str(), "-idirafter", FallbackDir,
                  J.File.c_str()});

  DriverErrors Errors;
  DiagnosticOptions DiagOptions;
  CreateInvocationOptions Options;
  Options.Diags = makeIntrusiveRefCnt<DiagnosticsEngine>(
      DiagnosticIDs::create(), DiagOptions, &Errors, /*ShouldOwnClient=*/false);
  Options.VFS = std::move(FS);
  Options.RecoverOnError = true;
  std::unique_ptr<CompilerInvocation> Result =
      createInvocation(Command, Options);
  if (!Result || !Errors.Fatal.empty())
    return createStringError(Result ? Errors.Fatal : Errors.Last);

  forgetUnknownProcessor(Result->getTargetOpts(), *Options.Diags);
  // Files of several directories may be analysed together, so a header's name
  // must not depend on any.
  for (HeaderSearchOptions::Entry &Dir :
       Result->getHeaderSearchOpts().UserEntries)
    if (!Dir.Path.starts_with('=') && sys::path::is_relative(Dir.Path))
      Dir.Path = joinPath(J.Directory, Dir.Path);
  for (std::string &Name : Result->getPreprocessorOpts().Includes)
    if (sys::path::is_relative(Name) &&
        sys::fs::exists(joinPath(J.Directory, Name)))
      Name = joinPath(J.Directory, Name);
  Result->getFrontendOpts().DisableFree = false;
  // Keeps Clang from printing "2 errors generated" by itself.
  Result->getDiagnosticOpts().ShowCarets = false;
  return Result;
}

} // namespace rowmap::cli
