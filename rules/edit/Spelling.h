//===- Spelling.h - Types and casts in the file's language ------*- C++ -*-===//

#ifndef ROWMAP_EDIT_SPELLING_H
#define ROWMAP_EDIT_SPELLING_H

#include "rules/analysis/tables/FileFacts.h"
#include "rules/fix/directives/emit/Plan.h"

namespace rowmap {

/// Whether \p Function is a template, an instantiation, or local to either.
bool isInTemplate(const clang::FunctionDecl &Function);

/// A header that C may include gets the same text from C and from C++.
Language languageAt(const Directive &D, const Program &In);

/// A Level::PointerType for \p Element, which is reached from \p Table. A type
/// is written out only if it is the same in every build and instantiation.
std::string pointerType(clang::QualType Element, const clang::Expr &Table,
                        const Directive &D, FileFacts &File);

/// "double *Name", for a pointer with the value of \p Like.
std::string declarePointer(llvm::StringRef PointerType, llvm::StringRef Name,
                           llvm::StringRef Like);

/// \p Text, in parentheses unless `[...]` or any operator may follow it.
std::string asOperand(llvm::StringRef Text);

/// Whether \p Text has the identifier \p Name in it.
bool mentions(llvm::StringRef Text, llvm::StringRef Name);

} // namespace rowmap

#endif
