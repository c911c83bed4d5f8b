//===- Outputs.h - Which files an output may replace ------------*- C++ -*-===//
//
// A slip such as `--export-fixes *.c` names a source as the output. So an
// output never replaces an input, by whichever link or name, and the text of
// another file is given up only if it is an earlier output.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_OUTPUT_OUTPUTS_H
#define ROWMAP_OUTPUT_OUTPUTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace rowmap::cli {

/// Fails if \p Path, which \p Option names, is one of \p Inputs. Also fails if
/// it is a file with any content, unless \p IsEarlier finds it to be \p Kind.
/// That function gets the file's real path.
llvm::Error
checkOutput(llvm::StringRef Option, llvm::StringRef Path,
            llvm::ArrayRef<std::string> Inputs, llvm::StringRef Kind,
            llvm::function_ref<bool(const std::string &)> IsEarlier);

/// Fails unless \p Path may get \p Fixed, the fixed copy of the text \p
/// Original.
llvm::Error checkCopyOutput(llvm::StringRef Path,
                            llvm::ArrayRef<std::string> Inputs,
                            llvm::StringRef Original, llvm::StringRef Fixed);

/// Writes \p Text, the fixed copy of the file \p Source, to \p Path. A copy
/// looks like any other source, so it gets a checksum in an extended attribute.
/// A file there without the right checksum is first saved as PATH.~N~.
llvm::Error writeFixedCopy(llvm::StringRef Path, llvm::StringRef Source,
                           llvm::StringRef Text);

} // namespace rowmap::cli

#endif
