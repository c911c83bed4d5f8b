//===- Fix.h - Edits, and the reasons for making none -----------*- C++ -*-===//

#ifndef ROWMAP_EDIT_FIX_H
#define ROWMAP_EDIT_FIX_H

#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace clang {
class Expr;
} // namespace clang

namespace rowmap {

struct Note {
  clang::SourceLocation Location;
  std::string Message;
};

/// Replaces the characters from Begin up to End, two locations in one file.
struct Edit {
  clang::SourceLocation Begin, End;
  std::string Text;
  /// Of several insertions at one place, the lowest comes first.
  int Order = 0;

  bool operator==(const Edit &) const = default;
};

/// A header that a fix needs, unless the file includes it already.
struct Include {
  /// A location in the code that needs it.
  clang::SourceLocation User;
  /// With its quotes or angle brackets.
  std::string Header;
  /// A macro that must be defined for the header to exist, or empty.
  std::string Guard;
  /// A macro that the fix needs too, or empty, and the lines that define it.
  std::string Macro;
  std::vector<std::string> Definition;
};

struct Fix {
  std::vector<Edit> Edits;
  std::vector<Include> Includes;
  /// What the user should know about the result.
  std::vector<Note> Notes;
  /// Arguments that the edits remove, whose variables may then be unused.
  std::vector<const clang::Expr *> Dropped;

  void append(Fix Other) {
    llvm::move(Other.Edits, std::back_inserter(Edits));
    llvm::move(Other.Includes, std::back_inserter(Includes));
    llvm::move(Other.Notes, std::back_inserter(Notes));
    llvm::append_range(Dropped, Other.Dropped);
  }
};

/// Why there is no right edit, and what the user can do by hand.
class Refusal : public llvm::ErrorInfo<Refusal> {
public:
  static inline char ID = 0;

  Refusal(clang::SourceLocation Location, std::string Reason,
          std::string Remedy)
      : Location(Location), Reason(std::move(Reason)),
        Remedy(std::move(Remedy)) {}

  void log(llvm::raw_ostream &Out) const override { Out << Reason; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  clang::SourceLocation Location;
  std::string Reason, Remedy;
};

inline llvm::Error refuse(clang::SourceLocation Location,
                          const llvm::Twine &Reason,
                          const llvm::Twine &Remedy) {
  return llvm::make_error<Refusal>(Location, Reason.str(), Remedy.str());
}

} // namespace rowmap

#endif
