//===- Speller.h - Writes terms as code -------------------------*- C++ -*-===//

#ifndef ROWMAP_ANALYSIS_FLOW_SPELLER_H
#define ROWMAP_ANALYSIS_FLOW_SPELLER_H

#include "rules/analysis/flow/transfer/Evaluator.h"

namespace rowmap::flow {

/// \p Given; but unknown if it is a bare number and \p IsBarred.
Bound unlessNumber(const Bound &Given, bool IsBarred);

/// Writes terms in the names that hold their values at one point.
class Speller {
public:
  struct Name {
    std::string Text;
    const clang::ValueDecl *Declaration;
    Value Held;
    /// Whether the caller vouches for it, whatever the age of its value.
    bool IsVouched = false;
  };

  /// For the extents of \p Table, in any name that is in scope.
  Speller(const Snapshot &At, const clang::Expr &Table);
  /// In \p Given before all others, and in local names only \p WithLocals. No
  /// name counts for a term whose Id is above \p Newest, unless it is vouched.
  Speller(const Snapshot &At, llvm::ArrayRef<Name> Given, bool WithLocals,
          unsigned Newest = ~0U);

  /// Unknown if no names hold the parts of \p T.
  Bound spell(const Term *T);
  /// Whether no call in this file leads to the allocation of \p Made.
  bool isMadeElsewhere(const Memory &Made) const;

  // What spell() has used.
  llvm::SmallVector<const Name *, 2> UsedGiven;
  bool UsedLocals = false;
  /// The last declaration among the global names and the macros.
  clang::SourceLocation Latest;

private:
  void addFields(const clang::Expr &Table);
  void addVariables();
  void addMembers(const std::string &Prefix, const Value &Object,
                  clang::QualType Type, unsigned Depth);
  const clang::ValueDecl &inThisFile(const clang::ValueDecl &Named) const;
  bool isElsewhere(clang::SourceLocation Where) const {
    return &Heap.Link.fileOf(Where) != &Heap.Link.fileOf(Here);
  }
  bool isVisible(const clang::ValueDecl &Named);
  std::optional<Name> lookUp(const clang::ValueDecl *Named);
  const std::string &use(const Name &Chosen);
  void useGlobal(clang::SourceLocation Declared);
  std::string holderOf(const Term *T);
  Bound withoutName(const Term &T);
  std::string macro(const clang::Expr &Use);
  Bound element(const Term &T);
  Bound binary(const Term &T);

  const Snapshot &At;
  AbstractHeap &Heap;
  Evaluator Eval;
  clang::SourceLocation Here;
  llvm::ArrayRef<Name> Given;
  /// Whether products get the casts that keep them from overflowing, and how
  /// many names of 64 bits, and narrower variables, have been written so far.
  bool Widens = true;
  unsigned WideNames = 0, NarrowNames = 0;
  bool WithLocals = true;
  unsigned Newest = ~0U;
  /// The fields beside the table, the parameters, and the nearest locals.
  std::vector<Name> Nearby;
  /// The fields of those.
  std::vector<Name> Members;
};

} // namespace rowmap::flow

#endif
