//===- Scanner.h - Reads a project's sources without a parse ----*- C++ -*-===//
//
// Scans each source and header once, and follows every #include, whatever the
// #if around it. All that it says errs towards there being offload code.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_SCANNER_H
#define ROWMAP_PROJECT_SCANNER_H

#include "rules/core/Paths.h"
#include "tool/project/FileScan.h"
#include "tool/project/Settings.h"
#include "llvm/ADT/StringMap.h"
#include <mutex>

namespace rowmap::cli {

struct SearchDir {
  std::string Path;
  bool IsSystem = false;
  /// Whether it is the compiler's own, whose headers offload nothing.
  bool IsStandard = false;
};

/// How to find and read the files that a source includes.
struct IncludeSearch {
  std::vector<SearchDir> Dirs;
  bool IsFortran = false;
  /// Gives the absolute path by which a file is known.
  std::string (*NameOf)(llvm::StringRef Path) = [](llvm::StringRef Path) {
    return absolutePath(Path);
  };
};

/// Some files, and all that they may include.
struct IncludeClosure {
  /// The scan of each, but for system headers.
  std::map<std::string, const FileScan *> Files;
  /// Has the signs of all of them together.
  FileScan Whole;
};

struct JobScan {
  /// False only if no check can find anything.
  bool NeedsParse = true;
  /// Whether the job's settings are sound, and all files that were found are
  /// free of offload code.
  bool IsHostOnly = false;
  /// For C and C++, the real paths of the files that the job may read, but for
  /// system headers.
  std::set<std::string> Files;
  /// Their outlines, which the Scanner owns. Null if the job can't be scanned.
  const Outline *Own = nullptr;
  std::vector<const Outline *> Headers;
  bool IsCxx = false;
  /// Equal for two jobs that read the same files under the same flags.
  size_t Meaning = 0;
};

/// Remembers the scan of each file, but not its text. Safe on several threads.
class Scanner {
public:
  explicit Scanner(bool MakesOutlines = false) : MakesOutlines(MakesOutlines) {}

  JobScan scan(const Job &J, const Settings &S);

  /// Scans \p Files and what they include. A relative name among them is looked
  /// for in \p Directory first, as that of `-include` is.
  IncludeClosure follow(llvm::ArrayRef<std::string> Files,
                        llvm::StringRef Directory, const IncludeSearch &How);

  /// Null if \p Path is no readable file.
  const FileScan *scanFile(const std::string &Path, bool IsFortran);

  /// Whether the text of \p Path itself has offload code, in any language.
  bool mentionsOffload(const std::string &Path);

private:
  bool MakesOutlines;
  std::mutex Lock;
  llvm::StringMap<FileScan> KnownAsC, KnownAsFortran;
};

} // namespace rowmap::cli

#endif
