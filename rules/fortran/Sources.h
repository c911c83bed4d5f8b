//===- Sources.h - A Fortran file and the modules that it uses --*- C++ -*-===//
//
// Module files are each compiler's own, so modules are read from their sources.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_SOURCES_H
#define ROWMAP_FORTRAN_SOURCES_H

#include "rules/core/FortranRequest.h"
#include "rules/fortran/flang/Flang.h"
#include <deque>

namespace rowmap::fortran {

/// Finds and parses the files of a job, and leads from their nodes to their
/// text.
class Sources {
public:
  /// Errors, and the files and texts that were read, go to \p Result.
  Sources(const cli::FortranRequest &Asked, std::string IntrinsicModules,
          std::string Scratch, cli::Analysis &Result);

  /// Returns whether there is a program to analyse.
  bool load();

  /// The units of the job's file, and all modules that they need.
  Node Program;
  std::vector<const Node *> OwnUnits;

  /// Where a character of a node's text lies, as a message without text.
  cli::Message locate(const char *Character) {
    return locate(Compiler.locate(Character));
  }
  /// The file as it is read, edits included; empty if it can't be.
  llvm::StringRef text(const std::string &Path);
  /// The text that precedes \p At in its file, and on its line.
  llvm::StringRef textBefore(const cli::Message &At) {
    return text(At.File).take_front(At.Offset);
  }
  llvm::StringRef lineBefore(const cli::Message &At);
  /// How \p Path was read; null for an included file.
  const Options *optionsOf(const std::string &Path) const;
  const Options &ownOptions() const { return Files.front().How; }
  const Symbol *lookUp(llvm::StringRef Name, llvm::StringRef At) {
    return Compiler.lookUp(Name, At);
  }

private:
  struct File {
    std::string Path;
    Options How;
    std::vector<Node> Units;
    std::vector<FlangError> Errors;
  };
  /// The index of a file, and that of a unit in it.
  using UnitId = std::pair<size_t, size_t>;

  /// Parses a file once, and returns its index.
  size_t parse(const cli::Job &J);
  /// Adds \p Unit to the program, after the modules that it uses.
  void require(UnitId Unit);
  void requireModule(const std::string &Module, const Node &Use, size_t User);
  /// The units that define \p Module in \p Candidates; the nearest, if several.
  std::vector<UnitId> search(const std::string &Module,
                             llvm::ArrayRef<cli::Job> Candidates);
  cli::Message locate(const Position &Where);
  /// Looks for what a compiler made of \p Module, whose source is missing.
  void requireCompiled(const std::string &Module, const Node &Use, size_t User);
  /// Whether the meaning of the program survives \p E.
  bool isHarmless(const FlangError &E);
  bool isInDirective(const cli::Message &At);
  void resolve(const Options &How);
  void fail(const cli::Message &Error, llvm::StringRef Remedy = {});
  void fail(llvm::ArrayRef<FlangError> Errors);

  const cli::FortranRequest &Asked;
  std::string IntrinsicModules, Scratch;
  cli::Analysis &Result;
  Flang Compiler;
  std::deque<File> Files;
  std::set<UnitId> Required;
  std::set<std::string> Sought;
  /// The file of each unit in the program.
  std::vector<size_t> Origins;
  std::vector<std::string> ModuleFolders;
  /// Whether the program uses a library's module that can't be read.
  bool LacksLibrary = false;
  /// The real paths of the edited copies that Flang was given.
  std::map<std::string, std::string> Originals;
  cli::FileTexts Texts;
};

} // namespace rowmap::fortran

#endif
