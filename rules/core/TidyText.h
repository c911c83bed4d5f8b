//===- TidyText.h - Typed data through clang-tidy ---------------*- C++ -*-===//
//
// clang-tidy carries only text between the command and the checks: options go
// in, and messages come out. This header is the one place that turns data into
// that text and back. Three things travel:
//
//   the option TableFacts   the TableFacts of the program's other files
//   a remark                those of the checked file
//   a note on each warning  its FixState; the notes after it explain the state
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_CORE_TIDYTEXT_H
#define ROWMAP_CORE_TIDYTEXT_H

#include "rules/core/Packing.h"
#include "llvm/ADT/StringExtras.h"

namespace rowmap {

/// After "rowmap.", the option that holds the other files' facts. If it is set,
/// the checks answer with data too.
constexpr llvm::StringRef TableFactsOption = "TableFacts";

/// \p Data as the value of an option, or as the argument of \c DataMessage.
/// The text is never empty.
template <typename T> std::string toTidyText(const T &Data) {
  return llvm::toHex(pack(Data));
}

template <typename T> std::optional<T> fromTidyText(llvm::StringRef Text) {
  std::string Bytes;
  return llvm::tryGetFromHex(Text, Bytes) ? unpack<T>(Bytes) : std::nullopt;
}

/// The format of a message that holds data. Clang escapes control characters in
/// a message's arguments, so no text of the user's can pass for one.
constexpr llvm::StringRef DataMessage = "\x01%0";

/// The data in \p Message, if it was made from \c DataMessage.
template <typename T> std::optional<T> dataIn(llvm::StringRef Message) {
  return Message.consume_front(DataMessage.take_front())
             ? fromTidyText<T>(Message)
             : std::nullopt;
}

} // namespace rowmap

#endif
