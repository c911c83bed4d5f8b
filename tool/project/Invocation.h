//===- Invocation.h - Sets Clang up for one file ----------------*- C++ -*-===//
//
// Turns translated flags into a syntax-only invocation, over a file system
// that holds the fallback headers.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_INVOCATION_H
#define ROWMAP_PROJECT_INVOCATION_H

#include "clang-tidy/ClangTidyOptions.h"
#include "tool/project/Flags.h"
#include "tool/project/Settings.h"
#include "clang/Frontend/CompilerInvocation.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace rowmap::cli {

/// All that a job's files say about how to parse and check it.
struct ClangSetup {
  clang::tidy::ClangTidyOptions Options;
  /// With the `ExtraArgs` of \c Options.
  ClangFlags Flags;
};

llvm::Expected<ClangSetup> prepareClang(const Job &J, const Settings &S);

/// The disk as seen from the job's directory, with the fallback headers and
/// \p Files on top.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
makeFileSystem(const Job &J, const Overlay &Files);

/// An invocation that parses the job's file with \p Args and no warnings.
/// Flags that this Clang doesn't support are passed over.
llvm::Expected<std::unique_ptr<clang::CompilerInvocation>>
makeInvocation(const Job &J, llvm::ArrayRef<std::string> Args,
               llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> FS);

} // namespace rowmap::cli

#endif
