//===- Diff.cpp - Edits as a unified diff ---------------------------------===//

#include "tool/output/Diff.h"
#include "rules/core/Paths.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::cli {
namespace {

constexpr size_t ContextLines = 3;

/// Each line keeps its ending.
std::vector<StringRef> splitLines(StringRef Text) {
  std::vector<StringRef> Lines;
  while (!Text.empty()) {
    Lines.push_back(
        Text.take_front(std::min(Text.find('\n'), Text.size()) + 1));
    Text = Text.substr(Lines.back().size());
  }
  return Lines;
}

/// The old lines from \c Begin up to \c End become \c New.
struct Change {
  size_t Begin, End;
  std::vector<std::string> New;
};

/// Widens the edits to whole lines, and then leaves out the lines that stay.
std::vector<Change> lineChanges(StringRef Text, ArrayRef<StringRef> Lines,
                                ArrayRef<Edit> Edits) {
  auto StartOf = [&](size_t Line) -> size_t {
    return Line < Lines.size() ? Lines[Line].data() - Text.data() : Text.size();
  };
  auto LineOf = [&](size_t Offset) -> size_t {
    const auto *After = partition_point(
        Lines, [&](StringRef L) { return L.data() <= Text.data() + Offset; });
    return After == Lines.begin() ? 0 : After - Lines.begin() - 1;
  };

  std::vector<Change> Changes;
  while (!Edits.empty()) {
    size_t Begin = LineOf(Edits.front().Old.Offset), Last = Begin;
    std::vector<Edit> Group;
    for (; !Edits.empty() && LineOf(Edits.front().Old.Offset) <= Last;
         Edits = Edits.drop_front()) {
      Last = LineOf(Edits.front().Old.end());
      Group.push_back(Edits.front());
      Group.back().Old.Offset -= StartOf(Begin);
    }
    size_t End = std::min(Last + 1, Lines.size());
    std::string NewText =
        applyEdits(Text.slice(StartOf(Begin), StartOf(End)), Group);
    std::vector<StringRef> NewLines = splitLines(NewText);
    ArrayRef<StringRef> New = NewLines;
    for (; Begin < End && !New.empty() && Lines[Begin] == New.front(); ++Begin)
      New = New.drop_front();
    for (; Begin < End && !New.empty() && Lines[End - 1] == New.back(); --End)
      New = New.drop_back();
    if (Begin < End || !New.empty())
      Changes.push_back({Begin, End, {New.begin(), New.end()}});
  }
  return Changes;
}

void printLine(raw_ostream &OS, char Mark, StringRef Line) {
  OS << Mark << Line;
  if (!Line.ends_with("\n"))
    OS << "\n\\ No newline at end of file\n";
}

std::string hunkRange(size_t Begin, size_t Count) {
  return std::to_string(Count ? Begin + 1 : Begin) + "," +
         std::to_string(Count);
}

/// \p Shift is the number of lines that the hunks so far have added.
void printHunk(raw_ostream &OS, ArrayRef<StringRef> Lines,
               ArrayRef<Change> Changes, ptrdiff_t &Shift) {
  size_t Begin =
      Changes.front().Begin - std::min(Changes.front().Begin, ContextLines);
  size_t End = std::min(Changes.back().End + ContextLines, Lines.size());
  ptrdiff_t Added = 0;
  for (const Change &C : Changes)
    Added += C.New.size() - (C.End - C.Begin);
  OS << "@@ -" << hunkRange(Begin, End - Begin) << " +"
     << hunkRange(Begin + Shift, End - Begin + Added) << " @@\n";
  Shift += Added;

  size_t Next = Begin;
  auto PrintOld = [&](char Mark, size_t Until) {
    for (; Next < Until; ++Next)
      printLine(OS, Mark, Lines[Next]);
  };
  for (const Change &C : Changes) {
    PrintOld(' ', C.Begin);
    PrintOld('-', C.End);
    for (const std::string &Line : C.New)
      printLine(OS, '+', Line);
  }
  PrintOld(' ', End);
}

/// Quotes a name as git does.
void printName(raw_ostream &OS, StringRef Mark, StringRef Side,
               StringRef Name) {
  OS << Mark << ' ';
  if (any_of(Name, [](uint8_t C) { return C < ' ' || C == '"' || C == '\\'; }))
    (OS << '"' << Side).write_escaped(Name) << "\"\n";
  else
    OS << Side << Name << (Name.contains(' ') ? "\t\n" : "\n");
}

} // namespace

void printDiff(raw_ostream &OS, StringRef Name, StringRef Text,
               const std::vector<Edit> &Edits) {
  std::vector<StringRef> Lines = splitLines(Text);
  std::vector<Change> Changes = lineChanges(Text, Lines, Edits);
  if (Changes.empty())
    return;
  printName(OS, "---", "a/", Name);
  printName(OS, "+++", "b/", Name);
  ptrdiff_t Shift = 0;
  for (ArrayRef<Change> Rest = Changes; !Rest.empty();) {
    size_t Count = 1;
    while (Count < Rest.size() &&
           Rest[Count].Begin - Rest[Count - 1].End <= 2 * ContextLines)
      ++Count;
    printHunk(OS, Lines, Rest.take_front(Count), Shift);
    Rest = Rest.drop_front(Count);
  }
}

void printNewFile(raw_ostream &OS, StringRef Name, StringRef Text) {
  std::vector<StringRef> Lines = splitLines(Text);
  OS << "--- /dev/null\n";
  printName(OS, "+++", "b/", Name);
  ptrdiff_t Shift = 0;
  printHunk(OS, {}, Change{0, 0, {Lines.begin(), Lines.end()}}, Shift);
}

std::string patchRoot(const std::vector<std::string> &Files) {
  std::string Common = commonDirectory(Files);
  if (std::string Here = realPath("."); isWithin(Common, Here))
    return Here;
  return repositoryOf(Common).value_or(Common);
}

} // namespace rowmap::cli
