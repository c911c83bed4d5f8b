//===- CheckedCall.h - CUDA calls that hide no error ------------*- C++ -*-===//
//
// A fix puts several CUDA calls where there was one. Their errors go where that
// call's went: to its check macro, its status variable or its `if`. Where it
// was ignored, they are printed, and the program goes on as it did.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FIX_CUDA_EMIT_CHECKEDCALL_H
#define ROWMAP_FIX_CUDA_EMIT_CHECKEDCALL_H

#include "rules/edit/Statement.h"

namespace rowmap::cuda {

/// A statement of generated code, without its semicolon.
struct Step {
  enum Kind {
    Call,    ///< Yields a `cudaError_t`; skipped after an error.
    Cleanup, ///< The same, but made after an error too.
    Plain,   ///< Yields no status; skipped after an error.
    Stop,    ///< Ends the program, with Text as its message.
  };
  Kind What = Call;
  std::string Text;
  struct Loop {
    std::string First, While, Next;
  };
  /// The loops that repeat it, the outermost first.
  llvm::SmallVector<Loop, 1> Loops;
  /// The condition for running it in a round of those loops, if there is one.
  std::string If;
};

struct Sequence {
  /// Names the work in an error message, e.g. "copying a".
  std::string Work;
  std::string Comment;
  /// Of variables that the steps need, each with its semicolon.
  std::vector<std::string> Declarations;
  std::vector<Step> Steps;
  /// Whether the first step needs the declarations too.
  bool DeclaresFirst = false;
  /// The standard headers that the steps need, in their angle brackets.
  std::vector<std::string> Headers;
};

/// \p Text, which has CUDA's names and none of the user's, as code at \p Place
/// must spell it.
std::string spelledAt(const Statement &Place, llvm::StringRef Text);

/// A call of \p Routine, by CUDA's name for it, as it is spelled at \p Place.
std::string runtimeCall(const Statement &Place, llvm::StringRef Routine,
                        llvm::ArrayRef<llvm::StringRef> Arguments = {});

/// Waits until the device has finished all its work.
Sequence waitForDevice(const Statement &Place);

/// \p Text as it can stand in a format string.
std::string inFormat(llvm::StringRef Text);

/// A call, and what its statement does with the status.
struct CheckedCall {
  enum Check {
    Ignored,    ///< `cudaFree(p);`
    Wrapper,    ///< `CHECK(cudaFree(p));`
    Assignment, ///< `status = cudaFree(p);`
    Test,       ///< `if (cudaFree(p) != cudaSuccess)`, or a `return`.
  };

  Statement Place;
  clang::CharSourceRange Range;
  /// The call's text, and the statement's before and after it.
  std::string Text, Prefix, Suffix;
  Check Style = Test;
  /// The variable that an Assignment sets, or a new one for a Test.
  std::string Status;
  /// Whether a jump may pass that new variable, so that it can't have an
  /// initializer.
  bool MayBeJumpedOver = false;

  /// Puts \p New in place of the call.
  Fix replace(const Sequence &New) const;
  /// Puts \p New before the call, or after it.
  Fix precede(Sequence New) const;
  Fix follow(Sequence New) const;
  /// Puts \p New before \p Other, with this call's check macro if it has one.
  Fix addBefore(const Statement &Other, const Sequence &New) const;
};

/// Puts \p New in place of \p Old, and prints its errors.
Fix replaceReported(const Statement &Old, const Sequence &New);

/// Puts \p Before before \p Old and \p After after it, and prints its errors.
Fix surroundReported(const Statement &Old, const Code &Before,
                     const Sequence &After);

} // namespace rowmap::cuda

#endif
