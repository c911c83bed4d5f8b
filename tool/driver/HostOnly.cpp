//===- HostOnly.cpp - Files that rowmap need not understand ---------------===//

#include "tool/driver/HostOnly.h"
#include "rules/core/Paths.h"
#include "tool/project/Scanner.h"
#include "tool/project/TidyOptions.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace rowmap::cli {

static bool hasFortranOffload(StringRef Text) {
  return Text.contains_insensitive("$acc") ||
         (Text.contains_insensitive("$omp") &&
          Text.contains_insensitive("target"));
}

bool mentionsOffload(StringRef File) {
  auto Text = MemoryBuffer::getFile(File);
  return Text && (hasFortranOffload((*Text)->getBuffer()) ||
                  scanText((*Text)->getBuffer()).mayOffload());
}

/// False also if the job fails for another cause than its code.
static bool isHostOnly(const Job &J, const Settings &S, Prescan &Scanner) {
  if (languageOf(J) == Language::CFamily)
    return Scanner.scan(J).IsHostOnly;
  return sys::fs::is_regular_file(J.File) && !mentionsOffload(J.File) &&
         expectedToOptional(tidyOptions(J.File, S));
}

void passOverHostOnly(Report &R, ArrayRef<Job> Jobs, const Settings &S) {
  Prescan Scanner(S);
  for (const auto &[Index, Errors] : std::exchange(R.Errors, {})) {
    if (!isHostOnly(Jobs[Index], S, Scanner)) {
      R.Errors[Index] = Errors;
      continue;
    }
    R.Remarks[Index] = "rowmap: note: passed over '" +
                       displayPath(Jobs[Index].File) +
                       "', which doesn't parse and shows no offload code\n";
    ++R.Skipped;
  }
}

} // namespace rowmap::cli
