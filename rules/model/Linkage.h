//===- Linkage.h - Several files as one program -----------------*- C++ -*-===//
//
// Each file keeps its own AST, since Clang can't import directives from one
// into another. All share one SourceManager, so a location means the same in
// each. As a linker would, this says which declarations of different files are
// one entity: those with external linkage and the same USR.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_MODEL_LINKAGE_H
#define ROWMAP_MODEL_LINKAGE_H

#include "rules/model/Directive.h"
#include "llvm/ADT/StringMap.h"
#include <functional>

namespace rowmap {

class Program;

/// What the project's other files, which have no AST here, may do with a name.
struct UnlinkedFiles {
  std::function<bool(llvm::StringRef Name)> MayUse;
  /// \p Class is empty unless it is a member.
  std::function<bool(llvm::StringRef Class, llvm::StringRef Name)> MayDefine;
  bool Exist = false;
};

/// The base of an analysis that covers all files of a linkage.
struct SpansFiles {};

class Linkage {
public:
  explicit Linkage(UnlinkedFiles Others = {}) : Others(std::move(Others)) {}
  /// Add the files in the order of their parses, and before any question.
  void add(const Program &File);

  llvm::ArrayRef<const Program *> files() const { return Files; }
  llvm::ArrayRef<const clang::FunctionDecl *> functions() const {
    return Functions;
  }
  llvm::ArrayRef<const Directive *> directives() const { return Directives; }
  /// The directive that \p Node is, or null.
  const Directive *directive(const clang::Stmt *Node) const {
    return ByNode.lookup(Node);
  }
  /// The file whose parse made \p Location, be that in a header.
  const Program &fileOf(clang::SourceLocation Location) const;

  /// The same for all declarations of one function, variable or member.
  const clang::Decl *canonical(const clang::Decl &D) const;
  /// Those of a global, an enumerator or a function, one for each file.
  llvm::SmallVector<const clang::ValueDecl *, 1>
  declarations(const clang::ValueDecl &D) const;
  /// That of the file with \p Context; or else \p D.
  const clang::ValueDecl &declarationIn(const clang::ValueDecl &D,
                                        const clang::ASTContext &Context) const;

  /// The bodies that a call of \p Callee may run: its own file's, or else those
  /// of all others. A weak one gives way to any other.
  llvm::SmallVector<const clang::FunctionDecl *, 1>
  candidates(const clang::FunctionDecl &Callee) const;
  /// The one that it surely runs, or null. If \p Main has the program's `main`,
  /// files with another `main` are no part of that program.
  const clang::FunctionDecl *definition(const clang::FunctionDecl *Callee,
                                        const Program *Main = nullptr) const;
  const clang::VarDecl *definition(const clang::VarDecl &Global,
                                   const Program *Main = nullptr) const;

  /// Whether a file that isn't linked may call \p Function.
  bool mayBeCalledElsewhere(const clang::FunctionDecl &Function) const;
  bool hasUnlinkedFiles() const { return Others.Exist; }
  /// Whether the program has a global `operator new` of its own.
  bool replacesNew() const {
    return ReplacesNew || (Others.MayDefine && Others.MayDefine("", "new"));
  }

private:
  void index(const clang::DeclContext &Scope) const;
  template <typename Decl>
  const Decl *choose(llvm::SmallVector<const Decl *, 1> Definitions,
                     const Program *Main) const;

  UnlinkedFiles Others;
  std::vector<const Program *> Files;
  std::vector<const clang::FunctionDecl *> Functions;
  std::vector<const Directive *> Directives;
  llvm::DenseMap<const clang::Stmt *, const Directive *> ByNode;
  bool ReplacesNew = false;

  // These are filled on demand, and never for a single file.
  mutable llvm::StringMap<const clang::Decl *> ByUSR;
  mutable llvm::DenseMap<const clang::Decl *, const clang::Decl *> Canonical;
  mutable llvm::DenseMap<const clang::Decl *,
                         llvm::SmallVector<const clang::ValueDecl *, 1>>
      Declarations;
  mutable size_t IndexedFiles = 0;
};

} // namespace rowmap

#endif
