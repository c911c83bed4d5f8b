//===- ParserSetup.h - Makes Clang read as other compilers do ---*- C++ -*-===//

#ifndef ROWMAP_MODEL_PARSE_PARSERSETUP_H
#define ROWMAP_MODEL_PARSE_PARSERSETUP_H

#include "clang/Frontend/CompilerInstance.h"

namespace rowmap {

/// Supplies what Clang's omp.h lacks, and keeps Clang from dropping clauses in
/// silence. Call once \p Compiler has its diagnostics, and before it parses.
void setUpParser(clang::CompilerInstance &Compiler);

} // namespace rowmap

#endif
