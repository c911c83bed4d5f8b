//===- Layout.h - Where new lines go, and how they look ---------*- C++ -*-===//
//
// Generated code is a list of lines with depths. A Layout prints it in the
// line endings and the indentation of the statement that it goes next to.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_EDIT_LAYOUT_H
#define ROWMAP_EDIT_LAYOUT_H

#include "rules/edit/Fix.h"
#include "rules/model/Program.h"

namespace rowmap {

/// Lines of C. A line that starts with `#` is a preprocessor line, and one that
/// starts with `//` becomes a block comment where the language needs that.
class Code {
public:
  struct Line {
    unsigned Depth;
    std::string Text;
  };

  Code() = default;
  explicit Code(const llvm::Twine &OnlyLine) { line(OnlyLine); }

  void line(const llvm::Twine &Text, unsigned Deeper = 0) {
    Lines.push_back({Depth + Deeper, Text.str()});
  }
  /// Adds `Head {`, and indents until close().
  void open(const llvm::Twine &Head = "");
  void close();
  /// Adds \p Head, and \p Body indented under it.
  void nest(const llvm::Twine &Head, const llvm::Twine &Body);
  void append(const Code &Other, unsigned Deeper = 0);

  bool empty() const { return Lines.empty(); }
  llvm::ArrayRef<Line> lines() const { return Lines; }

private:
  std::vector<Line> Lines;
  unsigned Depth = 0;
};

/// The place and the style of one statement or directive.
class Layout {
public:
  /// \p Parent is the statement that has \p Node as a child, if it is known.
  /// Refuses a statement that starts or ends within a macro, or spans files.
  static llvm::Expected<Layout>
  of(const clang::Stmt &Node, const clang::Stmt *Parent, const Program &In);

  /// Adds lines before the statement, or after it and a comment on its last
  /// line. Neither adds braces: see needsBraces().
  Edit before(const Code &Lines) const;
  Edit after(const Code &Lines) const;
  /// Puts lines in place of the whole statement.
  Edit replace(const Code &Lines) const;
  /// The lines in this style, with no line ending after the last.
  std::string print(const Code &Lines) const;

  /// The same for lines that are indented by \p Outer, and end with \p Ending.
  std::string print(const Code &Lines, llvm::StringRef Outer,
                    llvm::StringRef Ending) const;
  llvm::StringRef indentStep() const { return IndentStep; }

  /// Whether the statement is the unbraced body of another.
  bool needsBraces() const { return NeedsBraces; }
  clang::SourceLocation begin() const { return Begin; }
  /// Just past the last token, which may be a semicolon.
  clang::SourceLocation end() const { return End; }

private:
  Layout() = default;

  clang::SourceLocation Begin, End;
  /// The file's text before Begin and after End.
  llvm::StringRef Preceding, Following;
  std::string Newline, Indent, IndentStep;
  /// Whether `#pragma` lines are indented like code, or start their line.
  bool IndentsPragmas = false;
  bool HasLineComments = true;
  bool NeedsBraces = false;
  /// How many directives the statement is, or is nested in.
  int Nesting = 0;
};

/// The blanks that start the line of \p Loc, up to there.
llvm::StringRef indentOfLine(clang::SourceLocation Loc,
                             const clang::SourceManager &Sources);

/// The line ending of the line of \p Text that holds \p Offset.
llvm::StringRef newlineAt(llvm::StringRef Text, size_t Offset);

/// The length of the blanks and comments that finish the first line of \p Text,
/// or nothing if there is code on it.
std::optional<size_t> restOfLine(llvm::StringRef Text);

} // namespace rowmap

#endif
