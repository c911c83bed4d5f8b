//===- Tokens.h - Source text as raw tokens ---------------------*- C++ -*-===//
//
// For questions that need no parse, but that comments must not confuse.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_PROJECT_TOKENS_H
#define ROWMAP_PROJECT_TOKENS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Allocator.h"
#include <vector>

namespace rowmap::cli {

/// The spelling of each token of some C or C++, in all branches of each `#if`,
/// and with no macro expanded.
class RawTokens {
public:
  /// \p Code must outlive this, and be followed by a null character.
  explicit RawTokens(llvm::StringRef Code);

  llvm::ArrayRef<llvm::StringRef> all() const { return All; }
  /// The same tokens by logical line. No line is empty.
  llvm::ArrayRef<llvm::ArrayRef<llvm::StringRef>> lines() const {
    return Lines;
  }

private:
  /// Holds the tokens that a backslash splits over several lines.
  llvm::BumpPtrAllocator Arena;
  std::vector<llvm::StringRef> All;
  std::vector<llvm::ArrayRef<llvm::StringRef>> Lines;
};

} // namespace rowmap::cli

#endif
