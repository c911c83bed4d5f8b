//===- MacroCall.h - The macros of rowmap.h, read as directives -*- C++ -*-===//

#ifndef ROWMAP_MODEL_MACROCALL_H
#define ROWMAP_MODEL_MACROCALL_H

#include "rules/model/Directive.h"

namespace rowmap {

/// The device numbers that mean no `device` clause, and a false `if`.
constexpr int DefaultDeviceNumber = -0x7fffffff, NoDeviceNumber = -0x7ffffffe;

struct MacroCall {
  /// An `enter data`, `exit data` or `update` with one item. Its Node is the
  /// call, and the Source of its item the table or the object.
  Directive As;
  /// For either end of a construct, the call that starts it; otherwise null.
  const clang::CallExpr *Start = nullptr;
  /// For objects, the statement that says which of their pointers to follow.
  const clang::Stmt *Walk = nullptr;
};

/// The name of the function of rowmap.h that \p Node calls, or empty.
llvm::StringRef headerFunction(const clang::Stmt &Node);

/// Whether \p Node is the call that does the work of such a macro.
bool isMacroCall(const clang::Stmt &Node);

/// Nothing if it isn't, or its flags or its section can't be read.
std::optional<MacroCall> readMacroCall(const clang::CallExpr &Call,
                                       const clang::FunctionDecl &Function);

} // namespace rowmap

#endif
