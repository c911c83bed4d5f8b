//===- Spelling.h - Types and casts in the file's language ------*- C++ -*-===//

#ifndef ROWMAP_EDIT_SPELLING_H
#define ROWMAP_EDIT_SPELLING_H

#include "rules/model/Program.h"

namespace rowmap {

class FunctionVariables;

/// What generated code may use of the language.
struct Language {
  /// Declarations must come first in a block.
  bool IsC89 = false;
  /// C++ that no C file can include.
  bool IsCxx = false, IsCxx11 = false;
};

/// Whether \p Function is a template, an instantiation, or local to either.
bool isInTemplate(const clang::FunctionDecl &Function);

/// A header that C may include gets the same text from C and from C++.
Language languageAt(const Directive &D);

/// How code at \p D declares a pointer to \p Element, which is reached from
/// \p Table: "double *" if that is right in every build and instantiation, else
/// "auto *", or else empty. \p Locals are those of the function of \p D.
std::string pointerType(clang::QualType Element, const clang::Expr &Table,
                        const Directive &D, const FunctionVariables &Locals);

/// "double *Name", from a result of pointerType(). If that is empty, the
/// pointer gets the type of \p Like.
std::string declarePointer(llvm::StringRef PointerType, llvm::StringRef Name,
                           llvm::StringRef Like);

/// Whether \p Text has the identifier \p Name in it.
bool mentions(llvm::StringRef Text, llvm::StringRef Name);

} // namespace rowmap

#endif
