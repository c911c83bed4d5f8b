//===- CheckPages.cpp - What each check is for ----------------------------===//

#include "tool/output/CheckPages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace rowmap::cli {

StringRef checkPage(StringRef Check) {
  static const StringMap<StringRef> Pages = {
#include "tool/output/CheckPages.inc"
  };
  return Pages.lookup(Check.str() + ".md");
}

std::string checkSummary(StringRef Check) {
  StringRef AfterTitle = checkPage(Check).split('\n').second.ltrim();
  SmallVector<StringRef> Words;
  SplitString(AfterTitle.split("\n\n").first, Words);
  return join(Words, " ");
}

} // namespace rowmap::cli
