//===- Scanner.h - Tells which files need no parse --------------*- C++ -*-===//
//
// Most files of a project have no offload code. Reading the tokens of each
// source and header once costs far less than parsing every job. The scan
// follows every #include, whatever the #if around it, and errs towards parsing.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_SCANNER_H
#define ROWMAP_PROJECT_SCANNER_H

#include "tool/driver/Analysis.h"
#include "llvm/ADT/StringMap.h"
#include <mutex>

namespace rowmap::cli {

/// What the tokens of one file show.
struct FileScan {
  enum Sign : unsigned {
    Omp = 1,      ///< The word `omp`.
    Target = 2,   ///< The word `target`.
    Acc = 4,      ///< The word `acc`.
    Pragma = 8,   ///< `_Pragma`, with which macros make directives.
    Offload = 16, ///< An OpenACC directive, or a runtime's function.
    Doubt = 32,   ///< An unknown #include, or signs of a syntax error.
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

  bool mayOffload() const;
};

/// \p Code must be followed by a null character.
FileScan scanText(llvm::StringRef Code);

/// Scans jobs, and remembers each file. Safe on several threads.
class Prescan {
public:
  struct Result {
    /// False only if no check can find anything.
    bool NeedsParse = true;
    /// Whether all files that were found are free of offload code.
    bool IsHostOnly = false;
    /// The real paths of the files that the job may read, but system headers.
    std::set<std::string> Files;
  };

  explicit Prescan(const Settings &S) : S(S) {}
  Result scan(const Job &J);

private:
  /// Null if \p Path is no readable file.
  const FileScan *scanFile(const std::string &Path);

  const Settings &S;
  std::mutex Lock;
  llvm::StringMap<FileScan> Known;
};

} // namespace rowmap::cli

#endif
