//===- Header.cpp - The text of rowmap.h ----------------------------------===//

#include "tool/output/Header.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

namespace rowmap::cli {

static constexpr char Source[] =
#include "tool/output/RowmapHeader.inc"
    ;

// Releases recognise each other's headers by these two, so they can't change.
static constexpr StringLiteral Banner =
    "rowmap.h - Maps tables of row pointers";
static constexpr StringLiteral ChecksumLead =
    "\n/* rowmap renews this file unless it is edited. Checksum: ";

/// The checksum of version 1, which doesn't carry one.
static constexpr StringLiteral FirstChecksum = "21607c27da347537";

static std::string checksum(StringRef Text) {
  return toHex(SHA256::hash(arrayRefFromStringRef(Text.rtrim())),
               /*LowerCase=*/true)
      .substr(0, FirstChecksum.size());
}

static std::string withChecksum(StringRef Text) {
  return (Text.rtrim() + "\n" + ChecksumLead + checksum(Text) + " */\n").str();
}

/// Splits a header into what the user put on top, and the rest.
static std::pair<StringRef, StringRef> splitAtBanner(StringRef Text) {
  size_t Start = Text.take_front(Text.find(Banner)).rfind("/*");
  if (Start == StringRef::npos)
    Start = 0;
  return {Text.take_front(Start), Text.drop_front(Start)};
}

static unsigned versionOf(StringRef Text) {
  static const Regex Definition("# *define +ROWMAP_VERSION +([0-9]+)");
  SmallVector<StringRef, 2> Match;
  unsigned Version = 1;
  if (Definition.match(Text, &Match))
    to_integer(Match[1], Version);
  return Version;
}

StringRef headerText() {
  static const std::string Text = withChecksum(Source);
  return Text;
}

unsigned headerVersion() { return versionOf(Source); }

bool isOurHeader(StringRef Text) { return Text.contains(Banner); }

std::optional<HeaderIdentity> identifyHeader(StringRef Text) {
  if (!isOurHeader(Text))
    return std::nullopt;
  std::string Own = splitAtBanner(Text).second.str();
  std::erase(Own, '\r');
  auto [Body, Claimed] = StringRef(Own).rsplit(ChecksumLead);
  std::string Sum = checksum(Body);
  bool IsIntact = Claimed.empty()
                      ? Sum == FirstChecksum || Sum == checksum(Source)
                      : Claimed.rtrim() == Sum + " */";
  return HeaderIdentity{versionOf(Body), !IsIntact};
}

std::string renewedHeader(StringRef Old) {
  auto [Top, Own] = splitAtBanner(Old);
  return Top.str() + join(split(headerText(), '\n'), Own.detectEOL());
}

/// The words of \p Code that start as the header's names do.
static StringSet<> prefixedWords(StringRef Code) {
  auto IsInWord = [](char C) { return isAlnum(C) || C == '_'; };
  StringSet<> Words;
  while (!(Code = Code.drop_until(IsInWord)).empty()) {
    StringRef Word = Code.take_while(IsInWord);
    if (Word.starts_with_insensitive("rowmap_"))
      Words.insert(Word);
    Code = Code.drop_front(Word.size());
  }
  return Words;
}

bool usesHeader(StringRef Code) {
  static const StringSet<> Names = prefixedWords(Source);
  StringSet<> Words = prefixedWords(Code);
  return any_of(Words.keys(),
                [](StringRef Word) { return Names.contains(Word); });
}

} // namespace rowmap::cli
