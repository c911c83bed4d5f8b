//===- Variables.h - Where variables are seen and changed -------*- C++ -*-===//
//
// Answers, from positions in the text, whether an expression can be written a
// second time somewhere else and still have the same value.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_ANALYSIS_SCOPE_VARIABLES_H
#define ROWMAP_ANALYSIS_SCOPE_VARIABLES_H

#include "rules/model/Program.h"
#include "llvm/ADT/StringMap.h"
#include <map>

namespace rowmap {

/// A stretch of a function's text, with macros taken where they are expanded.
struct Span {
  clang::SourceLocation Begin, End;

  bool contains(clang::SourceLocation At) const {
    return !(At < Begin) && !(End < At);
  }
};

/// The text of \p Node, including the statement under a directive.
Span spanOf(const clang::Stmt &Node, const clang::SourceManager &Sources);

/// The variable or field that \p E names, or null.
const clang::ValueDecl *namedBy(const clang::Expr *E);

/// Whether \p E, which may be null, has a use of \p Variable in it.
bool refersTo(const clang::Expr *E, const clang::Decl &Variable);

/// Whether evaluating \p E twice is like evaluating it once.
bool isPure(const Operand &E);
bool hasPureBounds(const Item &Section);

/// The function that a lambda or a local class's method is written in, or null.
const clang::FunctionDecl *outerFunction(const clang::FunctionDecl &Function);

enum class Usage { Read, Write, Escape };

/// What \p User does with the variable that its operand \p Use names.
Usage usageOf(const clang::Expr &Use, const clang::Stmt *User);

/// The variables and fields that one function names.
class FunctionVariables {
public:
  FunctionVariables(const clang::FunctionDecl &Function, const Program &In);

  /// Whether the function has a variable of this name, or one that is in scope
  /// at \p At.
  bool declares(llvm::StringRef Name) const { return Locals.contains(Name); }
  const clang::NamedDecl *visible(llvm::StringRef Name,
                                  clang::SourceLocation At) const;

  /// Whether the function assigns to \p Variable within \p Where, or anywhere
  /// hands out a way to.
  bool mayChange(const clang::ValueDecl &Variable, Span Where) const;

  /// The first use of \p Variable within \p Where; invalid if there is none.
  clang::SourceLocation firstUse(const clang::ValueDecl &Variable,
                                 Span Where) const;

private:
  struct Local {
    const clang::NamedDecl *Declaration;
    Span Scope;
  };
  using Positions =
      llvm::DenseMap<const clang::Decl *, std::vector<clang::SourceLocation>>;

  /// By name, in source order.
  llvm::StringMap<std::vector<Local>> Locals;
  Positions Uses, Writes;
  llvm::DenseSet<const clang::Decl *> Escaped;
};

class Variables {
public:
  explicit Variables(const Program &In) : In(In) {}

  const FunctionVariables &of(const clang::FunctionDecl &Function);

  /// Whether \p E is just a local variable that keeps its value through \p D
  /// and the statement under it.
  bool isSteadyLocal(const Operand &E, const Directive &D);

  /// The local variables in the bounds of \p Levels that no statement names.
  std::vector<std::string>
  usedOnlyInClauses(llvm::ArrayRef<Dimension> Levels,
                    const clang::FunctionDecl &Function);

  /// Reserves \p Name for a variable that the fix at \p Fix adds to \p
  /// Function. Returns false if another fix in that function, or in a lambda of
  /// it, has reserved it.
  bool reserve(llvm::StringRef Name, const clang::FunctionDecl &Function,
               clang::SourceLocation Fix);

private:
  const Program &In;
  /// By the place of the outermost function, which instantiations share.
  llvm::DenseMap<clang::SourceLocation, llvm::StringMap<clang::SourceLocation>>
      Reserved;
  std::map<const clang::FunctionDecl *, FunctionVariables> Functions;
};

} // namespace rowmap

#endif
