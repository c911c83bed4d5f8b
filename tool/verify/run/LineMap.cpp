//===- LineMap.cpp - From rewritten lines to the user's -------------------===//

#include "tool/verify/run/LineMap.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::verify {

Expected<LineMap> mapLines(const std::string &OldFile,
                           const std::string &NewFile) {
  // Each run of lines as: its kind, its first old line, its length when new.
  Expected<Transcript> Runs =
      capture({{"diff", "--text", "--ignore-all-space",
                "--unchanged-group-format== %df %dN\n",
                "--old-group-format=", "--changed-group-format=! %df %dN\n",
                "--new-group-format=+ %df %dN\n", OldFile, NewFile}});
  if (!Runs)
    return Runs.takeError();
  std::string OldText = textOrEmpty(OldFile);
  SmallVector<StringRef> Old(split(OldText, '\n'));
  LineMap Map;
  for (StringRef Run : split(Runs->Text, '\n')) {
    auto [Kind, Numbers] = Run.split(' ');
    uint64_t First = 0, Count = 0;
    if (!to_integer(Numbers.split(' ').first, First) ||
        !to_integer(Numbers.split(' ').second, Count))
      continue;
    if (Kind == "+" && First > 1 &&
        !(First <= Old.size() && Old[First - 1].contains("pragma")))
      --First;
    for (uint64_t Index = 0; Index < Count; ++Index)
      Map.push_back(Kind == "=" ? First + Index : First);
  }
  return Map;
}

/// The number of characters at the end of \p Text that spell \p File, or a
/// relative path to it.
static size_t lengthOfName(StringRef Text, StringRef File) {
  if (Text.ends_with(File))
    return File.size();
  for (StringRef Tail = File; !Tail.empty(); Tail = Tail.split('/').second)
    if (StringRef Before = Text; Before.consume_back(Tail))
      return Before.empty() || Before.ends_with("./") ||
                     StringRef(" \t\n'\"`(").contains(Before.back())
                 ? Tail.size()
                 : 0;
  return 0;
}

std::string withUsersLines(StringRef Message, const LineMaps &Edited) {
  std::string Result;
  while (Message.contains(':')) {
    auto [Before, After] = Message.split(':');
    Result += Before;
    const LineMap *Map = nullptr;
    size_t Longest = 0;
    for (const auto &[File, Lines] : Edited)
      if (size_t Length = lengthOfName(Result, File); Length > Longest)
        std::tie(Map, Longest) = std::pair(&Lines, Length);
    Result += ':';
    Message = After;
    if (size_t Line = 0; Map && !After.consumeInteger(10, Line) && Line > 0 &&
                         Line <= Map->size()) {
      Result += utostr((*Map)[Line - 1]);
      Message = After;
    }
  }
  return Result + Message.str();
}

} // namespace rowmap::verify
