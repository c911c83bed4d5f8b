//===- ContainerSections.h - Sections on vectors ----------------*- C++ -*-===//
//
// Clang drops `v[0:n][0:m]` with an error if `v` is a `std::vector`, and may
// drop the directive with it. So the parser is given `v` alone, and the
// brackets are read back from the file.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_MODEL_PARSE_CONTAINERSECTIONS_H
#define ROWMAP_MODEL_PARSE_CONTAINERSECTIONS_H

#include "rules/model/Item.h"
#include "clang/Lex/Preprocessor.h"

namespace rowmap {

/// Takes the sections off the items of a directive that name a vector.
void hideSubscripts(std::vector<clang::Token> &Tokens, clang::Preprocessor &PP);

/// Gives \p Named the brackets that hideSubscripts() took off it, if any.
void restoreSubscripts(Item &Named, const clang::ASTContext &Context);

} // namespace rowmap

#endif
