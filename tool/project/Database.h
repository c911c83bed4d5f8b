//===- Database.h - Reads a compilation database ----------------*- C++ -*-===//
//
// Clang's reader takes the file for YAML. It stops in silence at a missing
// comma or bracket, and rejects the whole file for a key that it doesn't know.
// So it is only given text that was read as JSON first.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_DATABASE_H
#define ROWMAP_PROJECT_DATABASE_H

#include "clang/Tooling/CompilationDatabase.h"
#include "llvm/Support/Error.h"

namespace rowmap::cli {

inline constexpr llvm::StringLiteral DatabaseName = "compile_commands.json";

using Database = std::unique_ptr<clang::tooling::CompilationDatabase>;

/// Reads all entries of \p File, or fails. Unknown keys are ignored.
llvm::Expected<Database> readDatabase(llvm::StringRef File);

} // namespace rowmap::cli

#endif
