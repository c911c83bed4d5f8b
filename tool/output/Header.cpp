//===- Header.cpp - Gives a project the rowmap.h it needs -----------------===//
//
// The header that rowmap writes ends in a checksum, by which any release can
// tell whether it was edited. Line endings don't count as edits, and neither
// does text above the header's first line, such as a licence.
//
//===----------------------------------------------------------------------===//

#include "tool/output/Header.h"
#include "tool/project/Invocation.h"
#include "tool/support/Files.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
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

/// Whether \p Text is rowmap's header, of any version, edited or not.
static bool isOurHeader(StringRef Text) { return Text.contains(Banner); }

namespace {
struct HeaderIdentity {
  unsigned Version;
  bool IsEdited;
};
} // namespace

/// Which of rowmap's headers \p Text is, if it is one.
static std::optional<HeaderIdentity> identifyHeader(StringRef Text) {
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

/// This release's header, with the line endings of the header \p Old and with
/// what stands above its first line.
static std::string renewedHeader(StringRef Old) {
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

static std::optional<std::string> textOf(StringRef Path) {
  if (!sys::fs::is_regular_file(Path))
    return std::nullopt;
  auto Text = MemoryBuffer::getFileAsStream(Path);
  return Text ? std::optional((*Text)->getBuffer().str()) : std::nullopt;
}

static bool holdsOurHeader(StringRef Path) {
  return isOurHeader(textOf(Path).value_or(""));
}

bool isForeignHeader(StringRef Path) {
  // An editor leaves an empty file when a quick fix is not saved.
  return sys::fs::exists(Path) && !holdsOurHeader(Path) && textOf(Path) != "";
}

void HeaderPlace::addIncluded(const std::set<std::string> &Files) {
  for (const std::string &File : Files)
    if (sys::path::filename(File) == HeaderName &&
        !is_contained(Included, File))
      Included.push_back(File);
}

/// Rowmap's header on the include path of \p J, if it is there.
static std::optional<std::string> headerOnIncludePath(const Job &J,
                                                      const Settings &S) {
  std::optional<ClangSetup> Setup = expectedToOptional(prepareClang(J, S));
  if (!Setup)
    return std::nullopt;
  auto Invocation = expectedToOptional(
      makeInvocation(J, Setup->Flags.Args, makeFileSystem(J, {})));
  if (!Invocation)
    return std::nullopt;
  std::string Name = Setup->Options.CheckOptions.lookup("rowmap.Header").Value;
  if (Name.empty())
    Name = HeaderName;
  for (const auto &Entry : (*Invocation)->getHeaderSearchOpts().UserEntries)
    if (std::string Path = realPath(joinPath(Entry.Path, Name), J.Directory);
        holdsOurHeader(Path))
      return Path;
  return std::nullopt;
}

void HeaderPlace::preferExisting(ArrayRef<Job> Jobs, const Settings &S) {
  if (IsChosen)
    return;
  if (auto Used = find_if(Included, holdsOurHeader); Used != Included.end()) {
    if (*Used != realPath(Path))
      Path = *Used;
    return;
  }
  if (holdsOurHeader(Path))
    return;
  for (const Job &J : Jobs)
    if (std::optional<std::string> Found = headerOnIncludePath(J, S)) {
      Path = std::move(*Found);
      return;
    }
}

Error HeaderWrite::perform() const {
  if (Old)
    return replaceFile(Path, *Old, New);
  StringRef Directory = sys::path::parent_path(Path);
  if (std::error_code EC = sys::fs::create_directories(
          Directory, /*IgnoreExisting=*/true, sys::fs::all_all))
    return createStringError("can't create '" + displayPath(Directory) +
                             "': " + EC.message());
  return writeFile(Path, New);
}

static HeaderPlan blockedByForeign(StringRef Path) {
  return {{},
          Refusal{"'" + displayPath(Path) + "' is not rowmap's header",
                  "rename it, or choose another place with --header-dir"}};
}

static HeaderPlan blockedByEdits(StringRef Path, bool IsOlder) {
  return {{},
          Refusal{"'" + displayPath(Path) + "' " +
                      (IsOlder ? "is of an older version, and " : "") +
                      "has edits that renewing it would discard",
                  "move it away, have --write-header write a new one, and "
                  "repeat the edits there"}};
}

HeaderPlan planHeader(const HeaderPlace &Place, HeaderGoal Goal,
                      const FileTexts &Unsaved) {
  std::string Used = realPath(Place.Path);
  if (isForeignHeader(Used))
    return blockedByForeign(Used);
  // A new file could hide another of its name from the files that include that.
  if (auto Namesake = find_if(Place.Included, isForeignHeader);
      Namesake != Place.Included.end() && !Place.IsChosen &&
      !sys::fs::exists(Used))
    return blockedByForeign(*Namesake);

  std::set<std::string> Copies(Place.Included.begin(), Place.Included.end());
  Copies.insert(Used);
  HeaderPlan Plan;
  for (const std::string &Path : Copies) {
    std::optional<std::string> Old =
        Unsaved.contains(Path) ? Unsaved.at(Path) : textOf(Path);
    std::optional<HeaderIdentity> Is = identifyHeader(Old.value_or(""));
    if (!Is && Path != Used)
      continue;
    if (!Old || Old->empty()) {
      Plan.Writes.push_back({Path, Old, headerText().str()});
      continue;
    }
    if (!Is)
      return blockedByForeign(Path);
    bool IsOlder = Is->Version < versionOf(Source);
    if (!IsOlder && (Goal == HeaderGoal::Sufficient || Path != Used ||
                     Is->Version > versionOf(Source)))
      continue;
    if (Is->IsEdited)
      return blockedByEdits(Path, IsOlder);
    if (std::string New = renewedHeader(*Old); New != *Old)
      Plan.Writes.push_back({Path, Old, std::move(New)});
  }
  return Plan;
}

} // namespace rowmap::cli
