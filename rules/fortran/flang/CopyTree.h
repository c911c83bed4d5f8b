//===- CopyTree.h - Flang's parse tree as nodes -----------------*- C++ -*-===//

#ifndef ROWMAP_FORTRAN_FLANG_COPYTREE_H
#define ROWMAP_FORTRAN_FLANG_COPYTREE_H

#include "rules/fortran/Syntax.h"

namespace Fortran::parser {
struct Expr;
struct Name;
struct Program;
} // namespace Fortran::parser

namespace rowmap::fortran {

/// The results of semantic analysis. They come as callbacks, since only
/// Flang.cpp can include the headers that declare them.
struct Meanings {
  llvm::function_ref<const Symbol *(const Fortran::parser::Name &)> EntityOf;
  llvm::function_ref<std::optional<int64_t>(const Fortran::parser::Expr &)>
      ValueOf;
};

Node copyTree(const Fortran::parser::Program &Program, const Meanings &Known);

} // namespace rowmap::fortran

#endif
