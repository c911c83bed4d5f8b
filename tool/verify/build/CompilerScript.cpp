//===- CompilerScript.cpp - What a project's build takes for $CC ----------===//

#include "tool/verify/build/CompilerScript.h"
#include "tool/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rowmap::verify {

/// Holds a file for each call: its directory and words, each ended by a NUL.
static constexpr char CallsFolder[] = "calls";

Error writeScript(const std::string &File, const std::string &Compiler,
                  FlagChanges Changes, const Recipe &Added) {
  std::string Calls = joinPath(sys::path::parent_path(File), CallsFolder);
  if (Error E = makeDirectory(Calls))
    return E;
  std::string Text = formatv(
      R"sh(#!/bin/sh
printf '%s\0' "$PWD" {1} "$@" >"$(mktemp {2}/XXXXXX)"
{0}exec {1} {3} "$@" {4}
)sh",
      Changes.asShellCode(), shellLine({Compiler}), shellLine({Calls}),
      shellLine(Added.Before), shellLine(Added.After));
  if (Error E = writeText(File, Text))
    return E;
  return fileError(File, sys::fs::setPermissions(File, sys::fs::owner_all));
}

Recording readRecording(const std::string &Home) {
  std::set<std::string> Records;
  for (const std::string &File :
       expectedToOptional(listTree(joinPath(Home, CallsFolder)))
           .value_or(Strings()))
    Records.insert(textOrEmpty(File));
  Recording Result{joinPath(Home, CopyFolder)};
  for (StringRef Record : Records) {
    SmallVector<StringRef> Words;
    Record.split(Words, '\0');
    if (Words.size() > 3)
      Result.Calls.push_back({Words[0].str(), Words[1].str(),
                              Strings(Words.begin() + 2, Words.end() - 1)});
  }
  return Result;
}

json::Array databaseFor(const Recording &Built, const Strings &Units,
                        const std::string &Copy, const Strings &Flags) {
  std::set<std::string> Wanted;
  for (const std::string &Unit : Units)
    Wanted.insert(Copy + Unit);
  json::Array Entries;
  for (const CompilerCall &Call : Built.Calls) {
    auto CopyOf = [&](StringRef Path) {
      std::string Full = cli::absolutePath(Path, Call.Directory);
      return cli::isWithin(Full, Built.Copy)
                 ? Copy + Full.substr(Built.Copy.size())
                 : Full;
    };
    Strings Files, Others;
    for (const std::string &Word : Call.Args)
      (languageOf(Word) && !Word.starts_with("-") ? Files : Others)
          .push_back(Word);
    for (const std::string &File : Files) {
      if (!Wanted.contains(CopyOf(File)))
        continue;
      std::string Beside =
          sys::path::parent_path(cli::absolutePath(File, Call.Directory)).str();
      Strings Args = {Call.Compiler};
      append_range(Args, redirectIncludes(Others, CopyOf));
      append_range(Args, Flags);
      append_range(Args, Strings{"-I", Beside, "-c", CopyOf(File)});
      Entries.push_back(json::Object{{"directory", jsonText(Call.Directory)},
                                     {"file", jsonText(CopyOf(File))},
                                     {"arguments", jsonTexts(Args)}});
    }
  }
  return Entries;
}

} // namespace rowmap::verify
