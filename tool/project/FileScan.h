//===- FileScan.h - What the text of one file shows -------------*- C++ -*-===//
//
// Most files of a project have no offload code, and reading a file's tokens
// costs far less than parsing it. All branches of each `#if` count.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_FILESCAN_H
#define ROWMAP_PROJECT_FILESCAN_H

#include "tool/project/Outline.h"
#include <string>

namespace rowmap::cli {

struct FileScan {
  enum Sign : unsigned {
    // Words from which macros may put a directive together.
    OmpWord = 1 << 0,
    TargetWord = 1 << 1,
    AccWord = 1 << 2,
    PragmaOperator = 1 << 3,

    TargetDirective = 1 << 4,
    AccDirective = 1 << 5, ///< In Fortran, `use openacc` too.
    RequiresUnifiedMemory = 1 << 6,
    TestsOpenACC = 1 << 7, ///< The macro `_OPENACC`.
    DeviceCode = 1 << 8,   ///< A CUDA kernel, or a routine of a runtime.
    Doubt = 1 << 9,        ///< An unknown #include, or signs of a syntax error.
    DeclaresForDevice = 1 << 10, ///< `declare target` or `acc declare`.
  };
  struct Include {
    std::string Name;
    bool IsQuoted = false;
    bool IsConditional = false;
  };

  unsigned Signs = 0;
  /// The signs in macro definitions: all that counts in a system header.
  unsigned MacroSigns = 0;
  std::vector<Include> Includes;
  /// Empty unless a Scanner was asked for it.
  Outline Entities;

  /// Whether any of the signs in \p Wanted is there.
  bool has(unsigned Wanted) const { return (Signs & Wanted) != 0; }
  bool mayOffload() const;
};

FileScan scanTokens(const RawTokens &Tokens);

/// Whether \p Tokens have a directive or a routine that offloads.
bool mayOffload(llvm::ArrayRef<llvm::StringRef> Tokens);

/// These scan C or C++, and Fortran. A null character must follow \p Code.
FileScan scanText(llvm::StringRef Code);
FileScan scanFortran(llvm::StringRef Code);

} // namespace rowmap::cli

#endif
