//===- Json.h - Text of any encoding in JSON --------------------*- C++ -*-===//

#ifndef ROWMAP_SUPPORT_JSON_H
#define ROWMAP_SUPPORT_JSON_H

#include "llvm/Support/JSON.h"

namespace rowmap {

/// \p Text with replacement characters for the bytes that JSON can't hold.
inline std::string jsonText(llvm::StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

inline llvm::json::Array jsonTexts(llvm::ArrayRef<std::string> Texts) {
  return llvm::json::Array(llvm::map_range(Texts, jsonText));
}

} // namespace rowmap

#endif
