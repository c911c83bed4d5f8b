//===- Readers.h - From each model's AST to a Directive ---------*- C++ -*-===//

#ifndef ROWMAP_MODEL_READERS_H
#define ROWMAP_MODEL_READERS_H

#include "rules/model/Directive.h"

namespace rowmap {

/// Each reads the kind, the body and the clauses of \p Node, if it is a kernel
/// or a data directive of its model. Where it stands is left to the caller.
std::optional<Directive> readOpenMP(const clang::Stmt &Node,
                                    const clang::ASTContext &Context);
std::optional<Directive> readOpenACC(const clang::Stmt &Node,
                                     const clang::ASTContext &Context);

} // namespace rowmap

#endif
