//===- Verdict.h - Decides and tells whether a fix works --------*- C++ -*-===//

#ifndef ROWMAP_VERIFY_RUN_VERDICT_H
#define ROWMAP_VERIFY_RUN_VERDICT_H

#include "tool/verify/run/Trial.h"

namespace rowmap::verify {

/// The values are the exit statuses.
enum class Verdict { Verified = 0, NotVerified = 1, CouldNotTell = 2 };

/// A failure outweighs a doubt, and a doubt a success.
Verdict worse(Verdict A, Verdict B);

struct Judgement {
  Verdict Result = Verdict::Verified;
  /// A sentence about the program or programs that decided it.
  std::string Reason;
  /// What else the user should know, a sentence each.
  Strings Notes;
};

/// Judges each rewritten program, or the original if nothing was rewritten.
Judgement judge(const Trial &T);

/// What went wrong with \p O, to follow its name and a colon; empty if nothing.
std::string failureOf(const Outcome &O);

enum class Format { Text, Json };

/// Judges \p T and prints it to standard output: as a table, or as one line of
/// JSON with the same facts.
Verdict conclude(const Trial &T, Format As);

/// Prints \p E to standard error. An error leaves the question open.
Verdict giveUp(llvm::Error E);

} // namespace rowmap::verify

#endif
