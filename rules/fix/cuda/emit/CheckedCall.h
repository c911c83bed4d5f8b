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

namespace rowmap {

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

/// \p Text as it can stand in a format string.
std::string inFormat(llvm::StringRef Text);

/// A call, and what its statement does with the status.
class CheckedCall {
public:
  /// Refuses a call that a macro makes, or that is deep in an expression.
  static llvm::Expected<CheckedCall> of(const clang::CallExpr &Call,
                                        const UseIndex &Index);

  const Statement &statement() const { return Place; }

  /// Puts one other call in its place.
  Fix substitute(std::string Text) const {
    return {{{Range.getBegin(), Range.getEnd(), std::move(Text)}}};
  }
  /// Puts \p New in place of the call.
  Fix replace(const Sequence &New) const;
  /// Puts \p New before the call, or after it.
  Fix precede(Sequence New) const;
  Fix follow(Sequence New) const;
  /// Puts \p New before \p Other, with this call's check macro if it has one.
  Fix addBefore(const Statement &Other, const Sequence &New) const;

private:
  enum class Check { None, Wrapper, Assignment, Test };

  CheckedCall(const clang::CallExpr &Call, Statement Place,
              const UseIndex &Index)
      : Call(&Call), Place(std::move(Place)), Index(&Index) {}
  llvm::Error classify();
  Code wrapped(const Sequence &New) const;

  const clang::CallExpr *Call;
  Statement Place;
  const UseIndex *Index;
  Check Style = Check::None;
  clang::CharSourceRange Range;
  /// The statement's text before and after the call.
  std::string Prefix, Suffix;
  /// The variable that an Assignment sets.
  std::string Status;
};

/// Puts \p New in place of \p Old, and prints its errors.
Fix replaceReported(const Statement &Old, const Sequence &New,
                    const UseIndex &Index);

/// Puts \p Before before \p Old and \p After after it, and prints its errors.
Fix surroundReported(const Statement &Old, const Code &Before,
                     const Sequence &After, const UseIndex &Index);

} // namespace rowmap

#endif
