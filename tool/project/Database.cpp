//===- Database.cpp - Reads a compilation database ------------------------===//

#include "tool/project/Database.h"
#include "rules/core/Paths.h"
#include "tool/support/Json.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;
using namespace clang::tooling;

namespace rowmap::cli {

/// Fails unless \p Text is one JSON value. Lets pass what loses nothing: names
/// that are not UTF-8, and the last comma that joining `clang -MJ` files
/// leaves.
static Error checkSyntax(StringRef Text) {
  std::string Json = jsonText(Text);
  if (StringRef Open = StringRef(Json).rtrim();
      Open.consume_back("]") && Open.rtrim().ends_with(","))
    Json[Open.rtrim().size() - 1] = ' ';
  Expected<json::Value> Parsed = json::parse(Json);
  if (!Parsed)
    return createStringError("it is not JSON: " + toString(Parsed.takeError()));
  return Error::success();
}

/// Appends the text of \p Value to \p Out, if it is made of strings and lists.
static bool appendValue(yaml::Node *Value, std::string &Out) {
  if (auto *Scalar = dyn_cast_or_null<yaml::ScalarNode>(Value)) {
    Out += Scalar->getRawValue();
    return Scalar->getRawValue().starts_with("\"");
  }
  auto *List = dyn_cast_or_null<yaml::SequenceNode>(Value);
  if (!List)
    return false;
  Out += '[';
  for (yaml::Node &Element : *List) {
    if (!appendValue(&Element, Out))
      return false;
    Out += ',';
  }
  Out += ']';
  return true;
}

/// The entries of the well-formed \p Text, with only the keys that Clang needs.
static Expected<std::string> withKnownKeys(StringRef Text) {
  SourceMgr Sources;
  yaml::Stream Stream(Text, Sources);
  auto *Entries =
      dyn_cast_or_null<yaml::SequenceNode>(Stream.begin()->getRoot());
  if (!Entries)
    return createStringError("it is not an array");
  std::string Known = "[";
  unsigned Number = 0;
  for (yaml::Node &Node : *Entries) {
    auto Fault = [Number = ++Number](const Twine &What) {
      return createStringError("entry " + Twine(Number) + " " + What);
    };
    auto *Entry = dyn_cast<yaml::MappingNode>(&Node);
    if (!Entry)
      return Fault("is not an object");
    Known += '{';
    StringSet<> Seen;
    for (yaml::KeyValueNode &Field : *Entry) {
      std::string Key;
      appendValue(Field.getKey(), Key);
      if (!is_contained(
              {R"("directory")", R"("file")", R"("command")", R"("arguments")"},
              Key))
        continue;
      // Two entries have run together.
      if (!Seen.insert(Key).second)
        return Fault("has " + Key + " twice");
      Known += Key + ": ";
      if (!appendValue(Field.getValue(), Known))
        return Fault("has other values than strings in " + Key);
      Known += ',';
    }
    Known += "},\n";
  }
  if (Stream.failed())
    return createStringError("entry " + Twine(Number) + " is malformed");
  return Known + ']';
}

static Expected<Database> parseDatabase(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  if (Error E = checkSyntax(Text))
    return E;
  Expected<std::string> Known = withKnownKeys(Text);
  if (!Known)
    return Known.takeError();
  std::string Problem;
  Database Result = JSONCompilationDatabase::loadFromBuffer(
      *Known, Problem, JSONCommandLineSyntax::AutoDetect);
  if (!Result)
    return createStringError(Problem);
  return Result;
}

Expected<Database> readDatabase(StringRef File) {
  auto Text = MemoryBuffer::getFile(File);
  Expected<Database> Result =
      Text ? parseDatabase((*Text)->getBuffer())
           : Expected<Database>(errorCodeToError(Text.getError()));
  if (!Result)
    return createStringError("can't read '" + displayPath(File) +
                             "': " + toString(Result.takeError()));
  return Result;
}

} // namespace rowmap::cli
