//===- Directive.h - Offload directives as plain data -----------*- C++ -*-===//
//
// One description for the data directives and kernels of OpenMP and OpenACC,
// so that analyses and rewrites needn't know either model's AST classes.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_MODEL_DIRECTIVE_H
#define ROWMAP_MODEL_DIRECTIVE_H

#include "rules/core/MapType.h"
#include "rules/model/Item.h"
#include <vector>

namespace clang {
class OMPDeclareMapperDecl;
} // namespace clang

namespace rowmap {

enum class Model { OpenMP, OpenACC };

enum class DirectiveKind {
  Kernel,     ///< `target ...`; `parallel`, `kernels`, `serial`.
  DataRegion, ///< `target data`; `data`, `host_data`.
  EnterData,
  ExitData,
  Update,
};

enum class ClauseKind {
  Map,          ///< Takes or drops a reference: `map`; `copy`, `delete`, ...
  Motion,       ///< An update's list: `to`, `from`; `device`, `self`, `host`.
  DevicePtr,    ///< `is_device_ptr`, `has_device_addr`; `deviceptr`.
  UseDevicePtr, ///< `use_device_ptr`, `use_device_addr`; `use_device`.
  Private,      ///< `private`, `firstprivate`, and reductions.
  Attach,       ///< OpenACC's `attach` and `detach`.
  If,           ///< The condition for offloading, not an `if(parallel: ...)`.
  Device,
  Nowait,
  Depend,
  Async,
  Wait,
  Finalize,
  IfPresent,
  Other,
};

/// A clause that the user wrote. Implicit clauses are left out.
struct Clause {
  ClauseKind Kind = ClauseKind::Other;
  /// As written, e.g. "pcopyin".
  std::string Name;
  /// The whole clause in its file; invalid if a macro makes a part of it.
  clang::CharSourceRange Range;
  std::vector<Item> Items;

  /// For Map and Motion. OpenACC's `delete` is a Release; with `finalize`, see
  /// Directive::find(ClauseKind::Finalize).
  MapType Type = MapType::ToFrom;
  bool Always = false;
  /// The `present` modifier, or OpenACC's `present` clause, which is an Alloc.
  bool Present = false;
  /// Any other modifiers as written, e.g. "close", "mapper(id)", "zero".
  std::vector<std::string> OtherModifiers;
  /// The `iterator(...)` modifier.
  const clang::Expr *Iterator = nullptr;

  /// For If, Device and Async; empty for a bare `async`.
  Operand Argument;
};

struct Directive {
  rowmap::Model Model = rowmap::Model::OpenMP;
  DirectiveKind Kind = DirectiveKind::Kernel;
  const clang::Stmt *Node = nullptr;
  /// The user's statement under a Kernel or a DataRegion, without captures.
  const clang::Stmt *Body = nullptr;
  /// The statement that has Node as a child, as children() sees it.
  const clang::Stmt *Parent = nullptr;
  /// The function or lambda, which may be a template or an instantiation.
  const clang::FunctionDecl *Function = nullptr;
  /// The nearest directive of this function that Node is nested in.
  const Directive *Enclosing = nullptr;
  /// From the `#` to the end of the last token; invalid unless it is a
  /// `#pragma` line.
  clang::CharSourceRange Range;
  std::vector<Clause> Clauses;
  /// Whether it belongs to an earlier fix, or is the construct inside one.
  bool IsRewritten = false;

  clang::SourceLocation location() const { return Node->getBeginLoc(); }
  bool isStructured() const { return Body != nullptr; }

  /// Whether it is a data region that a fix puts around the loop Node.
  bool isMadeUp() const { return Body == Node; }
  /// The first clause of that kind, or null.
  const Clause *find(ClauseKind Wanted) const {
    for (const Clause &C : Clauses)
      if (C.Kind == Wanted)
        return &C;
    return nullptr;
  }
};

/// An item of a Map or Motion clause, with the clause.
struct DataItem {
  const Clause *List = nullptr;
  const Item *Entry = nullptr;
};

inline llvm::SmallVector<DataItem> dataItems(const Directive &D) {
  llvm::SmallVector<DataItem> Result;
  for (const Clause &C : D.Clauses)
    if (C.Kind == ClauseKind::Map || C.Kind == ClauseKind::Motion)
      for (const Item &I : C.Items)
        Result.push_back({&C, &I});
  return Result;
}

/// Each reads the kind, the body and the clauses of \p Node, if it is a kernel
/// or a data directive of its model. Where it stands is left to the caller.
std::optional<Directive> readOpenMP(const clang::Stmt &Node,
                                    const clang::ASTContext &Context);
std::optional<Directive> readOpenACC(const clang::Stmt &Node,
                                     const clang::ASTContext &Context);

/// What \p Kernel, or a directive in it, gives each thread a copy of.
std::vector<Item> privateItems(const Directive &Kernel);

/// Whether \p Kernel has OpenACC's `default(present)`.
bool assumesPresence(const Directive &Kernel);

/// The items of the clauses of \p Mapper.
std::vector<Item> itemsOf(const clang::OMPDeclareMapperDecl &Mapper);

} // namespace rowmap

#endif
