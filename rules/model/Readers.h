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

/// The items of a clause, without those that an error has left null.
std::vector<Item> readItems(llvm::ArrayRef<const clang::Expr *> List,
                            const clang::ASTContext &Context);

/// The modifiers of a clause with a list, as written: for
/// `map(always, mapper(id), to: a)`, "always", "mapper(id)" and "to".
std::vector<std::string> readModifiers(const Clause &List,
                                       const clang::ASTContext &Context);

} // namespace rowmap

#endif
