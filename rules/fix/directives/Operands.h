//===- Operands.h - Evaluates a directive's operands once -------*- C++ -*-===//

#ifndef ROWMAP_FIX_DIRECTIVES_OPERANDS_H
#define ROWMAP_FIX_DIRECTIVES_OPERANDS_H

#include "rules/analysis/tables/FileFacts.h"
#include "rules/edit/Names.h"
#include "rules/fix/directives/emit/Plan.h"

namespace rowmap {

/// Adds to a plan the variables that hold operands from entry to exit. Each
/// method returns the text to use in the operand's place.
///
/// The macros of `table` keep what they are given, so only an operand with side
/// effects that is written twice needs a variable. The loops of `rows` need one
/// for all but a number, and a local that stays as it is.
class Operands {
public:
  Operands(const Directive &D, Plan &Result, Namer &Names, FileFacts &File)
      : D(D), Result(Result), Names(Names), File(File) {}

  /// Sets the plan's Condition and Device. Call it first. \p IsRepeated says
  /// that they are written more than once.
  void saveTarget(bool IsRepeated);

  Bound bound(const Operand &E, const llvm::Twine &Name, bool IsRepeated);
  std::string pointer(const Operand &E, llvm::StringRef PointerType,
                      const llvm::Twine &Name);

private:
  bool isUsableInPlace(const Operand &E, bool IsRepeated) const;
  /// \p Value, evaluated only under the `if` clause if that may be its guard.
  std::string guarded(const Operand &E, const std::string &Value) const;
  std::string save(const llvm::Twine &Type, const llvm::Twine &Name,
                   const llvm::Twine &Value);

  const Directive &D;
  Plan &Result;
  Namer &Names;
  FileFacts &File;
  llvm::StringMap<std::string> ByText;
};

} // namespace rowmap

#endif
