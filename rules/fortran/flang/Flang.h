//===- Flang.h - Flang's parser and semantics -------------------*- C++ -*-===//
//
// The whole of rowmap's contact with Flang. Flang keeps global state and aborts
// on an internal error, so a process holds one program.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_FLANG_FLANG_H
#define ROWMAP_FORTRAN_FLANG_FLANG_H

#include "rules/fortran/Options.h"
#include "rules/fortran/Syntax.h"
#include <memory>

namespace rowmap::fortran {

/// A place in a file as Flang opened it. Text from a macro lies at its use.
struct Position {
  std::string Path;
  /// From 1, whatever `#line` says; columns count bytes.
  int Line = 0, Column = 0;
};

struct FlangError {
  std::string Text;
  /// Has no path if the error has no place.
  Position Where;
};

class Flang {
public:
  /// \p IntrinsicModules is the folder of Flang's own module files.
  explicit Flang(std::string IntrinsicModules);
  ~Flang();

  /// Parses a file, and returns its program units with names unresolved.
  std::vector<Node> parse(const std::string &Path, const Options &How);

  /// Adds to the program a unit of a file. Both count from 0, in the order in
  /// which parse() gave them. A module must come before its users.
  void keep(size_t File, size_t Unit);

  /// Runs semantics, once, and returns the program. Module files are looked for
  /// in \p ModuleFolders and written to \p Scratch.
  Node resolve(const Options &How,
               const std::vector<std::string> &ModuleFolders,
               const std::string &Scratch);

  /// The errors since the last call.
  std::vector<FlangError> takeErrors();

  /// Where a character of a node's text comes from.
  Position locate(const char *Character) const;

  /// What \p Name means in the statement whose text is \p At, or null.
  const Symbol *lookUp(llvm::StringRef Name, llvm::StringRef At);

private:
  struct State;
  std::unique_ptr<State> S;
};

} // namespace rowmap::fortran

#endif
