//===- Tokens.h - Source text as raw tokens ---------------------*- C++ -*-===//
//
// For questions that need no parse, but that comments must not confuse.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_TOKENS_H
#define ROWMAP_PROJECT_TOKENS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace rowmap::cli {

/// Calls \p Visit with the tokens of each logical line of the C or C++ in
/// \p Code, which must be followed by a null character.
void forEachLine(
    llvm::StringRef Code,
    llvm::function_ref<void(llvm::ArrayRef<llvm::StringRef>)> Visit);

} // namespace rowmap::cli

#endif
