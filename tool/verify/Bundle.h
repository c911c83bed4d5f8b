//===- Bundle.h - Packs programs to run on another machine ------*- C++ -*-===//
//
// A bundle is a folder, or an archive of one:
//
//   run              the runner
//   lib/             the probes, and a folder of libraries for each compiler
//   programs/NAME/   an entry: a plan and its programs
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_VERIFY_BUNDLE_H
#define ROWMAP_VERIFY_BUNDLE_H

#include "tool/verify/run/Plan.h"

namespace rowmap::verify {

struct BundleEntry {
  std::string Name;
  Plan Contents;
  /// Where its programs were built.
  std::string Folder;
  /// The compiler's path; it knows where its runtime's plugins are.
  std::string Compiler;
  /// Whether the serial build is there, beside the plan's programs.
  bool HasSerial = false;
};

/// Fails if a bundle at \p Destination could replace one of \p Inputs, or
/// anything else but an earlier bundle.
llvm::Error checkDestination(llvm::StringRef Destination,
                             const Strings &Inputs);

/// If \p Destination is a folder or ends in '/', adds \p Entry to the bundle
/// there, in place of one of the same name; several processes may do so at
/// once. Otherwise writes an archive, compressed as its suffix says.
/// Returns the shell command that runs the bundle.
llvm::Expected<std::string> writeBundle(BundleEntry Entry,

                                        llvm::StringRef Destination);

} // namespace rowmap::verify

#endif
